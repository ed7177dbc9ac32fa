"""The decision tree that J48, PART, M5P and CART store, and the routing of rows through it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from arfflin.common.arrays import Floats, Integers, Mask, distinct, require_array
from arfflin.common.records import Record
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset

LEAF = -1
_BLOCK_ROWS = 2**14
_MAX_VISITS = 2_000_000
"""Rows with missing values descend in blocks, which can reach at most so many nodes at once."""


class Visits(NamedTuple):
    """Parts of rows at nodes, each of shape (visits,). A row that lacks a value has several."""

    rows: Integers
    nodes: Integers
    shares: Floats


class Tree(Record):
    """A tree as plain arrays. Build it with `Tree.of`.

    Node 0 is the root. A parent comes before its children, whose order is that of its branches.
    A numeric split has two branches, the first for values up to the threshold. A nominal split has
    a branch for each label, or else two: one for a set of labels, and one for all others.
    """

    parent: Integers
    """The parent of each node, or -1 for the root, of shape (nodes,)."""
    feature: Integers
    """The index of the dataset's column that each node tests, or -1 at a leaf: (nodes,)."""
    threshold: Floats
    """The threshold of each numeric split, and 0 at other nodes, of shape (nodes,)."""
    label_sets: Integers
    """Pairs of a node and a label that takes the first of its two branches, of shape (pairs, 2)."""
    share: Floats
    """How much of a row goes to each node if it lacks the value that the parent tests: (nodes,)."""
    weight: Floats
    """The training weight that reached each node, of shape (nodes,)."""
    value: Floats
    """What each node predicts, of shape (nodes, outputs)."""
    attributes: tuple[Attribute, ...]
    """The attributes of the tested `columns`."""

    @classmethod
    def of(
        cls,
        attributes: Sequence[Attribute],
        *,
        parent: ArrayLike,
        feature: ArrayLike,
        threshold: ArrayLike,
        weight: ArrayLike,
        value: ArrayLike,
        share: ArrayLike | None = None,
        label_sets: ArrayLike = (),
    ) -> Self:
        """Return a tree whose `feature` indexes `attributes`, which are all of a dataset's.

        `value` may have the shape (nodes,). By default a node's `share` is its part of the weight
        of its siblings.
        """
        parents, features = np.asarray(parent, dtype=np.intp), np.asarray(feature, dtype=np.intp)
        weights = np.asarray(weight, dtype=float)
        if share is None:
            totals = np.bincount(parents + 1, weights)[parents + 1]
            equal = 1 / np.bincount(parents + 1)[parents + 1]
            share = np.divide(weights, totals, out=equal, where=totals > 0)
        return cls(
            parent=parents,
            feature=features,
            threshold=np.where(features == LEAF, 0.0, np.nan_to_num(threshold)),
            label_sets=np.asarray(label_sets, dtype=np.intp).reshape(-1, 2),
            share=np.asarray(share, dtype=float),
            weight=weights,
            value=np.asarray(value, dtype=float).reshape(len(parents), -1),
            attributes=tuple(attributes[i] for i in distinct(features[features != LEAF]).tolist()),
        )

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        tree = cls(**fields)
        tree.validate()
        return tree

    def validate(self) -> None:
        """Raise `ValueError` unless every row is sure to reach a leaf."""
        (count,) = require_array(self.parent, "i", None)
        require_array(self.feature, "i", count)
        require_array(self.label_sets, "i", None, 2)
        require_array(self.value, "f", count, None)
        for array in (self.threshold, self.share, self.weight):
            require_array(array, "f", count)
        others = self.parent[1:]
        if (
            not count
            or self.parent[0] != -1
            or ((others < 0) | (others > np.arange(count - 1))).any()
        ):
            raise ValueError("a node does not come after its parent")
        if self.feature.min() < LEAF or len(self.columns) != len(self.attributes):
            raise ValueError("a node tests a column that does not exist")
        nodes, labels = self.label_sets.T
        if (self.label_sets < 0).any() or (labels >= self._label_counts[nodes]).any():
            raise ValueError("a node tests a label that does not exist")
        expected = np.where(self._is_multiway, self._label_counts, 2 * ~self.is_leaf)
        if not np.array_equal(self.branch_counts, expected):
            raise ValueError("a node has the wrong number of branches")
        if self.share.min() < 0 or self.share.max() > 1 + 1e-9:
            raise ValueError("a branch's share is not between 0 and 1")

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def is_leaf(self) -> Mask:
        """Whether each node is a leaf, of shape (nodes,)."""
        return self.feature == LEAF

    @cached_property
    def columns(self) -> Integers:
        """The indices of the tested columns, in ascending order."""
        return distinct(self.feature[~self.is_leaf])

    @cached_property
    def branch_counts(self) -> Integers:
        """How many children each node has, of shape (nodes,)."""
        return np.bincount(self.parent[1:], minlength=len(self))

    def children(self, node: int) -> list[int]:
        """Return the children of `node`, in the order of its branches."""
        start = self._starts[node]
        return self._children[start : start + self.branch_counts[node]].tolist()

    def attribute(self, node: int) -> Attribute:
        """Return the attribute that a split tests."""
        return self.attributes[self._slots[node]]

    def label_set(self, node: int) -> list[int]:
        """Return the labels that take the first of a split's two branches, or [] for no such."""
        start, end = np.searchsorted(self._set_keys, np.array([node, node + 1]) * self._key_step)
        return (self._set_keys[start:end] % self._key_step).tolist()

    def walk(self) -> Iterator[tuple[int, int]]:
        """Yield each node and its depth, in the order of printing: a node, then its subtrees."""
        stack = [(0, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack += [(child, depth + 1) for child in reversed(self.children(node))]

    def predict(self, data: Dataset) -> Floats:
        """Return the value of each row's leaf, or its leaves' mean, of shape (rows, outputs)."""
        return np.concatenate([self._summed(levels) for levels in self._descend(data)])

    def _summed(self, levels: list[tuple[Visits, Integers]]) -> Floats:
        """Add the leaves' values up from the deepest level, which rounds as Weka does."""
        outputs = self.value.shape[1]
        sums: Floats = np.zeros((0, outputs))
        sources: Integers = np.zeros(0, dtype=np.intp)
        for (_, nodes, shares), above in reversed(levels):
            own = self.value.take(nodes, axis=0) * (shares * self.is_leaf[nodes])[:, None]
            cells = sources[:, None] * outputs + np.arange(outputs)
            np.add.at(own.reshape(-1), cells.ravel(), sums.ravel())
            sums, sources = own, above
        return sums

    def route(self, data: Dataset, leaves_only: bool = True) -> Visits:
        """Return the leaves that the rows reach, or all nodes on their way, in the rows' order."""
        visits = [visits for levels in self._descend(data) for visits, _ in levels]
        rows, nodes, shares = map(np.concatenate, zip(*visits, strict=True))
        kept = np.flatnonzero(self.is_leaf[nodes]) if leaves_only else np.arange(len(nodes))
        kept = kept[np.argsort(rows[kept], kind="stable")]
        return Visits(rows[kept], nodes[kept], shares[kept])

    def path(self, node: int) -> list[tuple[int, int, int]]:
        """Return each split from the root down to `node`, with the branch taken and its child."""
        steps = []
        while node:
            parent = int(self.parent[node])
            steps.append((parent, self.children(parent).index(node), node))
            node = parent
        return steps[::-1]

    def reach(self, data: Dataset, node: int, rows: Integers) -> Floats:
        """Return the share of each of `rows` of `data` that reaches `node`, of shape (rows,)."""
        shares = np.ones(len(rows))
        for split, branch, child in self.path(node):
            values = data.column(int(self.feature[split]))[rows]
            if not self.attribute(split).is_nominal:
                branches = values > self.threshold[split]
            elif labels := self.label_set(split):
                branches = (values[:, None] != labels).all(axis=1)
            else:
                branches = values
            shares *= np.where(np.isnan(values), self.share[child], branches == branch)
        return shares

    def _descend(self, data: Dataset) -> Iterator[list[tuple[Visits, Integers]]]:
        """Yield, for each block of rows, each level's visits and their sources a level above."""
        cells = data.matrix(self.columns)
        step = max(_MAX_VISITS // len(self), 1) if np.isnan(cells).any() else _BLOCK_ROWS
        for start in range(0, max(len(data), 1), step):
            rows = np.arange(start, min(start + step, len(data)))
            visits = Visits(rows, np.zeros_like(rows), np.ones(len(rows)))
            levels: list[tuple[Visits, Integers]] = [(visits, rows)]
            while len(going := np.flatnonzero(~self.is_leaf[visits.nodes])):
                visits = Visits(visits.rows[going], visits.nodes[going], visits.shares[going])
                visits, sources = self._step(visits, cells[visits.rows, self._slots[visits.nodes]])
                levels.append((visits, going[sources]))
            yield levels

    def _step(self, visits: Visits, values: Floats) -> tuple[Visits, Integers | slice]:
        """Move each visit to a child, or to all if its value is missing, and give the sources."""
        rows, nodes, shares = visits
        missing = np.isnan(values)
        branches = (values > self.threshold[nodes]).astype(np.intp)
        if len(nominal := np.flatnonzero((self._label_counts[nodes] > 0) & ~missing)):
            labels, splits = values[nominal].astype(np.intp), nodes[nominal]
            if len(self._set_keys):
                keys = splits * self._key_step + labels
                found = self._set_keys.take(np.searchsorted(self._set_keys, keys), mode="clip")
                labels = np.where(self._is_multiway[splits], labels, found != keys)
            branches[nominal] = labels
        if not missing.any():
            return Visits(rows, self._children[self._starts[nodes] + branches], shares), slice(None)
        counts = np.where(missing, self.branch_counts[nodes], 1)
        source = np.arange(len(rows)).repeat(counts)
        first = self._starts[nodes] + branches - (counts.cumsum() - counts)
        children = self._children[first[source] + np.arange(len(source))]
        shares = shares[source] * np.where(missing[source], self.share[children], 1)
        kept = np.flatnonzero(shares > 0)
        return Visits(rows[source[kept]], children[kept], shares[kept]), source[kept]

    @cached_property
    def _children(self) -> Integers:
        return np.argsort(self.parent, kind="stable")[1:]

    @cached_property
    def _starts(self) -> Integers:
        return self.branch_counts.cumsum() - self.branch_counts

    @cached_property
    def _slots(self) -> Integers:
        """Each node's index in `attributes`, or -1 at a leaf."""
        return np.where(self.is_leaf, -1, np.searchsorted(self.columns, self.feature))

    @cached_property
    def _label_counts(self) -> Integers:
        return np.array([*(len(a.labels) for a in self.attributes), 0])[self._slots]

    @cached_property
    def _is_multiway(self) -> Mask:
        has_set = np.bincount(self.label_sets[:, 0], minlength=len(self)) > 0
        return (self._label_counts > 0) & ~has_set

    @cached_property
    def _key_step(self) -> int:
        return int(self._label_counts.max()) + 1

    @cached_property
    def _set_keys(self) -> Integers:
        return np.sort(self.label_sets[:, 0] * self._key_step + self.label_sets[:, 1])
