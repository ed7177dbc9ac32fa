"""A tree while it is grown and pruned."""

import numpy as np

from arfflin import Floats, Integers, Mask, Tree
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
        share: How much of a row that lacks the parent's value comes here, if any row lacks one.
        weight, counts: The training weight, and that of each class, of shape (nodes, classes).
    """

    def __init__(self, splitter: Splitter, parts: Parts) -> None:
        """Make a root of `parts`, whose nodes are all 0."""
        self.splitter, self.bins, self.size = splitter, splitter.bins, 1
        self.feature, self.first, self.width = np.zeros((3, 64), dtype=np.intp)
        self.threshold, self.share, self.weight = np.zeros((3, 64))
        self.counts = np.zeros((64, self.bins.classes))
        self.count(parts)

    def count(self, parts: Parts, stale: Integers | None = None) -> None:
        """Add `parts` to the weights and counts of their nodes, after clearing those of `stale`."""
        if stale is not None:
            self.weight[stale], self.counts[stale] = 0, 0
        np.add.at(self.weight, parts.nodes, parts.weights)
        self.add_counts(self.counts, parts)

    def add_counts(self, counts: Floats, parts: Parts) -> None:
        """Add the weights of `parts` to `counts`, of shape (nodes, classes)."""
        cells = parts.nodes * self.bins.classes + self.bins.y[parts.rows]
        np.add.at(counts.reshape(-1), cells, parts.weights)

    def children(self, nodes: Integers) -> Integers:
        """Return the children of all `nodes`, in order."""
        return ranges(self.first[nodes], self.width[nodes])

    def sum_of_children(self, nodes: Integers, values: Floats) -> Floats:
        """Return, for each of the splits `nodes`, the sum of its children's `values`."""
        widths = self.width[nodes]
        return np.add.reduceat(values[self.children(nodes)], widths.cumsum() - widths)

    def levels(self) -> list[Integers]:
        """Return the splits at each depth, from the root down."""
        levels = []
        nodes: Integers = np.zeros(1, dtype=np.intp)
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
        parts = self.descend(parts, self.share)[0]
        self.count(parts)
        return parts

    def _extend(self, count: int) -> None:
        self.size += count
        if self.size > len(self.width):
            for name in "feature", "threshold", "first", "width", "share", "weight", "counts":
                old = getattr(self, name)
                new = np.zeros((2 * self.size, *old.shape[1:]), dtype=old.dtype)
                new[: len(old)] = old
                setattr(self, name, new)

    def descend(self, parts: Parts, shares: Floats | None = None) -> tuple[Parts, Integers]:
        """Return the parts one level down, and the index of each one's source. Those at leaves end.

        A part that lacks the tested value is shared among the branches as the other parts are, and
        those shares are written to `shares` (all nodes,). Without that array, `share` is used.
        """
        sources = self.width[parts.nodes].nonzero()[0]
        rows, nodes, weights = parts = parts.take(sources)
        features, thresholds = self.feature[nodes], self.threshold[nodes]
        values = self.bins.values_at(rows, features)
        branches = values > thresholds
        if self.bins.nominal_count:
            by_label = values != thresholds if self.splitter.rules.binary else values
            branches = np.where(self.bins.label_counts[features] > 0, by_label, branches)
        if not (self.bins.has_missing and len(rows)):
            return Parts(rows, self.first[nodes] + branches.astype(np.intp), weights), sources
        is_missing = np.isnan(values)
        widths = np.where(is_missing, self.width[nodes], 1)
        children = ranges(
            self.first[nodes] + np.where(is_missing, 0, branches).astype(np.intp), widths
        )
        copies = np.arange(len(rows)).repeat(widths)
        below, is_shared = Parts(rows[copies], children, weights[copies]), is_missing[copies]
        if shares is None:
            shares = self.share
        else:
            self._find_shares(parts, is_missing, below, is_shared, shares)
        factors = np.where(is_shared, shares[children], 1)
        kept = (factors > TOLERANCE).nonzero()[0]
        return below._replace(weights=below.weights * factors).take(kept), sources[copies[kept]]

    def _find_shares(
        self, parts: Parts, is_missing: Mask, below: Parts, is_shared: Mask, shares: Floats
    ) -> None:
        """Write each branch's share of the known values to `shares`.

        `below` has a copy of a part for each branch that it takes. Adding the missing parts in
        proportion changes only the last bits. But those decide ties between predictions, and so
        the area under a ROC curve, which would otherwise differ from Weka's.
        """
        low = parts.nodes.min()
        nodes = np.bincount(parts.nodes - low).nonzero()[0] + low
        children, widths = self.children(nodes), self.width[nodes]
        parents, first = nodes.repeat(widths) - low, children.min()
        totals = np.bincount(parts.nodes - low, parts.weights * ~is_missing)
        masses = np.bincount(
            below.nodes - first, below.weights * ~is_shared, children.max() + 1 - first
        )
        known, equal = totals[parents], 1 / widths.repeat(widths)
        shares[children] = np.divide(
            masses[children - first], known, out=equal, where=known >= TOLERANCE
        )
        if is_missing.any():
            _, targets, weights = below.take(is_shared)
            np.add.at(totals, parts.nodes[is_missing] - low, parts.weights[is_missing])
            np.add.at(masses, targets - first, shares[targets] * weights)
            shares[children] = masses[children - first] / np.maximum(totals[parents], TOLERANCE)
            if shares is self.share:
                self.count(parts.take(is_missing.argsort(kind="stable")), stale=nodes)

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
        weight = self.weight[nodes]
        source = np.where(weight > TOLERANCE, np.arange(len(nodes)), parent.clip(0))
        totals = np.maximum(weight[source] + laplace * self.bins.classes, np.finfo(float).tiny)
        is_nominal = is_split & (self.bins.label_counts[self.feature[nodes]] > 0)
        apart = (is_nominal & self.splitter.rules.binary).nonzero()[0]
        tree = Tree.of(
            self.bins.data.attributes,
            parent=parent,
            feature=np.where(is_split, self.feature[nodes], -1),
            threshold=np.where(is_nominal, 0, self.threshold[nodes]),
            label_sets=np.column_stack([apart, self.threshold[nodes[apart]]]),
            share=self.share[nodes] if self.bins.has_missing else None,
            weight=weight,
            value=(counts[source] + laplace) / totals[:, None],
        )
        return tree, counts
