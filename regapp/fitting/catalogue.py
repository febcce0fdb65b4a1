"""Every model, by the name that project files and the command use for it. The window lists them in this order."""

from typing import Any

from regapp.fitting.linear.basis import Fourier, Gaussians, Sigmoids, Spline
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.linear.terms import Terms
from regapp.fitting.local import LocalRegression
from regapp.fitting.loess import Loess
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import Equation, Peaks

MODELS: dict[str, type[Model[Any]]] = {
    model.kind: model
    for model in (
        Polynomial,
        LocalRegression,
        Loess,
        Spline,
        Gaussians,
        Sigmoids,
        Fourier,
        Terms,
        Equation,
        Peaks,
    )
}
