"""LOESS: local regression over the nearest share of the points."""

from regapp.fitting.loess.model import Loess

__all__ = ["Loess"]
