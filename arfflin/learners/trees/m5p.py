"""Weka's M5P: the model trees of Quinlan (1992), and of Wang and Witten (1997)."""

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Learner,
    Tree,
    option,
    register,
    require_room,
)
from arfflin.learners.linear.options import decimals_option
from arfflin.learners.trees.m5.model import ModelTree
from arfflin.learners.trees.m5.tree import Fitted, NumericRows, Recipe, fit_tree
from arfflin.linear.designs.terms import NUMBER, Terms, term_matrix
from arfflin.numerics.sorting import order_by_mean


def _ordered_terms(data: Dataset) -> Terms:
    """Return each number, and for k labels in the order of their mean class, k - 1 indicators."""
    require_room(data, [attribute for attribute in data.predictors if attribute.is_nominal])
    keys, orders = [], {}
    for index, attribute in zip(data.predictor_places, data.predictors, strict=True):
        if not attribute.is_nominal:
            keys.append((index, NUMBER))
        elif (count := len(attribute.labels)) > 1:
            codes = data.column(index).astype(np.intp)
            each = data.weights * data.y, data.weights
            sums = (np.bincount(codes, values, count).astype(float) for values in each)
            orders[index] = order_by_mean(*sums)
            keys += [(index, position) for position in range(1, count)]
    owners, labels = np.array(keys, dtype=np.intp).reshape(-1, 2).T
    zeros = np.zeros(len(keys))  # Missing values are filled before, so no mean is ever used.
    return Terms(data.attributes, owners, labels, np.ones_like(owners), zeros, zeros, orders)


def prepared(data: Dataset) -> tuple[Terms, NumericRows]:
    """Return the terms that vary in `data`, and their values there."""
    terms = _ordered_terms(data)
    values = term_matrix(terms, data).T
    varying = np.flatnonzero(values.min(axis=1) < values.max(axis=1))
    terms = terms.take(varying)
    attributes = tuple(Attribute(name) for name in terms.names)
    before_class = int(terms.owners.searchsorted(data.class_index))
    return terms, NumericRows(attributes, values[varying], data.y, data.weights, before_class)


class M5Base(Learner):
    """The options of Weka's M5 learners, and the tree that they give."""

    targets = {"numeric"}
    handles = {"nominal", "weights"}
    unsupported_flags = {"-kuenzel-et-al-split-selection": "splits that are chosen by regressions"}

    unpruned: bool = option("-N", "Do not prune the tree.", default=False)
    unsmoothed: bool = option(
        "-U", "Do not smooth a leaf's linear model with those of the nodes above it.", default=False
    )
    regression_tree: bool = option(
        "-R",
        "Build a regression tree, whose leaves hold constants instead of linear models.",
        default=False,
    )
    min_rows: float = option(
        "-M", "The minimum number of rows that a node needs to be split.", default=4.0, minimum=0
    )
    decimals: int = decimals_option()

    def model_tree(self, target: str, terms: Terms, data: NumericRows) -> ModelTree:
        """Return the tree for the class `target`, from the values of `terms` in `data`."""
        recipe = Recipe(
            prunes=not self.unpruned,
            smooths=not self.unsmoothed,
            has_slopes=not self.regression_tree,
            least_rows=self.min_rows,
            as_weka=self.as_weka,
        )
        fitted = fit_tree(data, recipe)
        tree, needed = _on_needed_columns(fitted, recipe.has_slopes)
        return ModelTree(
            target=target,
            terms=tuple(terms.take(needed)),
            tree=tree,
            errors=fitted.errors,
            deviation=fitted.deviation,
            is_pruned=recipe.prunes,
            is_smoothed=recipe.smooths,
            has_slopes=recipe.has_slopes,
            decimals=self.decimals,
        )


def _on_needed_columns(fitted: Fitted, has_slopes: bool) -> tuple[Tree, np.ndarray]:
    """Return the tree with only the columns that it tests or has slopes for, and their indices."""
    tree = fitted.tree
    needed = np.flatnonzero(np.bincount(np.r_[tree.columns, fitted.used]))
    value = np.zeros((len(tree), 1 + len(needed) * has_slopes))
    value[:, np.r_[0, 1 + needed.searchsorted(fitted.used)]] = tree.value
    feature = np.where(tree.is_leaf, -1, needed.searchsorted(tree.feature))
    return tree.changed(feature=feature, value=value), needed


@register
class M5P(M5Base):
    """An M5 model tree, which has a linear regression in each leaf."""

    weka_name = "weka.classifiers.trees.M5P"
    ignored_flags = {"-L": 0}

    def fit(self, data: Dataset) -> ModelTree:
        """Return the model tree of the rows of `data` that have weight."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        return self.model_tree(data.target.name, *prepared(data))
