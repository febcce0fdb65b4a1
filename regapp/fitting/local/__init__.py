"""Locally weighted regression."""

from regapp.fitting.local.model import LocalRegression

__all__ = ["LocalRegression"]
