"""An example of every model, for the tests that each must pass."""

from regapp import Equation, Fourier, Gaussians, LocalRegression, Loess, Peaks, Polynomial, Sigmoids, Spline, Terms

EXAMPLES = [
    Polynomial(5), LocalRegression(0.4), Loess(0.3), Gaussians(6), Sigmoids(6), Fourier(3), Spline(7), Terms("x, x^2"),
    Equation("a*sin(w*x + p) + c"), Peaks(count=2, baseline="constant"),
]  # fmt: skip
