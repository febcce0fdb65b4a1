"""Training and leave-one-out error against the degree, size or τ."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.scene.frame import padded
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.plot.plot import Axis, FitPlot
from regapp.ui.theme import colours
from regapp.ui.widgets import column, literal_tip, named, on_theme_change


class ValidationTab(QWidget):
    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._live = live
        self.plot = FitPlot("Validation", self._draw, live, lambda: live.validation_is_current)
        self.plot.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.pressed.connect(self._choose)
        self.corner = named(QLabel(), "Legend of the errors", textFormat=Qt.TextFormat.RichText)
        tip = (
            "Training error always falls with flexibility. Where the leave-one-out error rises, the fit follows noise."
        )
        self.corner.setToolTip(literal_tip(tip))
        column(self, self.plot)
        on_theme_change(self, self._refresh)
        live.validation_changed.connect(self._refresh)
        live.fit_changed.connect(self.plot.redraw)
        live.summary_changed.connect(self.plot.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._live.want_validation(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._live.want_validation(False)

    def _refresh(self) -> None:
        validation, project = self._live.validation, self._live.document.project
        if validation and self.isVisible():
            values, left_out = validation.values, validation.loo_rmse[np.isfinite(validation.loo_rmse)]
            span = float(values.min()), float(values.max())
            if self._is_bandwidth:
                unit = "standard deviations" if len(project.roles.inputs) > 1 else "days" * project.x_column.is_date
                x = Axis(f"τ ({unit})" if unit else "τ", padded(span, True, 0.02), log=True)
            else:
                x = Axis(
                    project.model.tuning_setting.name if project.model.tuning_setting else "",
                    (span[0] - 0.5, span[1] + 0.5),
                    whole=True,
                )
            # Overfitting can send the errors to any extreme; the view keeps to where the choice is made.
            errors = np.concatenate([validation.rmse[np.isfinite(validation.rmse)], left_out, [0]])
            best, simplest = (left_out.min(), left_out[0]) if len(left_out) else (errors.max(),) * 2
            low, high = max(errors[errors > 0].min(initial=np.inf), best / 6), min(errors.max(), 6 * simplest)
            self.plot.set_axes(x, Axis("RMSE", padded((low, high) if low <= high else None, True, 0.14), log=True))
        palette = colours()
        keys = [(palette.point, "●", "training error"), (palette.curve, "●", "leave-one-out error")]
        keys += [(palette.edited, "★", "best"), (palette.ink, "", "Click to set.")]
        self.corner.setText(
            ("&nbsp;" * 4).join(f'<font color="{colour}">{mark}</font> {text}' for colour, mark, text in keys)
        )
        self.plot.age.renewed()
        self.plot.redraw()

    @property
    def _is_bandwidth(self) -> bool:
        return self._live.document.project.model.kind == "local"

    def _choose(self, across: float, _: float) -> None:
        validation, scale, document = self._live.validation, self.plot.frame.x, self._live.document
        if validation:
            value = float(validation.values[np.abs(scale.to_pixels(validation.values) - across).argmin()])
            if self._is_bandwidth and abs(scale.to_pixels(validation.best) - across) > 5:
                value = float(f"{scale.from_pixels(np.clip(across, 0, scale.pixels)):.3g}")
            elif self._is_bandwidth:
                value = validation.best
            document.set_model(document.project.model.with_tuning(value))

    def _draw(self, painter: PlotPainter) -> None:
        validation, fit, palette = self._live.validation, self._live.shown.fit, painter.colours
        if not (validation and fit):
            has_knob = self._live.document.project.model.tuning_setting
            painter.message(
                "The errors for each degree or τ appear here."
                if has_knob
                else "Your own terms have no degree or τ to choose."
            )
            return
        values, best = validation.values, validation.best
        for errors, colour in ((validation.rmse, palette.point), (validation.loo_rmse, palette.curve)):
            painter.line(values, np.maximum(errors, painter.frame.y.low / 10), colour)
            painter.dots(values, errors, Symbol("o", 3 if self._is_bandwidth else 6, colour))
        if fit.model.kind == self._live.document.project.model.kind:
            across = float(painter.frame.x.to_pixels(fit.model.tuning))
            painter.line([fit.model.tuning] * 2, painter.frame.y.range, palette.ink, 1.2, dashed=True)
            error = self._live.statistics.loo_rmse if self._live.statistics else None
            text, on_left = f"current: LOO {notation.number(error, 3)}", across > painter.width - 130
            painter.text(text, across + (-12 if on_left else 12), painter.height - 22, palette.ink, on_left, boxed=True)
        star = Symbol("star", 17, palette.edited, palette.paper)
        painter.dots(values[values == best], validation.loo_rmse[values == best], star)
