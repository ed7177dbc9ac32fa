"""Numbers with about 32 digits, as the unevaluated sum of two floats (Dekker, 1971).

Only IEEE addition and multiplication are used, so the results are the same on every machine,
which those of `longdouble` are not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True)
class Pair:
    """A double-double number or array, whose value is `high + low`.

    Attributes:
        high: The value rounded to a float, of any shape.
        low: The rounding error, of a shape that broadcasts to that of `high`.
    """

    high: Any
    low: Any = 0.0

    def __add__(self, other: "Pair") -> "Pair":
        total = _two_sum(self.high, other.high)
        return _two_sum(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: "Pair") -> "Pair":
        return self + Pair(-other.high, -other.low)

    def __mul__(self, other: "Pair") -> "Pair":
        product = _two_product(self.high, other.high)
        cross = self.high * other.low + self.low * other.high
        return _two_sum(product.high, product.low + cross)

    def __getitem__(self, index: Any) -> "Pair":
        is_whole = np.shape(self.low) == self.high.shape
        low = self.low if is_whole else np.broadcast_to(self.low, self.high.shape)
        return Pair(self.high[index], low[index])

    def sum(self) -> "Pair":
        """Return the sum along the first axis, by pairwise summation."""
        rest, total = self, Pair(np.zeros(self.high.shape[1:]))
        while len(rest.high):
            half, is_odd = divmod(len(rest.high), 2)
            if is_odd:
                total = total + rest[-1]
            rest = rest[:half] + rest[half : 2 * half]
        return total


def _two_sum(a: Any, b: Any) -> Pair:
    """Return a + b without rounding error, by Knuth's algorithm."""
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (b - from_b))


def _split(a: Any) -> tuple[Any, Any]:
    """Split `a` into two floats of at most 26 significant bits, whose products are exact."""
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def _two_product(a: Any, b: Any) -> Pair:
    """Return a·b without rounding error, by Dekker's algorithm."""
    product, (a_high, a_low), (b_high, b_low) = a * b, _split(a), _split(b)
    return Pair(
        product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    )
