"""Cutting a grown tree back: by its training errors, by estimated errors, or on held-out rows.

The estimated errors are those of Quinlan (1993), and pruning on held-out rows is Quinlan's (1987).
"""

from statistics import NormalDist

import numpy as np

from arfflin import Floats, Integers
from arfflin.learners.trees.c45.bins import Parts
from arfflin.learners.trees.c45.nodes import Nodes
from arfflin.learners.trees.c45.numerics import TOLERANCE, majority

SIMPLICITY_BONUS = 0.1 + TOLERANCE
"""The simpler tree wins unless it is estimated to make this many more errors."""


def training_errors(counts: Floats) -> Floats:
    """Return the weight outside the majority class, for `counts` of shape (nodes, classes)."""
    return counts.sum(axis=1) - counts.max(axis=1)


def estimated_errors(counts: Floats, confidence: float) -> Floats:
    """Return the upper confidence limit of each leaf's errors, for `counts` (nodes, classes).

    It is the binomial limit for no error, Wilson's with a continuity correction from one error on,
    and a straight line between the two.
    """
    weights = counts.sum(axis=1)
    errors = weights - counts.max(axis=1)
    if confidence > 0.5:  # The limit would be below the errors themselves.
        return errors
    confidence = float(np.float32(confidence))  # Weka holds it in single precision.
    z = -NormalDist().inv_cdf(confidence)
    n, whole = np.maximum(weights, TOLERANCE), np.maximum(errors, 1.0)
    seen = np.minimum(whole + 0.5, n)
    wilson = (seen + z * z / 2 + z * np.sqrt(seen * (1 - seen / n) + z * z / 4)) / (1 + z * z / n)
    extra = np.where(seen < n, wilson - whole, np.maximum(n - whole, 0.0))
    without = n * (1 - confidence ** (1 / n))
    extra = np.where(errors < 1, without + errors * (extra - without), extra)
    return np.where(weights < TOLERANCE, 0, errors + extra)


def collapse(tree: Nodes) -> None:
    """Make a leaf of each subtree that classifies the training rows no better than a leaf."""
    errors = training_errors(tree.counts)
    for nodes in reversed(tree.levels()):
        as_leaf, errors[nodes] = errors[nodes], tree.sum_of_children(nodes, errors)
        tree.width[nodes[errors[nodes] >= as_leaf - 1e-3]] = 0


def held_out_errors(held_out: Floats, counts: Floats, parent_counts: Floats) -> Floats:
    """Return the errors on the counts `held_out` of leaves with `counts`, all (nodes, classes)."""
    evidence = np.where(counts.sum(axis=1, keepdims=True) < TOLERANCE, parent_counts, counts)
    return held_out.sum(axis=1) - held_out[np.arange(len(counts)), majority(evidence)]


def prune_on_held_out(tree: Nodes, parts: Parts) -> None:
    """Make a leaf of each subtree that does no better than a leaf on the rows of `parts`."""
    held_out, parents = np.zeros_like(tree.counts), np.zeros(len(tree.counts), dtype=np.intp)
    while len(parts.rows):
        tree.add_counts(held_out, parts)
        parts = tree.descend(parts)[0]
    for nodes in (levels := tree.levels()):
        parents[tree.children(nodes)] = nodes.repeat(tree.width[nodes])
    errors = held_out_errors(held_out, tree.counts, tree.counts[parents])
    for nodes in reversed(levels):
        as_tree = tree.sum_of_children(nodes, errors)
        is_kept = errors[nodes] - as_tree >= TOLERANCE
        errors[nodes[is_kept]], tree.width[nodes[~is_kept]] = as_tree[is_kept], 0


class Pruner:
    """C4.5's pruning, which replaces a subtree by a leaf or by its largest branch."""

    def __init__(self, tree: Nodes, confidence: float, raising: bool) -> None:
        self.tree, self.confidence, self.raising = tree, confidence, raising
        self._errors = estimated_errors(tree.counts, confidence)
        """The estimated errors of each pruned subtree, and of any other node as a leaf."""
        self._trial_shares = np.zeros_like(tree.share)

    def prune(self, parts: Parts) -> None:
        """Prune from the deepest level up. `parts` are the training rows at the root."""
        tree = self.tree
        waiting = self._levels(np.zeros(1, dtype=np.intp), parts, recount=False)
        while waiting:
            nodes, parts = waiting.pop()
            as_leaf, as_tree = self._errors[nodes], tree.sum_of_children(nodes, self._errors)
            largest = self._largest_children(nodes)
            as_branch = self._raised_errors(nodes, largest, parts)
            is_cut = as_leaf < np.minimum(as_tree, as_branch) + SIMPLICITY_BONUS
            is_raised = ~is_cut & (as_branch < as_tree + SIMPLICITY_BONUS)
            is_kept = ~(is_cut | is_raised)
            self._errors[nodes[is_kept]], tree.width[nodes[is_cut]] = as_tree[is_kept], 0
            if len(raised := nodes[is_raised]):
                for array in tree.feature, tree.threshold, tree.first, tree.width:
                    array[raised] = array[largest[is_raised]]
                # The branch now has more rows, so it is pruned again before the level above.
                parts = parts.take(self._index(raised, parts) >= 0)
                waiting += self._levels(raised, parts, recount=True)

    def _levels(self, nodes: Integers, parts: Parts, recount: bool) -> list[tuple[Integers, Parts]]:
        """Return the splits and the parts at each depth from `nodes` down, perhaps counted anew."""
        tree, levels, below = self.tree, [], [nodes[:0]]
        while len(nodes := nodes[tree.width[nodes] > 0]):
            levels.append((nodes, parts))
            nodes = tree.children(nodes)
            if self.raising:
                parts = tree.descend(parts, tree.share if recount else None)[0]
            if recount:
                tree.count(parts, stale=nodes)
                below.append(nodes)
        nodes = np.concatenate(below)
        self._errors[nodes] = estimated_errors(tree.counts[nodes], self.confidence)
        return levels

    def _index(self, nodes: Integers, parts: Parts) -> Integers:
        """Return the index in `nodes` of each part's node, or -1 if it is not there."""
        indices = np.full(self.tree.size, -1, dtype=np.int32)
        indices[nodes] = np.arange(len(nodes))
        return indices[parts.nodes]

    def _largest_children(self, nodes: Integers) -> Integers:
        """Return the last of the heaviest children of each of `nodes`."""
        children, widths = self.tree.children(nodes), self.tree.width[nodes]
        weights, starts = self.tree.weight[children], widths.cumsum() - widths
        is_largest = weights > np.maximum.reduceat(weights, starts).repeat(widths) - TOLERANCE
        return np.maximum.reduceat(children * is_largest, starts)

    def _raised_errors(self, nodes: Integers, largest: Integers, parts: Parts) -> Floats:
        """Return the estimated errors if the `largest` child had all of each node's rows."""
        tree, errors = self.tree, np.full(len(nodes), np.inf)
        tried = tree.width[largest].nonzero()[0]  # To raise a leaf is to cut the node.
        if not (self.raising and len(tried)):
            return errors
        owners = self._index(nodes[tried], parts)
        parts, owners, largest = parts.take(owners >= 0), owners[owners >= 0], largest[tried]
        # Without missing values the branch's own rows stay where they are, and need no routing.
        adds_only = not tree.bins.has_missing
        if adds_only:
            is_new = tree.descend(parts)[0].nodes != largest[owners]
            parts, owners = parts.take(is_new), owners[is_new]
        parts, owners = self._to_leaves(parts._replace(nodes=largest[owners]), owners)
        leaves, firsts, numbers = np.unique(parts.nodes, return_index=True, return_inverse=True)
        counts = tree.counts[leaves] * adds_only
        tree.add_counts(counts, parts._replace(nodes=numbers))
        changes = estimated_errors(counts, self.confidence) - self._errors[leaves] * adds_only
        errors[tried] = np.bincount(owners[firsts], changes, len(tried))
        errors[tried] += self._errors[largest] * adds_only
        return errors

    def _to_leaves(self, parts: Parts, owners: Integers) -> tuple[Parts, Integers]:
        """Return `parts` at the leaves that they reach, each with the owner that it began with."""
        arrived = []
        while True:
            ended = (self.tree.width[parts.nodes] == 0).nonzero()[0]
            arrived.append((*parts.take(ended), owners[ended]))
            if len(ended) == len(owners):
                rows, nodes, weights, owners = map(np.concatenate, zip(*arrived, strict=True))
                return Parts(rows, nodes, weights), owners
            parts, sources = self.tree.descend(parts, self._trial_shares)
            owners = owners[sources]
