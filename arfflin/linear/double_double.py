"""Numbers with about 32 digits, as the unevaluated sum of two floats.

Only IEEE addition and multiplication are used, so the results are the same on every machine,
which those of `longdouble` are not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True)
class Pair:
    high: Any
    low: Any = 0.0

    def __add__(self, other: "Pair") -> "Pair":
        total = _exact_sum(self.high, other.high)
        return _exact_sum(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: "Pair") -> "Pair":
        return self + Pair(-other.high, -other.low)

    def __mul__(self, other: "Pair") -> "Pair":
        product = _exact_product(self.high, other.high)
        cross = self.high * other.low + self.low * other.high
        return _exact_sum(product.high, product.low + cross)

    def __getitem__(self, index: Any) -> "Pair":
        return Pair(self.high[index], np.broadcast_to(self.low, self.high.shape)[index])

    def sum(self) -> "Pair":
        """Along the first axis, by adding halves."""
        rest, spare = self, Pair(np.zeros(self.high.shape[1:]))
        while len(rest.high):
            half, is_odd = divmod(len(rest.high), 2)
            if is_odd:
                spare = spare + rest[-1]
            rest = rest[:half] + rest[half : 2 * half]
        return spare


def _exact_sum(a: Any, b: Any) -> Pair:
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (b - from_b))


def _halves(a: Any) -> tuple[Any, Any]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def _exact_product(a: Any, b: Any) -> Pair:
    product, (a_high, a_low), (b_high, b_low) = a * b, _halves(a), _halves(b)
    return Pair(
        product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    )
