"""Arithmetic on columns, as plain records that a fixed table of numpy functions works out."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.common.records import Record
from arfflin.common.text import format_shortest
from arfflin.data.dataset import Dataset

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
}
EXTREMES: dict[str, Callable[..., Any]] = {
    "pmin": lambda *operands: reduce(np.minimum, operands),
    "pmax": lambda *operands: reduce(np.maximum, operands),
}
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}


def _all(*operands: Floats) -> Floats:
    """Return R's `&`, which is false if any operand is, and else missing if any is."""
    is_false = reduce(np.logical_or, (operand == 0 for operand in operands))
    return np.where(is_false, 0.0, reduce(np.minimum, (1 - _not(each) for each in operands)))


def _not(operand: Floats) -> Floats:
    return np.where(np.isnan(operand), np.nan, operand == 0)


# These may know their result although an operand is missing.
_LOGIC: dict[str, Callable[..., Any]] = {
    "!": _not,
    "&": _all,
    "|": lambda *operands: _not(_all(*map(_not, operands))),
    "%in%": lambda values, *items: reduce(np.logical_or, (values == item for item in items)),
}
_OPERATIONS = FUNCTIONS | EXTREMES | _COMPARISONS | _ARITHMETIC | _LOGIC

# Each takes the result and any constant operand, and returns the operand that holds the column.
_INVERSES: dict[tuple[str, int], Callable[..., Any]] = {
    ("log", 0): np.exp,
    ("log1p", 0): np.expm1,
    ("log2", 0): np.exp2,
    ("log10", 0): lambda z: np.power(10.0, z),
    ("sqrt", 0): lambda z: np.square(np.maximum(z, 0)),
    ("+", 0): np.subtract,
    ("+", 1): np.subtract,
    ("-", 0): np.add,
    ("-", 1): lambda z, c: c - z,
    ("*", 0): np.divide,
    ("*", 1): np.divide,
    ("/", 0): np.multiply,
    ("/", 1): lambda z, c: c / z,
    ("^", 0): lambda z, c: np.power(np.maximum(z, 0), 1 / c),
}


class Expression(Record, stored_as="FormulaExpression"):
    """A column, a number, or an operation on other expressions.

    Attributes:
        operator: "column", "number", "scale", or the name or sign of an operation.
        text: The expression as it is printed.
        operands: What the operation works on.
        value: The number, or the index of the column.
    """

    operator: str
    text: str
    operands: tuple["Expression", ...] = ()
    value: float = 0

    @classmethod
    def number(cls, value: float) -> "Expression":
        """Return the expression of a constant."""
        return cls(operator="number", text=f"{value:g}", value=value)

    @classmethod
    def of(cls, operator: str, text: str, *operands: "Expression") -> "Expression":
        """Return an operation, or its result if all the `operands` are numbers."""
        if operator in _OPERATIONS and all(part.operator == "number" for part in operands):
            with np.errstate(all="ignore"):
                return cls.number(float(_OPERATIONS[operator](*(p.value for p in operands))))
        return cls(operator=operator, text=text, operands=operands)

    @property
    def is_column(self) -> bool:
        """Whether it is a column as it stands."""
        return self.operator == "column"

    @property
    def is_condition(self) -> bool:
        """Whether its values of 1 and 0 stand for true and false."""
        return self.operator in _COMPARISONS or self.operator in _LOGIC

    def as_labels(self, values: Floats) -> list[str]:
        """Return the label that each of its `values` has in a factor."""
        return list(map(format_shortest, values.tolist()))

    @property
    def indices(self) -> list[int]:
        """The index of each column in it, as often as the column occurs."""
        own = [int(self.value)] if self.is_column else []
        return own + [index for operand in self.operands for index in operand.indices]

    @property
    def learns_values(self) -> bool:
        """Whether it depends on the values in the training rows, as `scale` does."""
        return self.operator == "scale" or any(part.learns_values for part in self.operands)

    def fitted(self, data: Dataset) -> "Expression":
        """Return it with each `scale` as arithmetic, by the mean and the deviation in `data`."""
        if not self.operands:
            return self
        operands = tuple(operand.fitted(data) for operand in self.operands)
        if self.operator != "scale":
            return self.changed(operands=operands)
        known = non_missing(operands[0].values(data))
        mean = float(known.mean()) if len(known) else 0.0
        deviation = float(known.std(ddof=1)) if len(known) and np.ptp(known) else 1.0
        centred = Expression.of("-", self.text, operands[0], Expression.number(mean))
        return Expression.of("/", self.text, centred, Expression.number(deviation))

    def values(self, data: Dataset, strict: bool = True) -> Floats:
        """Return its value in each row, of shape (rows,). It is missing where a column is.

        Where an operation is undefined, that is an error if `strict`, and else a missing value.
        """
        if self.is_column:
            return data.column(int(self.value))
        if self.operator == "number":
            return np.broadcast_to(float(self.value), len(data))
        operands = [operand.values(data, strict) for operand in self.operands]
        with np.errstate(all="ignore"):
            result = _OPERATIONS[self.operator](*operands).astype(float, copy=False)
        hides_missing = self.operator in _COMPARISONS or self.operator == "^"
        if self.operator in _LOGIC or (not hides_missing and np.isfinite(result).all()):
            return result
        missing = np.logical_or.reduce([np.isnan(operand) for operand in operands])
        undefined = ~(np.isfinite(result) | missing)
        if strict and undefined.any():
            raise self._undefined_error(data, operands, np.flatnonzero(undefined))
        return np.where(missing | undefined, np.nan, result)

    def _undefined_error(self, data: Dataset, operands: list[Floats], rows: Any) -> DataError:
        is_divisor = self.operator == "/" and self.operands[1].operator != "number"
        position = 1 if is_divisor or self.operands[0].operator == "number" else 0
        culprit, values = self.operands[position], operands[position][rows]
        more = f" (and in {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        cause = (
            f"{self.text} has no finite value in data row {row_number(data, rows[0])}{more}, "
            f"where {culprit.text} is {values[0]:g}"
        )
        remedies = ["leave such rows out with --where"]
        if self.operator in ("log", "log2", "log10") and values.min() == 0:
            remedies.insert(0, f"use log1p({culprit.text}), which allows 0")
        elif self.operator.startswith(("log", "sqrt")):
            shift = np.floor(-values.min()) + 1
            remedies.insert(0, f"shift it, as in {self.operator}({culprit.text} + {shift:.15g})")
        name = data.names[(culprit.indices or self.indices)[0]]
        return DataError(f"{cause}; {', or '.join(remedies)}", data.source, attribute=name)

    @property
    def _column_position(self) -> int:
        return next(position for position, part in enumerate(self.operands) if part.indices)

    @property
    def is_invertible(self) -> bool:
        """Whether `inverse` can undo it, provided that it has one column in it, once."""
        if self.is_column:
            return True
        position = self._column_position
        is_known = self.operator == "scale" or (self.operator, position) in _INVERSES
        return is_known and self.operands[position].is_invertible

    def inverse(self, values: Floats) -> Floats:
        """Return the values of its one column at which it has `values`, of shape (rows,)."""
        if self.is_column:
            return values
        position = self._column_position
        constants = [np.float64(part.value) for part in self.operands if not part.indices]
        with np.errstate(all="ignore"):
            inner = _INVERSES[self.operator, position](values, *constants)
        return self.operands[position].inverse(inner)


def non_missing(values: Floats) -> Floats:
    """Return `values` without the missing ones."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def row_number(data: Dataset, index: int) -> int:
    """Return the number, from 1, that the row at `index` has among all the rows that were read."""
    return int(index if data.origin.rows is None else data.origin.rows[index]) + 1
