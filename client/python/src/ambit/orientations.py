"""An orientation is a quaternion w, x, y, z, of any length but 0. These make them from others."""

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Reals


def from_heading(radians: Reals) -> NDArray[np.float64]:
    """Turns about the up of whichever world is given them, to the left of unturned.

    The values are those of turns about z, with the mark in x and y by which the server knows a
    heading.
    """
    half = _arrays.reals("radians", radians).astype(np.float64) / 2
    mark = np.full_like(half, 2.0**-100)
    return np.stack([np.cos(half), mark, mark, np.sin(half)], axis=-1)


def from_xyzw(quaternions: Reals) -> NDArray[np.float64]:
    """From the order that SciPy, Unity and Godot use."""
    values = _arrays.reals("quaternions", quaternions).astype(np.float64)
    return np.roll(_arrays.shaped("quaternions", values, (4,), ("n", 4)), 1, axis=-1)
