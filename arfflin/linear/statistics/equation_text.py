"""Equations as text. Of thousands of terms only the largest are printed, unless under --as-weka."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import ArrayLike

from arfflin.common.text import format_number, shorten

MAX_TERMS, MAX_CHARACTERS = 1_000, 60_000
"""A list of terms is cut if it has more of either."""
SHOWN_TERMS, SHOWN_NAME = 100, 100
NUMBER_WIDTH = 20

_prints_all = ContextVar("prints_all", default=False)


@contextmanager
def printing_all_terms() -> Iterator[None]:
    """Cut no list of terms inside this block."""
    token = _prints_all.set(True)
    try:
        yield
    finally:
        _prints_all.reset(token)


def largest_terms(
    names: Sequence[str], effects: ArrayLike, copies: int = 1
) -> tuple[dict[int, str], str]:
    """Return the terms to print, as names by index in their order, and a remark if any are cut.

    `effects` (terms,) ranks them by magnitude. Each term takes as much room as `copies` lines of
    an equation do, as where every class has one.
    """
    characters = copies * (sum(map(len, names)) + NUMBER_WIDTH * len(names))
    is_short = len(names) <= MAX_TERMS and characters <= MAX_CHARACTERS
    if is_short or _prints_all.get():
        return dict(enumerate(names)), ""
    count = min(SHOWN_TERMS, max(MAX_TERMS // copies, 10), len(names))
    largest = np.sort(np.argsort(-np.abs(effects), kind="stable")[:count]).tolist()
    cut = f"Only the {count} largest of {len(names):,} terms are printed"
    remark = cut if count < len(names) else "Long names are shortened"
    shown = {index: shorten(names[index], SHOWN_NAME) for index in largest}
    return shown, f"({remark}; --format json gives the whole model.)"


def format_equation(
    response: str,
    coefficients: Mapping[str, float],
    intercept: float,
    decimals: int = 4,
    deviations: ArrayLike = 1.0,
    copies: int = 1,
) -> str:
    """Return a linear model's equation in Weka's layout, from its coefficients by term name.

    Of thousands of terms, it has those that are largest when multiplied by their `deviations`, and
    fewer if a report has so many `copies` of the equation, one for each class.
    """
    slopes = list(coefficients.values())
    shown, remark = largest_terms(list(coefficients), np.multiply(slopes, deviations), copies)
    terms = [f"{format_number(slopes[i], decimals, 12)} * {name}" for i, name in shown.items()]
    lines = " +\n".join([*(terms or [""]), format_number(intercept, decimals, 12)])
    return f"{response} =\n\n{lines}" + (f"\n\n{remark}" if remark else "")
