"""Duan's smearing estimate (1983), by which a model of a logarithm predicts the mean."""

from functools import partial

import numpy as np

from arfflin.common.errors import UsageError
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.formula.design import FittedFormula, counted_rows
from arfflin.formula.expressions import Expression

_LOG_OF_BASE = {"log": 1.0, "log1p": 1.0, "log2": np.log(2), "log10": np.log(10)}


def require_logarithm(response: Expression | None) -> None:
    """Refuse smearing unless `response`, a formula's left side, is a logarithm of the class."""
    if not (response and response.operator in _LOG_OF_BASE and _is_linear(response.operands[0])):
        raise UsageError(
            "--smearing needs a logarithm on the left side of the same learner's formula, as in "
            '--formula "log(price) ~ area"'
        )


def _is_linear(expression: Expression) -> bool:
    """Tell whether it only shifts and scales its one column, so that it keeps a mean a mean."""
    if expression.operator == "/" and expression.operands[1].indices:
        return False
    is_plain = expression.operator in ("column", "number", "scale", "+", "-", "*", "/")
    return is_plain and all(map(_is_linear, expression.operands))


def smeared(formula: FittedFormula, model: Model, rows: Rows) -> FittedFormula:
    """Return `formula` for means, by the residuals of `model` on `rows`, which are its columns."""
    unit = _LOG_OF_BASE[formula.response.operator]
    blocks = rows.map_blocks(partial(_sums, model, unit), what="scoring")
    total, weight = np.sum(list(blocks), axis=0)
    return formula.changed(smear=float(np.log(total / weight) / unit))


def _sums(model: Model, unit: float, block: Dataset) -> tuple[float, float]:
    """Return the weighted sum of the exponentials of the residuals, and that of the weights."""
    block = block.take(counted_rows(block))
    return block.weights @ np.exp(unit * (block.y - model.predict(block))), block.weights.sum()
