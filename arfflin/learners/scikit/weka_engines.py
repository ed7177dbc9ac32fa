"""What Weka's learners on scikit-learn's engines share: scaling, nested flags and one note."""

import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Record, ScikitLearner, UsageError

OTHER_ENGINE = "{} runs on scikit-learn with Weka's settings, so its figures can differ from Weka's"


class EngineLearner(ScikitLearner):
    """A learner with Weka's name and flags, which fits with scikit-learn and stores arrays."""

    def uses(self, ability: str) -> bool:
        """All take weights, and a loaded model must be able to say so without scikit-learn."""
        return ability == "weights" or super().uses(ability)


class ColumnScale(Record):
    """The map (x - origin) * factor for each column. Both arrays have the shape (columns,)."""

    origin: Floats
    factor: Floats

    @classmethod
    def of(cls, X: Any, weights: Floats, method: str) -> "ColumnScale":
        """Return the scale of `X` (rows, columns), dense or sparse. A constant column becomes 0.

        `method` is "range" for 0 to 1, "centred range" for -1 to 1, "standard" or "none".
        """
        if method == "none":
            return cls(origin=np.zeros(X.shape[1]), factor=np.ones(X.shape[1]))
        low, high = (np.ravel(_dense(end)) for end in (X.min(axis=0), X.max(axis=0)))
        origin, unit = low, high - low
        if method == "centred range":
            origin, unit = low + unit / 2, unit / 2
        elif method == "standard":
            origin, total = weights @ X / weights.sum(), weights.sum()
            relative = (_dense(X) - origin) / np.where(unit > 0, unit, 1)
            unit = unit * np.sqrt(weights @ relative**2 / (total - 1 if total > 1 else total))
        factor = np.divide(1, unit, out=np.zeros_like(unit), where=unit > 0)
        return cls(origin=origin, factor=factor)

    def apply(self, X: Any) -> Any:
        """Return `X` (rows, columns) on this scale. Sparse rows stay sparse if zeros stay 0."""
        if not isinstance(X, np.ndarray) and not (self.origin * self.factor).any():
            return X.multiply(self.factor).tocsr()
        return (_dense(X) - self.origin) * self.factor

    def undo(self, values: Floats) -> Floats:
        """Return one column's `values` (rows,) in its own units."""
        return self.origin[0] + (values / self.factor[0] if self.factor[0] else 0 * values)


def _dense(X: Any) -> Floats:
    return X if isinstance(X, np.ndarray) else X.toarray()


def predictor_matrix(data: Dataset) -> Any:
    """Return the predictors, of shape (rows, predictors), as a sparse array if `data` is one."""
    return data.values[:, data.predictor_places].tocsr() if data.is_sparse else data.X


def nested_flags(text: str, known: Mapping[str, Mapping[str, Any]]) -> tuple[str, dict[str, Any]]:
    """Return the short name and the values by flag of a class of Weka's, such as a kernel.

    `known` has the default of each flag of each class. That of a switch is False.
    """
    try:
        full_name, *words = shlex.split(text)
    except ValueError:
        raise UsageError(f"cannot read {text!r}; give a class and its options") from None
    if (name := full_name.rpartition(".")[2]) not in known:
        raise UsageError(f"arfflin lacks {name} here; it has {', '.join(known)}")
    values, remaining = dict(known[name]), iter(words)
    for flag in remaining:
        if flag not in values:
            raise UsageError(f"{name} has no option {flag} here; it has {', '.join(values)}")
        try:
            values[flag] = isinstance(known[name][flag], bool) or float(next(remaining))
        except (StopIteration, ValueError):
            raise UsageError(f"{name}'s {flag} needs a number") from None
    return name, values
