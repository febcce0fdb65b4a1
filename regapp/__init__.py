"""Fit curves by hand and eye. Importing this package loads no Qt."""

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.basis import Fourier, Gaussians, Sigmoids, Spline
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.linear.terms import Terms
from regapp.fitting.local import LocalRegression
from regapp.learn.descent import Descent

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
