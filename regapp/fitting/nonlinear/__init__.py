"""Least squares for any equation, with no starting values."""

from regapp.fitting.nonlinear.equation import Equation
from regapp.fitting.nonlinear.fit import EquationFit
from regapp.fitting.nonlinear.library import LIBRARY, PEAK_SHAPES, Entry
from regapp.fitting.nonlinear.model import NonlinearModel
from regapp.fitting.nonlinear.peaks import Peaks, model_named

__all__ = ["LIBRARY", "PEAK_SHAPES", "Entry", "Equation", "EquationFit", "NonlinearModel", "Peaks", "model_named"]
