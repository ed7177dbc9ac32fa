"""Weka's REPTree: a tree with reduced-error pruning (Quinlan, 1987) and backfitting."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from arfflin import (
    CrossValidation,
    Dataset,
    Floats,
    Integers,
    Learner,
    Mask,
    Model,
    Tree,
    TreeView,
    format_number,
    option,
    register,
)
from arfflin.learners.trees.c45.bins import Parts, RankedValues
from arfflin.learners.trees.c45.nodes import Nodes
from arfflin.learners.trees.c45.splits import NodeSplits
from arfflin.learners.trees.gain_splits import EntropySplitter, VarianceSplitter, moments
from arfflin.learners.trees.ordered_sums import sum_by
from arfflin.numerics.scaling import binary_unit


class _View(TreeView):
    def branch_texts(self, node: int) -> list[str]:
        if self.tree.attribute(node).is_nominal:
            return super().branch_texts(node)
        midpoint = self.format_threshold(np.nextafter(self.tree.threshold[node], np.inf))
        return [f"< {midpoint}", f">= {midpoint}"]


class _Nodes(Nodes):
    splitter: EntropySplitter

    def _find_shares(
        self, parts: Parts, is_missing: Mask, below: Parts, is_shared: Mask, shares: Floats
    ) -> None:
        nodes = np.unique(parts.nodes)
        splits = NodeSplits(nodes, self.feature[nodes], self.threshold[nodes])
        shares[self.children(nodes)] = self.splitter.branch_sums(parts, splits).shares


class REPTreeModel(Model):
    """A tree whose values are the probabilities of the classes, or the mean.

    Attributes:
        labels: The class labels, or none for a numeric class.
        coverage: At each node, the weight and the error of the growing rows and then of the
            pruning rows, of shape (nodes, 4). An error is a weight, or a mean square.
        unit: The unit of the class in those squares, which keeps them in range.
        decimals: The decimal places in its text.
    """

    tree: Tree
    labels: tuple[str, ...]
    coverage: Floats
    unit: float
    decimals: int

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes), or numbers of shape (rows,)."""
        predicted = self.tree.predict(data)
        return predicted if self.labels else predicted[:, 0]

    def tree_view(self) -> TreeView:
        """Return the tree in Weka's words."""
        shown = partial(format_number, decimals=self.decimals)
        return _View(self.tree, partial(self._leaf_text, shown), format_threshold=shown)

    def _leaf_text(self, shown: Callable[[float], str], node: int) -> str:
        value, coverage = self.tree.value[node], self.coverage[node].tolist()
        coverage[1::2] = (error * self.unit * self.unit for error in coverage[1::2])
        predicted = self.labels[value.argmax()] if self.labels else shown(value[0])
        return "{} ({}/{}) [{}/{}]".format(predicted, *map(shown, coverage))

    def details(self) -> dict[str, Any]:
        """Return the tree's size for JSON."""
        return {"leaves": int(self.tree.is_leaf.sum()), "size": len(self.tree)}

    def __str__(self) -> str:
        lines = ("\n" if len(self.tree) > 1 else "") + self.tree_view().text(" : ")
        return f"\nREPTree\n{'=' * 12}\n{lines}\n\nSize of the tree : {len(self.tree)}"


@register
class REPTree(Learner):
    """A quick decision or regression tree, pruned on rows that it holds out."""

    weka_name = "weka.classifiers.trees.REPTree"
    targets = {"numeric", "nominal"}
    handles = {"nominal", "missing", "weights"}

    leaf_size: int = option(
        "-M",
        "The minimum number of rows, by weight, in at least two branches of a split.",
        default=2,
        minimum=1,
    )
    least_variance: float = option(
        "-V",
        "A node is not split if its class has less than this share of the whole variance.",
        default=0.001,
        minimum=0,
    )
    pruning_folds: int = option(
        "-N", "The number of folds, of which one is held out for pruning.", default=3, minimum=2
    )
    seed: int = option("-S", "The random seed of those folds.", default=1)
    unpruned: bool = option("-P", "Do not prune the tree.", default=False)
    max_depth: int = option("-L", "The greatest depth, or -1 for any.", default=-1)
    initial_count: float = option(
        "-I", "A count that each class starts with in each leaf.", default=0.0, minimum=0
    )
    spreads_count: bool = option("-R", "Divide that count among the classes.", default=False)
    decimal_places: int = option(
        "-num-decimal-places", "The decimal places in the model's text.", default=2, minimum=0
    )

    def idle_options(self) -> list[str]:
        """Return the option that Weka names only when it is changed."""
        return ["decimal_places"]

    def reseeded(self, seed: Callable[[], int]) -> Learner:
        """Return the learner with another seed, so that an ensemble's trees hold out other rows."""
        return self.with_options(seed=seed())

    def fit(self, data: Dataset) -> REPTreeModel:
        """Grow a tree on some rows, prune it on the others, and estimate its leaves from all."""
        (growing, held_out), unit = self._roots(data), 1.0
        if data.target.is_nominal:
            nodes = self._grown(EntropySplitter(RankedValues.of(data), self.leaf_size), growing)
            values, coverage = self._classes(nodes, held_out)
        else:
            y = data.y / (unit := binary_unit(data.y))
            [variance] = moments(y[growing.rows], growing, growing.weights.sum(keepdims=True))[1]
            bins = RankedValues.of(data).with_classes(np.zeros(len(y), dtype=np.intp), 1)
            splitter = VarianceSplitter(bins, self.leaf_size, y, self.least_variance * variance)
            nodes = self._grown(splitter, growing)
            values, coverage = self._means(nodes, y, growing, held_out)
        kept = np.concatenate([[0], *map(nodes.children, nodes.levels())])
        return REPTreeModel(
            tree=nodes.finish()[0].changed(value=values[kept] * unit),
            labels=data.target.labels,
            coverage=coverage[kept],
            unit=float(unit),
            decimals=self.decimal_places,
        )

    def _roots(self, data: Dataset) -> tuple[Parts, Parts]:
        """Return the rows to grow on and those to prune on, which in a time series are the last."""
        growing: Integers = np.arange(len(data))
        held_out, classes = growing[:0], data.select([data.class_index])
        if not self.unpruned and (
            folds := CrossValidation.inner_splits(self.pruning_folds, classes, self.seed)
        ):
            at = len(folds) - 1 if data.dependence and data.dependence.is_time else 0
            if data.weights[train := next(islice(folds.trains(), at, None))].any():
                growing, held_out = train, folds.tests[at]
        first, second = (Parts(rows, 0 * rows, data.weights[rows]) for rows in (growing, held_out))
        return first.take(first.weights > 0), second

    def _grown(self, splitter: EntropySplitter, parts: Parts) -> Nodes:
        nodes, depth = _Nodes(splitter, parts), 0
        while len(parts.rows) and depth != self.max_depth:
            parts, depth = nodes.split(parts), depth + 1
        return nodes

    def _classes(self, nodes: Nodes, held_out: Parts) -> tuple[Floats, Floats]:
        """Prune `nodes`, and return each one's probabilities and its coverage."""
        grown, held, every = nodes.counts, np.zeros_like(nodes.counts), np.arange(len(nodes.counts))
        labels, errors = grown[_with_rows(nodes, nodes.weight)].argmax(axis=1), 0.0 * every
        for parts in _descent(nodes, held_out):
            nodes.add_counts(held, parts)
            is_wrong = nodes.bins.y[parts.rows] != labels[parts.nodes]
            np.add.at(errors, parts.nodes, parts.weights * is_wrong)
        self._prune(nodes, errors)
        counts = (grown + held)[_with_rows(nodes, nodes.weight + held.sum(axis=1))]
        counts += self.initial_count / (counts.shape[1] if self.spreads_count else 1)
        labels, coverage = counts.argmax(axis=1), []
        for each in grown, held:
            coverage += [each.sum(axis=1), each.sum(axis=1) - each[every, labels]]
        return counts / counts.sum(axis=1, keepdims=True), np.column_stack(coverage)

    def _means(
        self, nodes: Nodes, y: Floats, growing: Parts, held_out: Parts
    ) -> tuple[Floats, Floats]:
        """Prune `nodes`, and return each one's mean and its coverage."""
        weights, means, variances, held, sums, errors = np.zeros((6, len(nodes.weight)))
        for parts in _descent(nodes, growing):
            weights += (level := sum_by(parts.nodes, parts.weights[None], len(weights))[0])
            found = moments(y[parts.rows], parts, level)
            means, variances = means + found[0], variances + found[1]
        means = means[_with_rows(nodes, weights)]
        for rows, at, shares in _descent(nodes, held_out):
            terms = shares, shares * y[rows], np.square(means[at] - y[rows]) * shares
            for total, term in zip((held, sums, errors), terms, strict=True):
                np.add.at(total, at, term)
        coverage = weights, variances, held, errors / np.where(held > 0, held, 1)
        self._prune(nodes, errors)
        filled = _with_rows(nodes, weights + held)
        pooled = (weights * means + sums)[filled] / (weights + held)[filled]
        return pooled[:, None], np.column_stack(coverage)

    def _prune(self, nodes: Nodes, errors: Floats) -> None:
        """Make a leaf of each subtree that is no better, by the `errors` (nodes,) of leaves."""
        for splits in () if self.unpruned else reversed(nodes.levels()):
            owners = np.arange(len(splits)).repeat(nodes.width[splits])
            as_tree = np.bincount(owners, errors[nodes.children(splits)])
            is_kept = as_tree < errors[splits]
            errors[splits[is_kept]], nodes.width[splits[~is_kept]] = as_tree[is_kept], 0


def _descent(nodes: Nodes, parts: Parts) -> Iterator[Parts]:
    """Yield the parts at each depth."""
    while len(parts.rows):
        yield parts
        parts = nodes.descend(parts)[0]


def _with_rows(nodes: Nodes, weights: Floats) -> Integers:
    """Return the index of each node, or that of its parent if it has none of the `weights`."""
    parents = np.zeros(len(weights), dtype=np.intp)
    for splits in nodes.levels():
        parents[nodes.children(splits)] = splits.repeat(nodes.width[splits])
    return np.where(weights > 0, np.arange(len(weights)), parents)
