"""The choice of model, with one panel of settings for each family."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QStackedWidget, QWidget

from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.fitting.catalogue import MODELS
from regapp.fitting.linear.basis import LARGEST_SIZE, Basis, Fourier, Spline
from regapp.fitting.linear.polynomial import HIGHEST_DEGREE, Polynomial
from regapp.fitting.linear.terms import Terms
from regapp.fitting.local import LocalRegression
from regapp.fitting.model import Model
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.widgets import Choice, Entry, Field, check, column, label, literal_tip, named, on_theme_change, row

SEGMENTS = """
QPushButton { border: 1px solid palette(mid); background: palette(button); padding: 5px 0; margin-left: -1px }
QPushButton[place="first"] { border-top-left-radius: 5px; border-bottom-left-radius: 5px; margin-left: 0 }
QPushButton[place="last"] { border-top-right-radius: 5px; border-bottom-right-radius: 5px }
QPushButton:checked { background: palette(highlight); border-color: palette(highlight); color: white }
"""


class FamilyPanel(QWidget):
    """The settings of the models whose `family` is that of `first`."""

    title: ClassVar[str]
    tip: ClassVar[str]
    first: ClassVar[Model[Any]]

    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self.live, self.document = live, live.document

    def refresh(self, model: Any, is_auto: bool) -> None:
        """`model` holds Auto's choice, if it has made one."""
        raise NotImplementedError

    def change(self, **settings: Any) -> None:
        self.document.set_model(replace(self.document.project.model, **settings))


class PolynomialPanel(FamilyPanel):
    title, tip, first = "Polynomial", "One polynomial through all the points, by least squares.", Polynomial()

    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        tip = "The highest power of x: 1 is a straight line, 2 a parabola."
        self.knob = ValueSlider("Degree", tip, lambda value: self.change(degree=value), width=40)
        self.knob.set_range(0, HIGHEST_DEGREE, whole=True)
        column(self, self.knob).addStretch()

    def refresh(self, model: Polynomial, is_auto: bool) -> None:
        self.knob.show_value(model.degree, is_auto)


class LocalPanel(FamilyPanel):
    title, first = "Local (LWR)", LocalRegression()
    tip = "Locally weighted regression: at each x, a fresh fit in which nearby points count most."

    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        tip = "The bandwidth: how far along x a point's influence reaches. Small follows detail; large smooths."
        self.knob = ValueSlider("τ", tip, lambda value: self.change(tau=value), width=80)
        self.knob.set_range(0.05, 40, log=True)
        shapes = enumerate(("0: constant", "1: line", "2: parabola"))
        self.degree = Choice(
            "Local degree", lambda value: self.change(degree=value), shapes, "What is fitted at each x."
        )
        self.degree.setMinimumContentsLength(9)
        tip = "Show how the value under the cursor is made: the weights and the local fit."
        self.lens = check("Lens", tip, lambda on: self.document.set_view(lens=on))
        column(self, self.knob, row("Local degree", self.degree, None, self.lens)).addStretch()

    def refresh(self, model: LocalRegression, is_auto: bool) -> None:
        project, outcome = self.document.project, self.live.shown.outcome
        one = len(project.roles.inputs) == 1
        self.knob.parse = partial(notation.parse_distance, project.x_column) if one else notation.parse_number
        self.knob.format = partial(notation.distance, project.x_column) if one else notation.number
        if outcome.tuning_range:
            self.knob.set_range(*outcome.tuning_range, log=True)
        self.knob.show_value(model.tau, is_auto)
        self.degree.show_value(model.degree)
        self.lens.setChecked(project.view.lens)
        self.lens.setEnabled(one)


class BasisPanel(FamilyPanel):
    title, tip, first = "Basis", "A weighted sum of bumps, steps, waves, splines or your own terms.", Spline()

    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        kinds = [(kind, model.title) for kind, model in MODELS.items() if issubclass(model, Basis)]
        self.kind = Choice("Basis functions", self._choose, [*kinds, (Terms.kind, "My own terms")])
        self.draw = check(
            "Draw each", "Draw each weighted function under the curve.", lambda on: self.document.set_view(basis=on)
        )
        self.knob = ValueSlider(
            "Size", "How many functions there are.", lambda value: self.change(size=value), width=40
        )
        tip = "The distance along x after which the waves repeat. Empty means a little more than the data's range."
        self.period = Field("Period", self._set_period, "automatic", tip=tip)
        self.terms = named(Entry(), "Terms", placeholderText="x, log(x), sin(2*pi*x/12)")
        self.terms.setToolTip(
            literal_tip("Terms separated by commas, in x or the columns' names. F1 lists the functions.")
        )
        self.terms.textEdited.connect(lambda text: self.change(terms=text))
        self.verdict = label(wrap=True)
        self.verdict.setForegroundRole(self.palette().ColorRole.BrightText)
        self._period_row = row("Period", self.period)
        column(self, row(self.kind, self.draw), self.knob, self._period_row, self.terms, self.verdict).addStretch()
        self.kind.setSizePolicy(self.terms.sizePolicy())
        for each in (self._period_row, self.terms, self.verdict):
            each.hide()

    def refresh(self, model: Basis | Terms, is_auto: bool) -> None:
        project, shown = self.document.project, self.live.shown
        self.kind.show_value(model.kind)
        self.draw.setChecked(project.view.basis)
        self.knob.setVisible(isinstance(model, Basis))
        self.terms.setVisible(isinstance(model, Terms))
        self._period_row.setVisible(isinstance(model, Fourier))
        self.verdict.setText(shown.outcome.note if isinstance(shown.outcome.model, Terms) else "")
        self.verdict.setVisible(bool(self.verdict.text()))
        if isinstance(model, Basis):
            self.knob.set_range(model.smallest, LARGEST_SIZE, whole=True)
            self.knob.show_value(model.size, is_auto)
        elif self.terms.text() != model.terms:
            self.terms.setText(model.terms)
        if isinstance(model, Fourier):
            self.period.show_value(notation.distance(project.x_column, model.period) if model.period else "")

    def _choose(self, kind: str) -> None:
        self.document.choose_model(MODELS[kind]())

    def _set_period(self, text: str) -> None:
        self.change(period=notation.parse_distance(self.document.project.x_column, text) if text else None)


PANELS: tuple[type[FamilyPanel], ...] = (PolynomialPanel, LocalPanel, BasisPanel)


class ModelPanel(QWidget):
    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._live, self._stack, self._buttons = live, QStackedWidget(), QButtonGroup(self)
        self._panels = [panel(live) for panel in PANELS]
        self._last: dict[str, Model[Any]] = {}
        segments = QWidget(styleSheet=SEGMENTS)
        layout = QHBoxLayout(segments)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for index, panel in enumerate(self._panels):
            segment = named(QPushButton(panel.title), panel.title, checkable=True, shortcut=f"Ctrl+{index + 1}")
            segment.setToolTip(literal_tip(f"{panel.tip} (Ctrl+{index + 1})"))
            segment.setProperty("place", {0: "first", len(PANELS) - 1: "last"}.get(index))
            segment.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(segment)
            self._buttons.addButton(segment, index)
            self._stack.addWidget(panel)
        on_theme_change(self, lambda: segments.setStyleSheet(SEGMENTS))
        self._buttons.idClicked.connect(self._choose)
        column(self, segments, self._stack).setSpacing(8)
        document = live.document
        document.table_changed.connect(self._last.clear)
        for signal in (document.model_changed, document.options_changed, live.fit_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _choose(self, index: int) -> None:
        first, current = self._panels[index].first, self._live.document.project.model
        if first.family.name != current.family.name:
            self._last[current.family.name] = current
            self._live.document.choose_model(self._last.get(first.family.name, first))

    def _refresh(self) -> None:
        model, is_auto, fit = (self._live.model, self._live.document.project.model.is_auto, self._live.shown.fit)
        if is_auto and fit and fit.model.kind == model.kind:
            model = model.with_tuning(fit.model.tuning)
        index = [panel.first.family.name for panel in self._panels].index(model.family.name)
        self._buttons.button(index).setChecked(True)
        self._stack.setCurrentIndex(index)
        self._panels[index].refresh(model, is_auto)
