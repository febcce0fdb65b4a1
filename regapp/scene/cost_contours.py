"""The contours of the cost J over two coefficients."""

import numpy as np

from regapp.arrays import Floats
from regapp.learn.cost import CostSurface
from regapp.scene.frame import Range

# Each ring is this share of the one outside it, so that a long, narrow valley has rings along its floor too.
RING_RATIO = 0.68
RINGS = 12
# As a share of the view. Smaller rings would only blot the bottom.
SMALLEST_RING = 0.05


def cost_contours(surface: CostSurface, across: Range, up: Range) -> list[Floats]:
    """The ellipses that cross this view, each as a row of θ₀ and a row of θ₁."""
    sizes = np.array([across[1] - across[0], up[1] - up[0]])
    # Measured in views from the bottom, J is |stretch·place|².
    corners = (np.array([[x, y] for x in across for y in up]) - surface.bottom) / sizes
    stretch = surface.root * sizes
    _, (steep, flat), directions = np.linalg.svd(stretch)
    outermost = np.linalg.norm(corners @ stretch.T, axis=1).max()
    reach = 1.2 * np.linalg.norm(corners, axis=1).max()
    angles = np.linspace(0, 2 * np.pi, 161)
    rings = []
    with np.errstate(all="ignore"):
        for radius in outermost * RING_RATIO ** np.arange(1, RINGS + 1):
            if radius < SMALLEST_RING * flat:
                break
            # A very long ellipse is cut off just outside the view, which leaves its points for the part in sight.
            along = min(radius / flat, reach) * np.cos(angles)
            aside = np.sqrt(np.maximum(radius**2 - (flat * along) ** 2, 0)) / steep * np.sign(np.pi - angles)
            rings.append((surface.bottom + np.column_stack([aside, along]) @ directions * sizes).T)
    return rings


def evenly_scaled(places: Floats, width: float, height: float) -> tuple[Range, Range]:
    """A view of these places (a row each) with one scale on both axes, so that right angles look right."""
    low, high = places.min(axis=0), places.max(axis=0)
    pixels = np.array([width, height])
    per_pixel = 1.5 * float(np.max((high - low) / pixels)) or 1 / width
    (left, bottom), (right, top) = (((low + high + side * per_pixel * pixels) / 2).tolist() for side in (-1, 1))
    return (left, right), (bottom, top)
