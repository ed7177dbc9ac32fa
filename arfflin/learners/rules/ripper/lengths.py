"""The description length of a rule set and its errors, in Quinlan's (1995) encoding."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arfflin.learners.trees.c45.numerics import TOLERANCE

REDUNDANCY = 0.5
"""The share of a rule's bits that counts, since many rules would say the same."""


class Coverage(NamedTuple):
    """A rule's number of conditions, and the weights that it is the first to cover."""

    size: int
    positives: float
    negatives: float

    @property
    def is_poor(self) -> bool:
        """Whether the rule is wrong half the time, or more."""
        covered = self.positives + self.negatives
        return covered > 0 and self.negatives / covered > 0.5 - TOLERANCE


@dataclass(frozen=True)
class Lengths:
    """Counts the bits that describe one class by some rules.

    Attributes:
        positives, negatives: The weights of the rows to describe.
        conditions: The number of conditions that a rule could have.
        expected: The share of the errors that is expected to be false positives.
        drops_poor: Whether a poor rule is worthless, whatever it saves.
    """

    positives: float
    negatives: float
    conditions: float
    expected: float
    drops_poor: bool

    def of_rule(self, size: int) -> float:
        """Return the bits of a rule with so many conditions."""
        if not size:
            return 0
        bits = math.log2(size) + (2 * math.log2(math.log2(size)) if size > 1 else 0)
        return REDUNDANCY * (bits + _subset(self.conditions, size, size / self.conditions))

    def of_errors(self, rules: Iterable[Coverage]) -> float:
        """Return the bits that pick out the errors among the covered and the uncovered rows."""
        _, right, false = map(sum, zip(Coverage(0, 0, 0), *rules, strict=True))
        covered, total, missed = (
            right + false,
            self.positives + self.negatives,
            self.positives - right,
        )
        uncovered, errors = total - covered, false + missed
        if covered > uncovered + TOLERANCE:
            bits = _subset(covered, false, self.expected * errors / covered)
            bits += _subset(uncovered, missed, missed / uncovered) if uncovered > TOLERANCE else 0
        else:
            bits = _subset(covered, false, false / covered) if covered > TOLERANCE else 0
            bits += _subset(uncovered, missed, (1 - self.expected) * errors / uncovered)
        return math.log2(total + 1) + bits

    def worthless(self, rules: Sequence[Coverage], order: Iterable[int]) -> dict[int, float]:
        """Try deleting the rules at the indices in `order`; return the bits that each saves."""
        kept, saved = dict(enumerate(rules)), {}
        for index in order:
            others = {at: rule for at, rule in kept.items() if at != index}
            with_it = self.of_errors(kept.values()) + self.of_rule(rules[index].size)
            bits = with_it - self.of_errors(others.values())
            if bits > -TOLERANCE or (self.drops_poor and rules[index].is_poor and bits == bits):
                kept, saved[index] = others, bits
        return saved

    def least(self, rules: Sequence[Coverage], start: int) -> float:
        """Return the bits of the errors once the worthless rules from `start` on are deleted.

        As in Weka, what those deletions save is then taken off again.
        """
        saved = self.worthless(rules, range(start, len(rules)))
        kept = (rule for index, rule in enumerate(rules) if index not in saved)
        return self.of_errors(kept) - sum(saved.values())


def _subset(count: float, chosen: float, rate: float) -> float:
    """Return the bits that pick `chosen` of `count` things, each with the probability `rate`."""
    if rate >= 1:
        return math.nan
    bits = -chosen * math.log2(rate) if rate > TOLERANCE else 0
    return bits - (count - chosen) * math.log2(1 - rate)
