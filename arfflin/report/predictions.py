"""Weka's lists of predictions: `-p` and `-classifications`."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import UsageError
from arfflin.common.flags import split_words, take_flags
from arfflin.common.options import Options, option, options_of
from arfflin.common.text import format_numbers
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts
from arfflin.evaluation.result import Result
from arfflin.formats.arff.tokens import quoted
from arfflin.formats.date_pattern import DatePattern
from arfflin.formats.exact import column_texts, exact_cells
from arfflin.formats.table.formulas import csv_cell, escape_formula

ROWS_AT_ONCE = 50_000
_INNER_FORMULA = re.compile(r"[,;]\s*[=@+-]")
"""A formula that a spreadsheet would find if it split the text at another separator."""


class Listing(Options):
    """The options that Weka's prediction outputs share."""

    attributes: str = option("-p", "The attributes to list with each prediction.", default="0")
    distribution: bool = option("-distribution", "List every class's probability.", default=False)
    decimals: int = option("-decimals", "Decimals to print.", default=3, minimum=0, maximum=340)
    file: str | None = option(
        "-file", "Also write the list to this file.", default=None, metavar="FILE"
    )
    suppress: bool = option("-suppress", "With -file, print nothing.", default=False)

    mistake_marks: ClassVar[tuple[str, str]]

    @staticmethod
    def parse(spec: str) -> "Listing | None":
        """Return the listing that a value of `-classifications` names, or None for Null."""
        name, *words = split_words(spec) or [""]
        kinds = {"plaintext": PlainText, "csv": Csv, "null": None}
        if (short := name.rpartition(".")[2].lower()) not in kinds:
            raise UsageError(f"-classifications {name!r} is not supported; use PlainText or CSV")
        if (kind := kinds[short]) is None:
            return None
        values, rest = take_flags(options_of(kind), words)
        if rest:
            raise UsageError(f"-classifications {name} has no option {rest[0]}")
        return kind.create(values)

    def pieces(self, result: Result, columns: Dataset | None) -> Iterator[str]:
        """Yield the list's text, a run of rows at a time, with `columns` beside the predictions."""
        evaluation, predictions = result.main, result.main.predictions
        names = [] if columns is None else list(columns.names)
        modelled = set(match_texts([a.name for a in result.model.schema.attributes], names))
        yield self.header(predictions.target, names) + "\n"
        order = np.concatenate(evaluation.positions or [np.arange(len(evaluation.data))])
        folds = predictions.folds[order]
        numbers = np.arange(len(order)) - np.searchsorted(folds, folds) + 1
        for start in range(0, len(order), ROWS_AT_ONCE):
            rows = order[start : start + ROWS_AT_ONCE]
            extra_columns = [] if columns is None else self._columns(columns.take(rows), modelled)
            row_numbers = numbers[start : start + ROWS_AT_ONCE].astype(str).tolist()
            yield "\n".join(self.lines(row_numbers, predictions.take(rows), extra_columns)) + "\n"

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the line of headings, for the class `target` and the extra columns `names`."""
        raise NotImplementedError

    def lines(
        self, row_numbers: list[str], rows: Predictions, extra_columns: list[list[str]]
    ) -> Iterator[str]:
        """Yield a line for each of `rows`, with its number and its cells of the extra columns."""
        raise NotImplementedError

    def text(self, text: str) -> str:
        """Return a name or a value as a cell, quoted where necessary."""
        return quoted(text)

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return a class label after its number. Weka's plain list quotes only the actual one."""
        return f"{number}:{label if is_predicted else quoted(label)}"

    def _columns(self, data: Dataset, modelled: Container[int | None]) -> list[list[str]]:
        """Return each column's cells, with the model's inputs at Weka's six decimals."""
        return [
            column_texts(data, index).fill_null("?").to_pylist()
            if attribute.kind is Kind.NUMERIC
            and (index not in modelled or exact_cells(data, index) is not None)
            else self._attribute_cells(data, index)
            for index, attribute in enumerate(data.attributes)
        ]

    def _attribute_cells(self, data: Dataset, index: int) -> list[str]:
        attribute, column = data.attributes[index], data.column(index)
        if attribute.kind is Kind.NUMERIC:
            return _numbers(column, 6)
        if attribute.kind is Kind.DATE:
            texts = DatePattern(attribute.date_format or "").format(np.nan_to_num(column))
            cells = np.where(np.isnan(column), np.array(None), texts)
        else:
            cells = data.cells(index)
        formatted = {cell: "?" if cell is None else self.text(str(cell)) for cell in set(cells)}
        return list(map(formatted.__getitem__, cells))

    def _numeric_columns(self, rows: Predictions, width: int) -> list[list[str]]:
        """Return three columns of cells: the actual values, predicted values and errors."""
        columns = (rows.actual, rows.predicted, rows.predicted - rows.actual)
        return [_numbers(column, self.decimals, width) for column in columns]

    def _nominal_columns(self, rows: Predictions, width: int, separator: str) -> list[list[str]]:
        """Return four columns of cells: actual, predicted, error mark and probabilities."""
        labels, predicted = rows.target.labels, predicted_classes(rows.predicted)
        actual = np.nan_to_num(rows.actual, nan=-1).astype(np.intp)
        wrong = (predicted != actual) & (predicted >= 0) & (actual >= 0)
        return [
            _numbered_labels(labels, actual, partial(self.label, is_predicted=False), "1:?", width),
            _numbered_labels(labels, predicted, partial(self.label, is_predicted=True), "?", width),
            np.where(wrong, *self.mistake_marks).tolist(),
            self._probabilities(rows.predicted, predicted, separator),
        ]

    def _probabilities(self, table: Floats, predicted: Integers, separator: str) -> list[str]:
        if self.distribution:
            columns = [
                np.strings.add(
                    np.where(predicted == index, "*", ""), _numbers(column, self.decimals)
                )
                for index, column in enumerate(table.T)
            ]
            texts = list(map(separator.join, zip(*columns, strict=True)))
        else:
            texts = _numbers(table.max(axis=1), self.decimals)
        return np.where(predicted < 0, "?", texts).tolist()


def _numbers(values: Floats, decimals: int, width: int = 0) -> list[str]:
    texts = format_numbers(values, decimals, width)
    return np.where(np.isnan(values), "?".rjust(width), texts).tolist()


def _numbered_labels(
    labels: Sequence[str],
    indices: Integers,
    format_label: Callable[[int, str], str],
    missing_text: str,
    width: int,
) -> list[str]:
    texts = [format_label(number, label) for number, label in enumerate(labels, 1)]
    return np.array([text.rjust(width) for text in [*texts, missing_text]], dtype=object)[
        indices
    ].tolist()


class PlainText(Listing):
    """Weka's list of predictions in aligned columns."""

    mistake_marks = ("  +  ", "     ")

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the aligned headings, with the extra columns' `names` in parentheses."""
        last = "     error"
        if target.is_nominal:
            last = "error distribution" if self.distribution else "error prediction"
        extra_columns = f" ({','.join(names)})" if names else ""
        return f"    inst#     actual  predicted {last}{extra_columns}"

    def lines(
        self, row_numbers: list[str], rows: Predictions, extra_columns: list[list[str]]
    ) -> Iterator[str]:
        """Yield an aligned line for each of `rows`, with its extra cells in parentheses."""
        width = 7 + self.decimals
        nominal = rows.target.is_nominal
        columns = (
            self._nominal_columns(rows, width, ",")
            if nominal
            else self._numeric_columns(rows, width)
        )
        pattern = "{:>9}" + " {}" * len(columns) + " "
        if extra_columns:
            pattern += "(" + ",".join(["{}"] * len(extra_columns)) + ")"
        return map(pattern.format, row_numbers, *columns, *extra_columns)


class Csv(Listing):
    """Weka's list of predictions with cells separated by commas or tabs."""

    use_tab: bool = option("-use-tab", "Separate cells by tabs.", default=False)

    mistake_marks = ("+", "")

    @property
    def separator(self) -> str:
        """The character between cells."""
        return "\t" if self.use_tab else ","

    def text(self, text: str) -> str:
        """Return `text` as one cell that a spreadsheet will not take for a formula."""
        return csv_cell(text) if self._would_split(text) else quoted(escape_formula(text))

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return a class label after its number, as one cell."""
        if self._would_split(label):
            return csv_cell(f"{number}:{label}")
        return f"{number}:{quoted(label)}"

    def _would_split(self, text: str) -> bool:
        """Tell whether Weka's single quotes, which no reader of CSV knows, fail to hold `text`."""
        written = quoted(text)
        return self.separator in written or bool(_INNER_FORMULA.search(written))

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the separated headings, followed by the extra columns' `names`."""
        cells = ["inst#", "actual", "predicted", "error"]
        if target.is_nominal and self.distribution:
            cells += ["distribution", *[""] * (len(target.labels) - 1)]
        elif target.is_nominal:
            cells.append("prediction")
        return self.separator.join([*cells, *map(self.text, names)])

    def lines(
        self, row_numbers: list[str], rows: Predictions, extra_columns: list[list[str]]
    ) -> Iterator[str]:
        """Yield a line of separated cells for each of `rows`."""
        nominal = rows.target.is_nominal
        columns = (
            self._nominal_columns(rows, 0, self.separator)
            if nominal
            else self._numeric_columns(rows, 0)
        )
        return map(self.separator.join, zip(row_numbers, *columns, *extra_columns, strict=True))
