"""The partial tree of Frank and Witten (1998), which is grown only as far as one rule needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from arfflin import Floats, Tree
from arfflin.learners.trees.c45.bins import Parts
from arfflin.learners.trees.c45.learner import C45Learner
from arfflin.learners.trees.c45.nodes import Nodes
from arfflin.learners.trees.c45.numerics import TOLERANCE, information
from arfflin.learners.trees.c45.pruning import SIMPLICITY_BONUS, estimated_errors, held_out_errors
from arfflin.learners.trees.c45.splits import Splitter

_FEW_CELLS = 20_000
"""Siblings with so few cells are split together, in little more time than one of them takes."""


class PartialTree:
    """Expands the purest branch first, and stops at the first subtree that survives pruning."""

    def __init__(self, options: C45Learner, splitter: Splitter, growing: Parts, held_out: Parts):
        self.options, self.nodes = options, Nodes(splitter, growing)
        self._paths: dict[int, tuple[float, list[int]]] = {}
        """For each finished split, the weight of its best leaf, and the nodes down to that leaf."""
        below = self.nodes.split(growing)
        stack = [self._expand(0, below, held_out)] if self.nodes.width[0] else []
        while stack:  # A stack of generators has no limit of depth, as recursion would.
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(step)

    def rule(self) -> tuple[Tree, int, Floats]:
        """Return a tree of the way to the heaviest leaf, that leaf, and its class weights."""
        *splits, leaf = self._path(0)[1]
        tree, counts = self.nodes.finish(splits=np.array(splits, dtype=np.intp))
        # The last split's children are the last nodes.
        end = self.nodes.first[splits[-1]] + self.nodes.width[splits[-1]] if splits else 1
        index = int(len(tree) - (end - leaf))
        return tree, index, counts[index].copy()

    def _expand(self, node: int, below: Parts, held_out: Parts) -> Iterator[Any]:
        """Finish `node`, which is already split, and yield the same work for each child to expand.

        `below` has its children's parts, perhaps among others, and `held_out` has its own.
        """
        nodes, size = self.nodes, self.options.leaf_size
        first, width = int(nodes.first[node]), int(nodes.width[node])
        counts = nodes.counts[first : first + width]
        below = below.take((below.nodes >= first) & (below.nodes < first + width))
        held_below = nodes.descend(held_out)[0] if len(held_out.rows) else held_out
        are_few = len(below.rows) * nodes.bins.cells_per_row <= _FEW_CELLS
        further = nodes.split(below) if are_few else below
        expanded, is_final = [], False
        can_split = nodes.splitter.can_split(counts)
        for branch in _by_entropy(counts, size):
            expanded.append(child := first + branch)
            if can_split[branch] and not are_few:
                further = nodes.split(below.take(below.nodes == child))
            if nodes.width[child]:
                yield self._expand(child, further, held_below.take(held_below.nodes == child))
            if is_final := bool(nodes.width[child]):
                break
        if expanded and (is_final or not self._is_better_as_leaf(node, held_out, held_below)):
            self._choose_path(node, expanded)
        else:
            nodes.width[node] = 0

    def _path(self, node: int) -> tuple[float, list[int]]:
        return self._paths.get(node) or (float(self.nodes.weight[node]), [node])

    def _choose_path(self, node: int, expanded: list[int]) -> None:
        weight, path = -1.0, list[int]()
        for child in sorted(expanded):
            if self._path(child)[0] - weight > TOLERANCE:
                weight, path = self._path(child)
        self._paths[node] = weight, [node, *path]

    def _is_better_as_leaf(self, node: int, held_out: Parts, held_below: Parts) -> bool:
        """Tell whether to prune `node`, all of whose children are leaves."""
        nodes, options = self.nodes, self.options
        if options.unpruned:
            return False
        family = [node, *range(nodes.first[node], nodes.first[node] + nodes.width[node])]
        counts = nodes.counts[family]
        if not options.reduced_error:
            errors = estimated_errors(counts, options.confidence)
            return bool(errors[0] < errors[1:].sum() + SIMPLICITY_BONUS)
        held_counts = np.zeros_like(nodes.counts)
        nodes.add_counts(held_counts, held_out)
        nodes.add_counts(held_counts, held_below)
        errors = held_out_errors(held_counts[family], counts, counts[0])
        return bool(errors[0] < errors[1:].sum() + TOLERANCE)


def _by_entropy(counts: Floats, leaf_size: int) -> Iterator[int]:
    """Yield the branches that are large enough, purest first. `counts` is (branches, classes)."""
    weights = counts.sum(axis=1)
    entropies = information(counts.T) / np.maximum(weights, TOLERANCE)
    entropies[weights < max(leaf_size - TOLERANCE, TOLERANCE)] = np.inf
    while (least := entropies[entropies.argmin()]) < np.inf:
        branch = int((entropies < least + TOLERANCE).argmax())
        entropies[branch] = np.inf
        yield branch
