"""A model or a fit as one of this package's kinds, or else None: for the controls that only those kinds have."""

from regapp.fitting.fit import Fit
from regapp.fitting.nonlinear.equation import Equation
from regapp.fitting.nonlinear.model import NonlinearModel
from regapp.fitting.nonlinear.peaks import Peaks, PeaksFit
from regapp.fitting.settings import ModelSettings


def adjustable(model: ModelSettings) -> NonlinearModel | None:
    """One whose parameters can be fixed, bounded or given a start."""
    return model if isinstance(model, NonlinearModel) else None


def as_equation(model: ModelSettings) -> Equation | None:
    return model if isinstance(model, Equation) else None


def as_peaks(model: ModelSettings) -> Peaks | None:
    return model if isinstance(model, Peaks) else None


def as_peaks_fit(fit: Fit | None) -> PeaksFit | None:
    """One series' part of a joint fit is not one."""
    return fit if isinstance(fit, PeaksFit) else None
