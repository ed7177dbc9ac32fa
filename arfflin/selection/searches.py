"""Weka's Ranker, BestFirst (as in Kohavi and John, 1997) and GreedyStepwise."""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.departures import record_departure
from arfflin.common.options import option
from arfflin.common.text import format_number
from arfflin.core.register import register
from arfflin.numerics.sorting import quicksort_order
from arfflin.selection.base import (
    WEKA_PACKAGE,
    AttributeEvaluator,
    Candidates,
    Found,
    Scorer,
    Search,
)

NO_THRESHOLD = -sys.float_info.max
LEAST_GAIN = 1e-5
"""In a best-first search, a further attribute must raise the merit by more than this."""
ROUNDING = 1e-12
"""Merits that differ by a smaller part than this are equal."""


def _start_option(help: str = "The columns of the starting subset.") -> str | None:
    return option("-P", help, default=None, metavar="COLUMNS")


def _threshold_option() -> float:
    return option(
        "-T",
        "Keep only the ranked attributes whose merit is above this threshold.",
        default=NO_THRESHOLD,
    )


def _count_option() -> int:
    return option(
        "-N", "The number of ranked attributes to keep. A value above 0 overrides -T.", default=-1
    )


def _best_of(ranking: dict[int, float], count: int, threshold: float) -> list[int]:
    count = count if count > 0 else sum(merit > threshold for merit in ranking.values())
    return list(ranking)[:count]


def _threshold_line(threshold: float) -> str:
    line = f"\tThreshold for discarding attributes: {format_number(threshold, 4, 8)}\n"
    return "" if threshold == NO_THRESHOLD else line


def _merit_line(merit: float) -> str:
    return f"\tMerit of best subset found: {format_number(abs(merit), 3, 8)}\n"


def _changes(subset: frozenset[int], count: int, forward: bool) -> Integers:
    """Return the candidates that can join `subset`, or else leave it."""
    is_member = np.zeros(count, dtype=bool)
    is_member[list(subset)] = True
    return np.flatnonzero(is_member != forward)


@register
class Ranker(Search):
    """Ranks the attributes by their individual scores."""

    weka_name = WEKA_PACKAGE + "Ranker"
    evaluates = AttributeEvaluator

    ignored: str | None = _start_option("The columns to leave out of the ranking.")
    threshold: float = _threshold_option()
    count: int = _count_option()

    def search(self, scorer: Scorer, candidates: Candidates) -> Found:
        ignored = candidates.named(self.ignored)
        numbers = _changes(frozenset(ignored), len(candidates), forward=True)
        merits = scorer.neighbours((), numbers).tolist()
        ranking = {int(numbers[i]): merits[i] for i in reversed(quicksort_order(merits))}
        text = "\tAttribute ranking.\n"
        text += f"\tIgnored attributes: {candidates.numbers(ignored)}\n" if self.ignored else ""
        text += _threshold_line(self.threshold)
        return Found(_best_of(ranking, self.count, self.threshold), text, ranking=ranking)


class _Node(NamedTuple):
    merit: float
    subset: frozenset[int]


class _Tally:
    """Counts evaluations as Weka does, whose cache of subsets is emptied whenever it is full."""

    def __init__(self, start: frozenset[int], width: int, room: int) -> None:
        # A subset's key is the exclusive or of a random number for each of its members.
        self._keys = np.random.default_rng(0).integers(2**63, size=width)
        self._seen, self._added, self._room, self.count = {self._key(start)}, 0, room, 0

    def _key(self, subset: frozenset[int]) -> int:
        return int(np.bitwise_xor.reduce(self._keys[list(subset)]))

    def add(self, subset: frozenset[int], changes: Integers) -> None:
        """Count the neighbours of `subset` that are not in the cache."""
        for key in (self._keys[changes] ^ self._key(subset)).tolist():
            if key not in self._seen:
                if self._added > self._room:
                    self._seen, self._added = set(), 0
                self._seen.add(key)
                self._added += 1
                self.count += 1


@register
class BestFirst(Search):
    """Searches subsets of attributes by greedy hill climbing with backtracking."""

    weka_name = WEKA_PACKAGE + "BestFirst"

    start: str | None = _start_option()
    direction: int = option(
        "-D",
        "The direction of the search: 0 is backward, 1 is forward, and 2 is both.",
        default=1,
        minimum=0,
        maximum=2,
    )
    patience: int = option(
        "-N",
        "Stop after this many steps in a row that find no better subset.",
        default=5,
        minimum=1,
    )
    cache_size: int = option(
        "-S",
        "The size of Weka's cache. It changes only the reported number of subsets evaluated.",
        default=1,
        minimum=0,
    )

    def idle_options(self) -> tuple[str, ...]:
        return ("cache_size",)

    def search(self, scorer: Scorer, candidates: Candidates) -> Found:
        count, start = len(candidates), candidates.named(self.start)
        start_text = candidates.numbers(start) if self.start else "no attributes"
        if self.direction == 0 and not self.start:
            start = list(range(count))
            start_text = candidates.numbers(start) + ","
        best = _Node(scorer.merit(start), frozenset(start))
        room = self.cache_size * (count + 1)
        tally, queue, stale = _Tally(best.subset, count, room), [best], 0
        while queue and stale < self.patience:
            subset, before = queue.pop(0).subset, best
            for forward in [(False,), (True,), (True, False)][self.direction]:
                changes = _changes(subset, count, forward)
                merits = scorer.neighbours(sorted(subset), changes)
                tally.add(subset, changes)
                best = _improved(best, subset, changes, merits, forward)
                top = np.argsort(-merits, kind="stable")[: self.patience]
                queue += [_Node(merits[i], subset ^ {int(changes[i])}) for i in top]
                queue = sorted(queue, key=lambda node: -node.merit)[: self.patience]
            stale = stale + 1 if best is before else 0
        text = (
            f"\tBest first.\n\tStart set: {start_text}\n"
            f"\tSearch direction: {('backward', 'forward', 'bi-directional')[self.direction]}\n"
            f"\tStale search after {self.patience} node expansions\n"
            f"\tTotal number of subsets evaluated: "
            f"{tally.count + bool(self.start or self.direction == 0)}\n"
        )
        return Found(sorted(best.subset), text + _merit_line(best.merit), best.merit)


def _improved(
    best: _Node, subset: frozenset[int], changes: Integers, merits: Floats, forward: bool
) -> _Node:
    """Return the best subset after meeting each neighbour of `subset` in turn."""
    hopeful = merits >= best.merit - ROUNDING * abs(best.merit)
    for change, merit in zip(changes[hopeful].tolist(), merits[hopeful].tolist(), strict=True):
        if forward:
            is_better = merit - best.merit > LEAST_GAIN
        elif math.isclose(merit, best.merit, rel_tol=ROUNDING):
            is_better = len(subset) - 1 < len(best.subset)
        else:
            is_better = merit > best.merit
        if is_better:
            best = _Node(merit, subset ^ {change})
    return best


@register
class GreedyStepwise(Search):
    """Adds or removes one attribute at a time, until the subset's merit stops improving."""

    weka_name = WEKA_PACKAGE + "GreedyStepwise"
    ignored_flags = {"-D": 0}

    backward: bool = option(
        "-B", "Search backward: start with all attributes, and remove one at a time.", default=False
    )
    conservative: bool = option(
        "-C",
        "In a forward search, also add an attribute that leaves the merit unchanged.",
        default=False,
    )
    start: str | None = _start_option()
    rank: bool = option(
        "-R",
        "Continue through all the attributes, and rank them by the order of the steps.",
        default=False,
    )
    threshold: float = _threshold_option()
    count: int = _count_option()
    slots: int = option(
        "-num-slots", "Weka's number of threads is accepted, and has no effect.", default=1
    )

    def search(self, scorer: Scorer, candidates: Candidates) -> Found:
        start = candidates.named(self.start)
        text = f"\tGreedy Stepwise ({'backwards' if self.backward else 'forwards'}).\n\tStart set: "
        if self.start:
            text += candidates.numbers(start) + "\n"
        else:
            start = list(range(len(candidates))) if self.backward else []
            text += "all attributes\n" if self.backward else "no attributes\n"
        steps = dict(self._steps(scorer, frozenset(start), len(candidates)))
        if not self.rank:
            subset = sorted({*start} ^ steps.keys())
            merit = scorer.merit(subset)
            return Found(subset, text + _merit_line(merit), merit)
        chosen = _best_of(steps, self.count, self.threshold)
        if self.backward and 0 < self.count < len(steps) and not self.as_weka:
            record_departure("-N kept the attributes that were removed last, and not the first")
            chosen = list(steps)[-self.count :]
        text += _BACKWARD_RANKING if self.backward else _FORWARD_RANKING
        return Found(chosen, text + _threshold_line(self.threshold), ranking=steps)

    def _steps(
        self, scorer: Scorer, subset: frozenset[int], count: int
    ) -> Iterator[tuple[int, float]]:
        """Yield each candidate that joins or leaves, and the merit after that."""
        merit, takes_ties = scorer.merit(sorted(subset)), self.backward or self.conservative
        while len(changes := _changes(subset, count, not self.backward)):
            merits = scorer.neighbours(sorted(subset), changes)
            margin = ROUNDING * abs(top := merits.max())
            if not (self.rank or (top >= merit - margin if takes_ties else top > merit + margin)):
                return
            change = int(changes[merits >= top - margin][-1 if takes_ties else 0])
            subset, merit = subset ^ {change}, float(top)
            yield change, merit


_FORWARD_RANKING = """
\tRanking is the order that attributes were added, starting\x20
\twith no attributes. The merit scores in the left column
\tare the goodness of the subset after the adding the
\tcorresponding attribute in the right column to the subset.
"""
_BACKWARD_RANKING = """
\tRanking is the order that attributes were removed, starting\x20
\twith all attributes. The merit scores in the left
\tcolumn are the goodness of the remaining attributes in the
\tsubset after removing the corresponding in the right column
\tattribute from the subset.
"""
