"""Fit curves by hand and eye. Importing this package loads no Qt."""

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.basis import Fourier, Gaussians, Sigmoids, Spline
from regapp.fitting.descent import Descent
from regapp.fitting.local import LocalRegression
from regapp.fitting.polynomial import Polynomial
from regapp.fitting.terms import Terms

__version__ = "0.1.0"
__all__ = [
    "Dataset",
    "Descent",
    "FitError",
    "Fourier",
    "Gaussians",
    "LocalRegression",
    "Polynomial",
    "Sigmoids",
    "Spline",
    "Terms",
]
