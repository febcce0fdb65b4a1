"""The errors against the setting that Auto chooses."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from regapp.analysis.summary import FitSummary
from regapp.analysis.validation import ValidationCurves
from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.units import PURE, titled
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.fitting.settings import Kind
from regapp.project.units import unit_of
from regapp.scene.frame import padded
from regapp.ui.plot.painter import Key, PlotPainter, Symbol
from regapp.ui.plot.plot import NO_AXIS, Axis, FitPlot
from regapp.ui.theme import Colours, colours
from regapp.ui.widgets import column, literal_tip, named, on_theme_change

# Overfitting can send the errors to any extreme, so the view keeps within this factor of where the choice is made.
VIEW_FACTOR = 6
# The training error falls without end, and following it further than this factor would flatten the minimum.
ROOM_BELOW = 2
# In pixels: a click this near the best value takes it exactly.
SNAP = 5


class ValidationTab(QWidget):
    wanted = Signal(bool)
    """Validation costs time, so it is kept up only while it can be seen."""

    def __init__(
        self, document: Document, validation: Latest[ValidationCurves | None], summary: Latest[FitSummary | None]
    ) -> None:
        super().__init__()
        self._document, self._validation, self._summary = document, validation, summary
        self.plot = FitPlot(
            "Validation", self._draw, lambda: validation.is_current or not validation.value, validation.aged
        )
        self.plot.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.printed_keys = self._keys
        self.plot.pressed.connect(self._choose)
        self.plot.released.connect(document.end_gesture)
        self.corner = named(QLabel(), "Legend of the errors", textFormat=Qt.TextFormat.RichText)
        tip = (
            "Training error always falls with flexibility. Where the others rise, the fit follows noise. Click to set."
        )
        self.corner.setToolTip(literal_tip(tip))
        column(self, self.plot)
        on_theme_change(self, self._refresh)
        validation.changed.connect(self._refresh)
        summary.changed.connect(self.plot.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self.wanted.emit(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.wanted.emit(False)

    def _refresh(self) -> None:
        curves = self._validation.value
        if not self.isVisible():
            return
        self.plot.set_axes(*((self._x_axis(curves), _y_axis(curves)) if curves else (NO_AXIS, NO_AXIS)))
        keys = [(colour, "●", name) for name, (_, colour) in _lines(curves, colours()).items()] if curves else []
        keys += [(colours().edited, "★", "Auto")] if curves else []
        self.corner.setText(
            "&nbsp;&nbsp; ".join(f'<font color="{colour}">{mark}</font> {text}' for colour, mark, text in keys)
        )
        self.plot.age.renewed()
        self.plot.redraw()

    def _keys(self, palette: Colours) -> list[Key]:
        if not (curves := self._validation.value):
            return []
        lines = [Key(name, colour) for name, (_, colour) in _lines(curves, palette).items()]
        return [*lines, Key("Auto", Symbol("star", 13, palette.edited))]

    def _x_axis(self, curves: ValidationCurves) -> Axis:
        project, setting, values = self._document.project, curves.setting, curves.validation.values
        low, high = float(values.min()), float(values.max())
        title = setting.label.lower() if setting.label.isascii() else setting.label
        if setting.kind is Kind.WHOLE:
            return Axis(title, (low - 0.5, high + 0.5), whole=True)
        if setting.kind is Kind.LENGTH and len(project.roles.inputs) > 1:
            title += " (standard deviations)"
        elif setting.kind is Kind.LENGTH and project.x_column.is_date:
            title += " (days)"
        elif setting.kind is Kind.LENGTH:
            unit = unit_of(project.sheet, project.roles.inputs[0])
            title = titled(title, "" if unit == PURE else unit)
        return Axis(title, padded((low, high), True, 0.02), log=True)

    def _choose(self, across: float, _: float) -> None:
        curves, scale = self._validation.value, self.plot.frame.x
        if curves is None or curves.setting not in self._document.project.model.settings:
            return
        values, best = curves.validation.values, curves.validation.best
        value: float
        if curves.setting.kind is Kind.WHOLE:
            value = int(values[np.abs(scale.to_pixels(values) - across).argmin()])
        elif abs(scale.to_pixels(best) - across) <= SNAP:
            value = best
        else:
            value = float(np.clip(float(f"{scale.from_pixels(across):.3g}"), values.min(), values.max()))
        self._document.set_model(self._document.project.model.with_setting(curves.setting, value), Gesture.DRAG)

    def _draw(self, painter: PlotPainter) -> None:
        curves, summary, palette = self._validation.value, self._summary.value, painter.colours
        if curves is None:
            has_setting = self._document.project.model.tuning_setting
            painter.message(
                "The errors for each degree or τ appear here."
                if has_setting
                else "This model has no degree or τ to choose."
            )
            return
        validation, lines = curves.validation, _lines(curves, palette)
        for errors, colour in lines.values():
            painter.line(validation.values, np.maximum(errors, painter.frame.y.low / 10), colour)
            painter.dots(validation.values, errors, Symbol("o", 6 if curves.setting.kind is Kind.WHOLE else 3, colour))
        if (
            summary
            and curves.setting in summary.fit.model.settings
            and (value := getattr(summary.fit.model, curves.setting.name)) is not None
        ):
            self._mark_current(painter, value, summary)
        chosen_by = validation.loo_rmse if validation.score is None else validation.score
        if self._document.project.rules.auto_by_test and curves.test_rmse is not None:
            chosen_by = curves.test_rmse
        is_best = validation.values == validation.best
        painter.dots(validation.values[is_best], chosen_by[is_best], Symbol("star", 17, palette.edited, palette.paper))

    def _mark_current(self, painter: PlotPainter, value: float, summary: FitSummary) -> None:
        """A ring on the curve that Auto goes by, whose figure the label gives from the top, clear of the curves."""
        palette, across = painter.colours, float(painter.frame.x.to_pixels(value))
        if not 0 <= across <= painter.width:
            return
        painter.line([value] * 2, painter.frame.y.range, palette.ink, 1.2, dashed=True)
        name, error, colour = "LOO", summary.statistics.loo_rmse, palette.curve
        if summary.test_count and self._document.project.rules.auto_by_test:
            name, error, colour = "held out", summary.test_rmse, palette.lens
        if error:
            painter.dots([value], [error], Symbol("o", 12, "", colour, 2))
        if error and not painter.exact:
            on_left = across > painter.width - 170
            text = f"current: {name} {notation.number(error, 3)}"
            painter.text(text, across + (-12 if on_left else 12), 6, colour, on_left, boxed=True)


def _lines(curves: ValidationCurves, palette: Colours) -> dict[str, tuple[Floats, str]]:
    validation = curves.validation
    lines = {"training": (validation.rmse, palette.point), "leave-one-out": (validation.loo_rmse, palette.curve)}
    if validation.score is not None:
        lines[validation.score_name.lower()] = validation.score, palette.edited
    if curves.test_rmse is not None:
        lines["held out"] = curves.test_rmse, palette.lens
    return lines


def _y_axis(curves: ValidationCurves) -> Axis:
    errors = np.concatenate([each for each, _ in _lines(curves, colours()).values()])
    errors, left_out = (each[np.isfinite(each) & (each > 0)] for each in (errors, curves.validation.loo_rmse))
    if not len(errors):
        return Axis("RMSE", padded(None, True), log=True)
    best, simplest = (left_out.min(), left_out[0]) if len(left_out) else (errors.max(), errors.max())
    low, high = max(errors.min(), best / ROOM_BELOW), min(errors.max(), VIEW_FACTOR * simplest)
    return Axis("RMSE", padded((low, high), True, 0.14), log=True)
