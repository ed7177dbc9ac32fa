"""A tree while it is grown and pruned."""

import numpy as np

from arfflin import Floats, Integers, Tree
from arfflin.learners.trees.c45.bins import Parts
from arfflin.learners.trees.c45.numerics import TOLERANCE, ranges, run_lengths, run_starts
from arfflin.learners.trees.c45.splits import Splitter

_BATCH_PARTS = 2**15
"""Nodes are split together while they have about so many parts, which bounds the memory."""


class Nodes:
    """Arrays with an element for each node, and room for more. Node 0 is the root.

    Attributes:
        feature, threshold: What a split tests; see `Splits`.
        first, width: The first of a node's consecutive children, and their number: 0 at a leaf.
        counts: The weight of each class, of shape (nodes, classes).
    """

    def __init__(self, splitter: Splitter, parts: Parts) -> None:
        """Make a root of `parts`, whose nodes are all 0."""
        self.splitter, self.bins, self.size = splitter, splitter.bins, 1
        self.feature, self.first, self.width = np.zeros((3, 64), dtype=np.intp)
        self.threshold, self.counts = np.zeros(64), np.zeros((64, self.bins.classes))
        self.add_counts(self.counts, parts)

    def add_counts(self, counts: Floats, parts: Parts) -> None:
        """Add the weights of `parts` to `counts`, of shape (nodes, classes)."""
        cells = parts.nodes * self.bins.classes + self.bins.y[parts.rows]
        np.add.at(counts.reshape(-1), cells, parts.weights)

    def children(self, nodes: Integers) -> Integers:
        """Return the children of all `nodes`, in order."""
        return ranges(self.first[nodes], self.width[nodes])

    def sum_of_children(self, nodes: Integers, values: Floats) -> Floats:
        """Return, for each of the splits `nodes`, the sum of `values` (all nodes,) of its children."""
        widths = self.width[nodes]
        return np.add.reduceat(values[self.children(nodes)], widths.cumsum() - widths)

    def levels(self) -> list[Integers]:
        """Return the splits at each depth, from the root down."""
        levels, nodes = [], np.zeros(1, dtype=np.intp)
        while len(nodes := nodes[self.width[nodes] > 0]):
            levels.append(nodes)
            nodes = self.children(nodes)
        return levels

    def grow(self, parts: Parts) -> None:
        """Split the root, and every node below it, for as long as a split is worth it."""
        waiting = [parts]
        while waiting:
            parts = self.split(waiting.pop())
            if len(parts.rows) > _BATCH_PARTS:
                parts = parts.take(parts.nodes.argsort(kind="stable"))
                starts = run_starts(parts.nodes)
                starts = starts[run_starts(starts // _BATCH_PARTS)]
                ends = starts + run_lengths(starts, len(parts.rows))
                waiting += [parts.take(slice(*pair)) for pair in zip(starts, ends, strict=True)]
            elif len(parts.rows):
                waiting.append(parts)

    def split(self, parts: Parts) -> Parts:
        """Give the nodes of `parts` their best splits, and return the parts of the new children."""
        low, high = parts.nodes.min(), parts.nodes.max() + 1
        is_open = self.splitter.can_split(self.counts[low:high])
        nodes = is_open.nonzero()[0] + low
        parts = parts.take(is_open[parts.nodes - low].nonzero()[0])
        if not len(nodes):
            return parts
        numbered = parts._replace(nodes=(is_open.cumsum() - 1)[parts.nodes - low])
        found, features, thresholds = self.splitter.best(numbered, self.counts[nodes])
        nodes, widths = nodes[found], self.bins.label_counts[features]
        widths[(widths == 0) | self.splitter.rules.binary] = 2
        self.feature[nodes], self.threshold[nodes], self.width[nodes] = features, thresholds, widths
        self.first[nodes] = self.size + widths.cumsum() - widths
        self._extend(int(widths.sum()))
        parts = self.descend(parts)[0]
        self.add_counts(self.counts, parts)
        return parts

    def _extend(self, count: int) -> None:
        self.size += count
        if self.size > len(self.width):
            for name in "feature", "threshold", "first", "width", "counts":
                old = getattr(self, name)
                new = np.zeros((2 * self.size, *old.shape[1:]), dtype=old.dtype)
                new[: len(old)] = old
                setattr(self, name, new)

    def descend(self, parts: Parts, is_training: bool = True) -> tuple[Parts, Integers]:
        """Return the parts one level down, and the index of each one's source. Those at leaves end.

        A part that lacks the tested value is shared among the branches: as the other parts are if
        they are for training, and otherwise as the `counts` are.
        """
        sources = self.width[parts.nodes].nonzero()[0]
        rows, nodes, weights = parts.take(sources)
        features, thresholds = self.feature[nodes], self.threshold[nodes]
        values = self.bins.values_at(rows, features)
        branches = values > thresholds
        if self.bins.nominal_count:
            by_label = values != thresholds if self.splitter.rules.binary else values
            branches = np.where(self.bins.label_counts[features] > 0, by_label, branches)
        children = self.first[nodes] + branches
        if not (self.bins.has_missing and (is_missing := np.isnan(values)).any()):
            return Parts(rows, children.astype(np.intp, copy=False), weights), sources
        known, lacking = (~is_missing).nonzero()[0], is_missing.nonzero()[0]
        moved = Parts(rows[known], children[known].astype(np.intp), weights[known])
        targets, widths = self.children(nodes[lacking]), self.width[nodes[lacking]]
        if is_training:
            low = self.first[nodes].min()
            masses = np.bincount(moved.nodes - low, moved.weights, targets.max() + 1 - low)
            masses = masses[targets - low]
        else:
            masses = self.counts[targets].sum(axis=1)
        totals = np.add.reduceat(masses, widths.cumsum() - widths).repeat(widths)
        shares = np.divide(masses, totals, out=1 / widths.repeat(widths), where=totals >= TOLERANCE)
        kept = (shares > TOLERANCE).nonzero()[0]
        lacking = lacking.repeat(widths)[kept]
        copies = Parts(rows[lacking], targets[kept], weights[lacking] * shares[kept])
        both = Parts(*map(np.concatenate, zip(moved, copies, strict=True)))
        return both, sources[np.concatenate([known, lacking])]

    def finish(self, laplace: bool = False, splits: Integers | None = None) -> tuple[Tree, Floats]:
        """Return the tree that hangs from the root, and its counts, of shape (nodes, classes).

        A node without rows predicts what its parent does. With `splits`, a way from the root down,
        all other nodes are leaves.
        """
        if splits is None:
            splits = np.concatenate([np.zeros(0, dtype=np.intp), *self.levels()])
        is_kept = np.bincount(splits, minlength=self.size) > 0
        nodes = np.concatenate([[0], self.children(splits)])
        is_split, counts = is_kept[nodes], self.counts[nodes]
        parent = np.concatenate([[-1], is_split.nonzero()[0].repeat(self.width[splits])])
        weight = counts.sum(axis=1)
        evidence = np.where(weight[:, None] > TOLERANCE, counts, counts[parent.clip(0)]) + laplace
        is_nominal = is_split & (self.bins.label_counts[self.feature[nodes]] > 0)
        apart = (is_nominal & self.splitter.rules.binary).nonzero()[0]
        tree = Tree.of(
            self.bins.data.attributes,
            parent=parent,
            feature=np.where(is_split, self.feature[nodes], -1),
            threshold=np.where(is_nominal, 0, self.threshold[nodes]),
            label_sets=np.column_stack([apart, self.threshold[nodes[apart]]]),
            weight=weight,
            value=evidence / np.maximum(evidence.sum(axis=1, keepdims=True), np.finfo(float).tiny),
        )
        return tree, counts
