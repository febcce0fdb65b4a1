"""Fit curves by hand and eye. Importing this package loads no Qt."""

from regapp.data.dataset import Dataset
from regapp.errors import FileError, FitError
from regapp.fitting.linear.basis import Fourier, Gaussians, Sigmoids, Spline
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.linear.terms import Terms
from regapp.fitting.local import LocalRegression
from regapp.fitting.loess import Loess
from regapp.fitting.nonlinear import Equation, Peaks
from regapp.fitting.suggest import suggest
from regapp.learn.descent import Descent
from regapp.library import fit_groups, read, read_groups

__version__ = "0.2.0"
__all__ = [
    "Dataset",
    "Descent",
    "Equation",
    "FileError",
    "FitError",
    "Fourier",
    "Gaussians",
    "LocalRegression",
    "Loess",
    "Peaks",
    "Polynomial",
    "Sigmoids",
    "Spline",
    "Terms",
    "fit_groups",
    "read",
    "read_groups",
    "suggest",
]
