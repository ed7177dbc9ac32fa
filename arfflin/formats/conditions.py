"""The conditions of `--where`, such as `year>=2020`, and the rows that meet them."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, UsageError, did_you_mean, quote, quote_list
from arfflin.data.attribute import Attribute, Kind, categories, find_column
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts, recode, to_number

MISSING = "?"
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "!=": operator.ne,
    "==": operator.eq,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_OPERATOR = re.compile("|".join(_OPERATORS))


def require_condition(text: str) -> None:
    """Raise a UsageError unless `text` has a column before an operator."""
    if not _OPERATOR.search(text, 1):
        raise UsageError(
            f"--where takes COLUMN=VALUE, or !=, <, <=, > or >=, not {quote(text)}; "
            "put it in quotes, since a shell takes < and > for itself"
        )


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


@dataclass(frozen=True)
class Condition:
    """A comparison of the column at `index` with a value. A missing cell meets only `=?`."""

    index: int
    operator: str
    value: str

    @classmethod
    def parse(cls, text: str, names: Sequence[str], file: str) -> "Condition":
        """Return the condition `text`. A name or a value may itself hold an operator."""
        errors = []
        for found in _OPERATOR.finditer(text, 1):
            try:
                index = find_column(names, _unquoted(text[: found.start()]), file)
            except DataError as error:
                errors.append(error)
            else:
                return cls(index, found[0], _unquoted(text[found.end() :]) or MISSING)
        raise DataError(f"--where: {errors[0].cause}", file)

    @property
    def _is_equality(self) -> bool:
        return self.operator in ("=", "==", "!=")

    def holds(self, data: Dataset) -> Mask:
        """Return which rows of `data` meet the condition, of shape (rows,)."""
        attribute, column = data.attributes[self.index], data.column(self.index)
        is_missing = np.isnan(column)
        if self.value == MISSING and self._is_equality:
            return is_missing ^ (self.operator == "!=")
        if is_missing.all():  # A block of such rows cannot tell its column's type.
            return ~is_missing
        if attribute.is_number:
            return ~is_missing & self._compare(column, self._numbers(attribute, data.source))
        return recode(column, self.allows(data).tolist()) == 1

    def allows(self, data: Dataset) -> Mask:
        """Return which labels or strings of the column meet the condition, of shape (texts,)."""
        attribute = data.attributes[self.index]
        if attribute.children:
            raise DataError("--where cannot compare tables", data.source, attribute=attribute.name)
        texts = categories(attribute, data.pools)
        if self.value == MISSING and self._is_equality:
            return np.full(len(texts), self.operator == "!=")
        if self._is_equality:
            named = [index for index in self._label_indices(texts).values() if index is not None]
            return np.isin(np.arange(len(texts)), named) ^ (self.operator == "!=")
        numbers = np.array(list(map(to_number, [*texts, self.value])), dtype=float)
        if np.isnan(numbers).any():
            cause = f"labels have no order, so --where cannot take {self.operator}; give = or !="
            raise DataError(cause, data.source, attribute=attribute.name)
        return self._compare(numbers[:-1], numbers[-1:])

    def require_known_labels(self, data: Dataset) -> None:
        """Refuse a value that is none of the column's labels, since it is likely a misspelling."""
        attribute = data.attributes[self.index]
        if not attribute.is_nominal or not self._is_equality or self.value == MISSING:
            return
        for value, index in self._label_indices(attribute.labels).items():
            if index is None:
                known = f"it has {quote_list(attribute.labels)}"
                cause = f"--where: there is no label {quote(value)}"
                cause += did_you_mean(value, attribute.labels, known)
                raise DataError(cause, data.source, attribute=attribute.name)

    def _label_indices(self, texts: Sequence[str]) -> dict[str, int | None]:
        """Return the index in `texts` of the value, or else of each in its list of values."""
        values = [self.value]
        if match_texts(values, texts) == [None]:
            values = list(map(_unquoted, self.value.split(",")))
        return dict(zip(values, match_texts(values, texts), strict=True))

    def _compare(self, column: Floats, values: Floats) -> Mask:
        if self._is_equality:
            return np.isin(column, values) ^ (self.operator == "!=")
        return _OPERATORS[self.operator](column, values[0])

    def _numbers(self, attribute: Attribute, file: str) -> Floats:
        is_date = attribute.kind is Kind.DATE
        texts = list(map(_unquoted, self.value.split(","))) if self._is_equality else [self.value]
        values = np.array([_date(t, attribute) if is_date else _number(t) for t in texts])
        if np.isnan(values).any():
            form = "a date such as 2024-05-31" if is_date else "a number such as 1234.5"
            cause = f"--where must compare it with {form}, not {quote(self.value)}"
            raise DataError(cause, file, attribute=attribute.name)
        return values


def _number(text: str) -> float:
    value = to_number(f"{text[:-1]}e-2" if text.endswith("%") else text)
    return np.nan if value is None else value


def _date(text: str, attribute: Attribute) -> float:
    """Return the milliseconds of an ISO date, or of one in the column's own pattern, or NaN."""
    from arfflin.formats.date_pattern import DatePattern

    if re.fullmatch(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?)?)?", text):
        with suppress(ValueError):
            return float(np.datetime64(text, "ms").astype(np.int64))
    return float(DatePattern(attribute.date_format or "").parse([text])[0])
