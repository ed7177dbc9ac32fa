"""Binary decision trees as plain arrays."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers, require_array
from arfflin.common.records import Record

LEAF = -1
_BATCH_SIZE = 2**14
"""So many pairs of a row and a tree descend together, which keeps them in the cache."""
_LEVELS_PER_PASS = 3
"""Setting aside the rows that have reached a leaf costs about as much as one level."""


class Trees(Record):
    """One tree or several, with the nodes of all in one set of arrays, tree after tree."""

    roots: Integers
    """The index of each tree's first node, of shape (trees,)."""
    feature: Integers
    """The column that each node tests, or `LEAF`, of shape (nodes,)."""
    threshold: Floats
    """A row goes left if its value is at most this, of shape (nodes,)."""
    children: Integers
    """The indices of the left and the right child, of shape (nodes, 2). A leaf's are unused."""
    value: Floats
    """What each node predicts, of shape (nodes, outputs)."""

    def validate(self, width: int) -> None:
        """Raise `ValueError` unless every row of `width` columns is sure to reach a leaf."""
        require_array(self.roots, "i", None)
        (count,) = require_array(self.feature, "i", None)
        require_array(self.threshold, "f", count)
        require_array(self.children, "i", count, 2)
        require_array(self.value, "f", count, None)
        if not count or self.feature.min() < LEAF or self.feature.max() >= width:
            raise ValueError("a node tests a column that does not exist")
        splits = np.flatnonzero(self.feature != LEAF)
        children = self.children[splits]
        reached = np.sort(np.concatenate([self.roots, children.ravel()]))
        if not np.array_equal(reached, np.arange(count)) or (np.diff(self.roots) <= 0).any():
            raise ValueError("a node has no parent, or several")
        ends = np.r_[self.roots, count][np.searchsorted(self.roots, splits, side="right")]
        if ((children <= splits[:, None]) | (children >= ends[:, None])).any():
            raise ValueError("a child is not a later node of the same tree")

    def predictions(self, X: Floats) -> Iterator[Floats]:
        """Yield each tree's predictions in turn, of shape (rows, outputs)."""
        cells, starts = X.ravel(), np.arange(len(X)) * X.shape[1]
        step = max(1, _BATCH_SIZE // max(len(X), 1))
        for first in range(0, len(self.roots), step):
            roots = self.roots[first : first + step].astype(np.intp)
            leaves = self._leaves(cells, np.tile(starts, len(roots)), roots.repeat(len(X)))
            yield from self.value.take(leaves.reshape(len(roots), len(X)), axis=0)

    @cached_property
    def _links(self) -> tuple[Integers, Integers]:
        """The features and flattened children, with each leaf leading back to itself."""
        is_leaf, own = self.feature == LEAF, np.arange(len(self.feature))
        children = np.where(is_leaf[:, None], own[:, None], self.children)
        return self.feature.clip(0).astype(np.intp), children.astype(np.intp).ravel()

    def _leaves(self, cells: Floats, starts: Integers, nodes: Integers) -> Integers:
        """Follow each of `nodes` to a leaf, for the row that begins at its start in `cells`."""
        feature, children = self._links
        leaves, active = np.empty_like(nodes), np.arange(len(nodes))
        while len(active):
            for _ in range(_LEVELS_PER_PASS):
                goes_right = cells.take(starts + feature.take(nodes)) > self.threshold.take(nodes)
                nodes = children.take(2 * nodes + goes_right)
            leaves[active] = nodes
            rest = np.flatnonzero(self.feature.take(nodes) != LEAF)
            active, starts, nodes = active.take(rest), starts.take(rest), nodes.take(rest)
        return leaves
