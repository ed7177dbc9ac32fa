"""The probability that a normal number rounds to a given value, as Weka works it out."""

import math

import numpy as np

from arfflin import Floats
from arfflin.numerics.distributions import normal_cdf

NARROW = 1e-3
"""Within so many deviations of its middle, two terms of a series give an interval's mass."""
TAIL = 4.0


def interval_masses(offsets: Floats, half: Floats | float, deviations: Floats) -> Floats:
    """Return the mass within `half` of `offsets` from the mean. The arguments are broadcast."""
    return normal_cdf((offsets + half) / deviations) - normal_cdf((offsets - half) / deviations)


def rounding_masses(values: Floats, precision: float, means: Floats, deviations: Floats) -> Floats:
    """Return the mass (classes, rows) of the step of `precision` that holds each of `values`.

    `means` and `deviations` have the shape (classes, 1), and no value is missing.
    """
    steps = np.rint(values / precision)
    low, high = float(steps.min(initial=np.inf)), float(steps.max(initial=-np.inf))
    if not 0 <= high - low < len(steps) / 2:
        return _step_masses(steps, precision, means, deviations)
    table = _step_masses(low + np.arange(high - low + 1), precision, means, deviations)
    return table.take((steps - low).astype(np.intp), axis=1)


def _step_masses(steps: Floats, precision: float, means: Floats, deviations: Floats) -> Floats:
    half = precision / 2
    offsets, widths = steps * precision - means, half / deviations
    if widths.max() > NARROW:
        return interval_masses(offsets, half, deviations)
    with np.errstate(over="ignore", invalid="ignore"):
        z = offsets / deviations
        squares = np.minimum(z * z, 1e4)
    masses = np.exp(-0.5 * squares)
    squares *= widths**3 / 6 * (2 / math.pi) ** 0.5
    squares += (widths - widths**3 / 6) * (2 / math.pi) ** 0.5
    masses *= squares
    # Weka subtracts two numbers near 1 there, and what that loses shows in its answers.
    classes, rows = np.divmod(np.flatnonzero(z > TAIL), len(steps))
    masses[classes, rows] = interval_masses(offsets[classes, rows], half, deviations[classes, 0])
    return masses
