"""The plain arrays of a built-in family's fitted scikit-learn estimator.

Only attributes are read and no method is called, so one conversion serves both an estimator that
has just been fitted and the data of one in a version 1 file.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats

Fields = dict[str, Any]
MakeRecord = Callable[[str, Fields], Any]
"""Makes a record, or its JSON, from the name of its class and its fields."""


def plain_fields(family: str, estimator: Any, record: MakeRecord) -> Fields:
    """Return the fields of a `FamilyModel` that come from the estimator, if there is one."""
    if estimator is None:
        return {}
    fields: Fields = {}
    if hasattr(estimator, "regressor_"):
        fields["target_mean"] = float(estimator.transformer_.mean_[0])
        fields["target_scale"] = float(estimator.transformer_.scale_[0])
        estimator = estimator.regressor_
    (_, scaler), (_, last) = estimator.steps
    return fields | {
        "input_mean": scaler.mean_,
        "input_scale": scaler.scale_,
        "predictor": FAMILIES[family](last, record),
    }


def _trees(estimators: Any, record: MakeRecord, rate: float = 1.0) -> Any:
    """Return one `Trees` record of all the estimators' nodes, with values scaled by `rate`."""
    trees = [estimator.tree_ for estimator in estimators]

    def joined(name: str) -> Any:
        return np.concatenate([getattr(tree, name) for tree in trees])

    sizes = [len(tree.feature) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([joined("children_left"), joined("children_right")])
    is_leaf = children[:, 0] == -1
    fields = {
        "roots": roots,
        "feature": np.where(is_leaf, -1, joined("feature")),
        "threshold": np.where(is_leaf, 0.0, joined("threshold")),
        "children": np.where(is_leaf[:, None], -1, children + roots.repeat(sizes)[:, None]),
        "value": rate * joined("value")[:, 0],
    }
    return record("Trees", fields)


def _forest(estimator: Any, record: MakeRecord) -> Any:
    """Return the `Forest` record of a random forest or of a single decision tree."""
    trees = _trees(getattr(estimator, "estimators_", [estimator]), record)
    return record("Forest", {"trees": trees})


def _boosted_trees(estimator: Any, record: MakeRecord) -> Any:
    """Return the `BoostedTrees` record of a gradient boosting estimator."""
    rounds = [tree for row in estimator.estimators_ for tree in row]
    trees = _trees(rounds, record, estimator.learning_rate)
    return record("BoostedTrees", {"trees": trees, "initial": _initial_scores(estimator.init_)})


def _initial_scores(initial: Any) -> Floats:
    """Return the mean, the log odds of two classes, or the centred log priors of more."""
    if not hasattr(initial, "class_prior_"):
        return np.ravel(initial.constant_)
    # A stored estimator names the version that fitted it, and 1.7 clipped priors sooner.
    version = getattr(initial, "_sklearn_version", None) or sys.modules["sklearn"].__version__
    tiny = float(np.finfo(np.float32 if version.startswith("1.7.") else np.float64).eps)
    priors = np.clip(initial.class_prior_, tiny, 1 - tiny)
    if len(priors) == 2:
        return np.asarray(np.log(priors[1:] / (1 - priors[1:])))
    return np.asarray(np.log(priors) - np.log(priors).mean())


def _perceptron(estimator: Any, record: MakeRecord) -> Any:
    """Return the `Perceptron` record of a multi-layer perceptron."""
    fields = {"weights": tuple(estimator.coefs_), "biases": tuple(estimator.intercepts_)}
    return record("Perceptron", fields)


def _support_vectors(estimator: Any, record: MakeRecord) -> Any:
    """Return the `SupportVectors` record of a support vector classifier or regressor."""
    classes = len(getattr(estimator, "classes_", ()))
    sign = -1 if classes == 2 else 1  # scikit-learn reverses libsvm's signs for two classes.
    fields = {
        "kernel": estimator.kernel,
        "gamma": float(estimator._gamma),
        "vectors": estimator.support_vectors_,
        "counts": estimator._n_support[:classes],
        "coefficients": sign * estimator.dual_coef_,
        "intercepts": sign * estimator.intercept_,
    }
    return record("SupportVectors", fields)


FAMILIES: dict[str, Callable[[Any, MakeRecord], Any]] = {
    "CART": _forest,
    "RandomForest": _forest,
    "GradientBoosting": _boosted_trees,
    "MLP": _perceptron,
    "SVM": _support_vectors,
}
