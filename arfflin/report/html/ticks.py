"""Ticks for an axis of numbers or dates, as many as have room for their labels."""

import itertools
import math
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

MAX_TICKS = 9
GAP = 3
"""The least distance between two labels, in characters."""
MAX_MILLISECONDS = 1e17
"""Beyond this a value is no date that anyone meant, and is shown as a number."""
_DATE_STEPS = {
    "ms": (1, 2, 5, 10, 20, 50, 100, 200, 500),
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 4, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": tuple(digit * 10**power for power in range(8) for digit in (1, 2, 5)),
}

Ticks = dict[float, str]
"""The label of each tick, by its value, in ascending order."""


def fitting_ticks(
    low: float, high: float, room: float, *, is_date: bool = False, is_whole: bool = False
) -> Ticks:
    """Return round values from `low` to `high` whose labels do not touch.

    Parameters:
        room: The length of the axis in characters.
        is_date: Whether the values are milliseconds since 1970.
        is_whole: Whether only whole numbers may be ticks.
    """
    low, high = float(low), float(high)
    if not (math.isfinite(low) and math.isfinite(high) and low / 2 < high / 2):
        return {}
    is_date = is_date and max(-low, high) < MAX_MILLISECONDS
    crowded: Ticks = {}
    for ticks in _date_ticks(low, high) if is_date else _number_ticks(low, high, is_whole):
        if len(ticks) < 2:
            return ticks or dict(list(crowded.items())[len(crowded) // 2 :][:1])
        # Halves keep the differences finite.
        nearest = min(b / 2 - a / 2 for a, b in itertools.pairwise(ticks))
        if room * (nearest / (high / 2 - low / 2)) >= max(map(len, ticks.values())) + GAP:
            return ticks
        crowded = ticks
    return {}


def _number_ticks(low: float, high: float, is_whole: bool) -> Iterator[Ticks]:
    """Yield ever fewer ticks, at multiples of 1, 2 or 5 times a power of ten."""
    start, end = Decimal(repr(low)), Decimal(repr(high))
    size, finest = max(-low, high), (end - start).adjusted() - 1
    form = "e" if not 1e-4 <= size < 1e8 else ",f" if size >= 1e4 else "f"
    for power in range(max(finest, 0) if is_whole else finest, finest + 4):
        for step in (Decimal(digit).scaleb(power) for digit in (1, 2, 5)):
            multiples = range(math.ceil(start / step), math.floor(end / step) + 1)
            if len(multiples) <= MAX_TICKS:
                yield {float(n * step): _number_label(n * step, form) for n in multiples}


def _number_label(value: Decimal, form: str) -> str:
    text = format(value.normalize() if form == "e" else value, form) if value else "0"
    return text.replace("e+", "e").replace("-", "\N{MINUS SIGN}")


def _date_ticks(low: float, high: float) -> Iterator[Ticks]:
    """Yield ever fewer ticks, at round times. numpy's dates, unlike Python's, go beyond 9999."""
    for unit, steps in _DATE_STEPS.items():
        origin = 1970 if unit == "Y" else 0
        ends = np.array([math.floor(low), math.floor(high)], "M8[ms]").astype(f"M8[{unit}]")
        first, last = (ends.astype(np.int64) + origin).tolist()
        for step in steps:
            multiples = range(-(-first // step) * step - origin, last + 1 - origin, step)
            if len(multiples) <= MAX_TICKS:
                times = np.array(multiples, np.int64).astype(f"M8[{unit}]")
                values = times.astype("M8[ms]").astype(float).tolist()
                labels = map(str, times.astype("M8[m]") if unit == "h" else times)
                pairs = zip(values, labels, strict=True)
                yield {value: text.replace("T", " ") for value, text in pairs if value >= low}
