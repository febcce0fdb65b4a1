"""The figures that say how good the fit is."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from regapp.analysis.summary import TUNED_ON_TEST, FitSummary
from regapp.data import notation
from regapp.document.latest import Latest
from regapp.ui.widgets import Staleness, form, heading, label, literal_tip, selectable, show_text

FIGURES = {
    "r2": ("R²", "The share of y's variation that the curve explains; 1 is all of it."),
    "rmse": ("RMSE", "Root mean square error: the typical distance of the points from the curve."),
    "loo_rmse": (
        "LOO RMSE",
        "Leave-one-out error: the typical miss when each point is predicted from the others. "
        "Far above RMSE, it means overfitting.",
    ),
    "n": ("n", "The number of points fitted."),
    "test_rmse": ("Test RMSE", "The typical miss at the held-out points, which the fit has not seen."),
    "chi2": ("χ²", "The sum of the squared residuals, each in units of its error bar."),
    "reduced_chi2": ("χ²/df", "Near 1 if the scatter matches the error bars."),
    "chi2_p": ("p of χ²", "The chance of so much scatter, were the model and the error bars right."),
    "adjusted_r2": ("Adjusted R²", "R² after allowing for the model's degrees of freedom."),
    "residual_sd": ("Residual SD", "The estimated standard deviation of the noise."),
    "effective_df": ("Effective degrees of freedom", "How many coefficients the curve's flexibility is worth."),
    "cost": ("Cost J(θ)", "Half the sum of the squared residuals, which the fit minimises."),
    "aic": ("AIC", "Akaike's information criterion. On the same data, lower is better."),
    "bic": ("BIC", "The Bayesian information criterion, which punishes coefficients more than AIC."),
}
HEADLINES = ("r2", "rmse", "loo_rmse", "n")
# A second row of headlines, each shown only where it applies.
OCCASIONAL = ("chi2", "reduced_chi2", "chi2_p", "test_rmse")
UNCENTRED = (
    "R² uncentred",
    "With no intercept, the share of Σy² that the curve explains. It cannot be compared with the usual R².",
)
WEIGHTED = {"rmse": "Wtd. RMSE", "loo_rmse": "Wtd. LOO"}
WEIGHTED_TIP = "It is weighted, so it mostly tells of the points that weigh most."
TUNED = ("Valid. RMSE", f"The typical miss at the validation points. {TUNED_ON_TEST}")


class _SummaryPanel(QWidget):
    """Follows the summary while it can be seen, and is greyed while that is out of date."""

    def __init__(self, summary: Latest[FitSummary | None]) -> None:
        super().__init__()
        self._summary = summary
        self._age = Staleness(self, lambda: summary.is_current, self.setEnabled, summary.aged)
        summary.changed.connect(self._follow)

    def refresh(self, summary: FitSummary | None) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh(self._summary.value)
        self._age.renewed()


class Headlines(_SummaryPanel):
    def __init__(self, summary: Latest[FitSummary | None]) -> None:
        super().__init__(summary)
        grid = QGridLayout(self)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        self._tiles: dict[str, tuple[QLabel, QLabel]] = {}
        for index, name in enumerate((*HEADLINES, *OCCASIONAL)):
            line, place = divmod(index, len(HEADLINES))
            self._tiles[name] = label(FIGURES[name][0], muted=True, tip=FIGURES[name][1]), heading("")
            self._tiles[name][1].setAccessibleName(FIGURES[name][0])
            for offset, each in enumerate(self._tiles[name]):
                each.setAlignment(Qt.AlignmentFlag.AlignCenter)
                each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(each, 2 * line + offset, place)
            grid.setColumnStretch(place, 1)
        self.refresh(None)

    def refresh(self, summary: FitSummary | None) -> None:
        for name, (title, value) in self._tiles.items():
            _show_figure(value, summary, name)
            for each in (title, value):
                each.setVisible(name in HEADLINES or _figure(summary, name) is not None)
            text, tip = _title_and_tip(summary, name)
            title.setText(text)
            title.setToolTip(literal_tip(tip))


class MoreStatistics(_SummaryPanel):
    def __init__(self, summary: Latest[FitSummary | None]) -> None:
        super().__init__(summary)
        self._values = {
            name: selectable(title) for name, (title, _) in FIGURES.items() if name not in (*HEADLINES, *OCCASIONAL)
        }
        self._reasons = label(muted=True, wrap=True)
        layout = form(self)
        for name, value in self._values.items():
            layout.addRow(label(FIGURES[name][0], tip=FIGURES[name][1]), value)
        layout.addRow(self._reasons)

    def refresh(self, summary: FitSummary | None) -> None:
        for name, value in self._values.items():
            _show_figure(value, summary, name)
        reasons = [why for name, why in summary.statistics.reasons.items() if name in self._values] if summary else []
        show_text(self._reasons, " ".join(dict.fromkeys(f"— {why}" for why in reasons)))


def _title_and_tip(summary: FitSummary | None, name: str) -> tuple[str, str]:
    if summary and name == "r2" and summary.statistics.is_uncentred:
        return UNCENTRED
    if summary and name == "test_rmse" and summary.is_tuned_on_test:
        return TUNED
    if summary and name in WEIGHTED and summary.fit.data.weighted:
        return WEIGHTED[name], f"{FIGURES[name][1]} {WEIGHTED_TIP}"
    return FIGURES[name]


def _figure(summary: FitSummary | None, name: str) -> float | None:
    if summary is None:
        return None
    value: float | None = getattr(summary if name == "test_rmse" else summary.statistics, name)
    return value


def _show_figure(shown: QLabel, summary: FitSummary | None, name: str) -> None:
    value, tip = _figure(summary, name), _title_and_tip(summary, name)[1]
    text = f"{value:,}" if name == "n" and value else notation.figure(value)
    if summary and summary.statistics.sampled and value and name != "n":
        text, tip = f"≈{text}", f"{tip} Estimated from {summary.statistics.sampled:,} of the points."
    shown.setText(text)
    shown.setToolTip(literal_tip(summary.statistics.reasons.get(name, tip) if summary else tip))
