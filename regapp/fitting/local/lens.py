"""How one value of an LWR curve is made."""

from regapp.fitting.lens import Lens
from regapp.fitting.local.smoother import Smoother


def lens_at(smoother: Smoother, x: float) -> Lens:
    return smoother.lens(x)
