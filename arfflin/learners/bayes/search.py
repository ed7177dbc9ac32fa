"""Searching for the arcs of a Bayesian network, by a score that is a sum over its nodes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from arfflin.learners.bayes.scores import Counter, Score

T = TypeVar("T")
Change = dict[int, tuple[int, ...]]
"""The new parents of some nodes."""

TIE = 1e-12
"""Scores that differ by less than this for each row are equal, and the first candidate wins."""
MAX_CLASS_LINES = 1024
"""The Markov blanket correction gives no further parent to a class with so large a table."""


class ArcSearch:
    """A network under construction. `parents` has each node's, in the order of their arrival."""

    def __init__(self, counter: Counter, target: int, kind: Score, is_naive: bool) -> None:
        self._counter, self._target, self._kind = counter, target, kind
        self._nodes = range(len(counter.sizes))
        self._scores: dict[tuple[int, frozenset[int]], float] = {}
        weights = counter.weights
        self._tie = TIE * (len(counter.codes[target]) if weights is None else weights.sum())
        self.parents: list[tuple[int, ...]] = [
            (target,) if is_naive and node != target else () for node in self._nodes
        ]

    def _score(self, node: int, parents: tuple[int, ...]) -> float:
        if (key := (node, frozenset(parents))) not in self._scores:
            self._scores[key] = self._counter.score(node, parents, self._kind)
        return self._scores[key]

    def _gain(self, change: Change) -> float:
        return sum(self._score(n, p) - self._score(n, self.parents[n]) for n, p in change.items())

    def _added(self, node: int, parent: int) -> Change:
        return {node: (*self.parents[node], parent)}

    def _removed(self, node: int, parent: int) -> Change:
        return {node: tuple(other for other in self.parents[node] if other != parent)}

    def _apply(self, change: Change) -> None:
        for node, parents in change.items():
            self._counter.require_room(node, parents)
            self.parents[node] = parents

    def _first_best(self, gains: Iterable[tuple[T, float]], to_beat: float) -> T | None:
        best = None
        for candidate, gain in gains:
            if gain > to_beat + self._tie:
                best, to_beat = candidate, gain
        return best

    def _improve(self, changes: Iterable[Change]) -> bool:
        """Make the best of `changes` if it raises the score, and tell whether it did."""
        best = self._first_best(((change, self._gain(change)) for change in changes), 0)
        self._apply(best or {})
        return best is not None

    def _ancestors(self, nodes: Iterable[int]) -> set[int]:
        """Return `nodes` and all that have a path to them."""
        found, waiting = set[int](), list(nodes)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += self.parents[node]
        return found

    def k2(self, order: Sequence[int], limit: int) -> None:
        """Give each node the best parents among those before it (Cooper and Herskovits, 1992)."""
        for position, node in enumerate(order):
            while len(self.parents[node]) < limit and self._improve(
                self._added(node, p) for p in order[:position] if p not in self.parents[node]
            ):
                pass

    def climb(self, limit: int, reverses: bool) -> None:
        """Add, remove or reverse the arc that gains most, until none gains."""
        while self._improve(self._moves(limit, reverses)):
            pass

    def _moves(self, limit: int, reverses: bool) -> Iterator[Change]:
        above = [self._ancestors([node]) for node in self._nodes]
        for node, parent in itertools.product(self._nodes, repeat=2):
            is_new = parent not in self.parents[node]
            if is_new and len(self.parents[node]) < limit and node not in above[parent]:
                yield self._added(node, parent)
        arcs = [(node, parent) for node in self._nodes for parent in self.parents[node]]
        yield from itertools.starmap(self._removed, arcs)
        for node, parent in arcs if reverses else ():
            has_detour = any(parent in above[p] for p in self.parents[node] if p != parent)
            if len(self.parents[parent]) < limit and not has_detour:
                yield self._removed(node, parent) | self._added(parent, node)

    def tree(self) -> None:
        """Join the predictors by the best spanning tree (Friedman, Geiger and Goldszmidt, 1997)."""
        nodes = [node for node in self._nodes if node != self._target]
        gains = np.full((len(self._nodes),) * 2, -np.inf)
        for node, parent in itertools.permutations(nodes, 2):
            gains[node, parent] = self._gain(self._added(node, parent))
        is_linked = np.zeros(len(gains), dtype=bool)
        for _ in nodes[1:]:
            is_open = (is_linked[:, None] != is_linked) | ~is_linked.any()
            offers = np.where(is_open, gains, -np.inf)
            node, parent = divmod(int(np.argmax(offers >= offers.max() - self._tie)), len(gains))
            is_linked[[node, parent]] = True
            # Either direction makes a tree. Weka turns the arc round wherever that is free.
            is_free = len(self.parents[parent]) < 2
            self._apply(self._added(parent, node) if is_free else self._added(node, parent))

    def complete_blanket(self) -> None:
        """Join to the class each node that is not its parent, its child or its child's parent."""
        target, above = self._target, self._ancestors([self._target])
        for node in self._nodes:
            families = ((child, *parents) for child, parents in enumerate(self.parents))
            if any(node in family and target in family for family in families):
                continue
            if node not in above:
                self._apply(self._added(node, target))
            elif np.prod([self._counter.sizes[p] for p in self.parents[target]]) < MAX_CLASS_LINES:
                self._apply(self._added(target, node))
