"""Weka's lists of predictions: `-p` and `-classifications`."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import ClassVar

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.options import Options, option
from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress
from arfflin.common.runs import Runs
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts
from arfflin.evaluation.result import Result
from arfflin.formats.arff.tokens import quoted
from arfflin.formats.date_pattern import DatePattern
from arfflin.formats.exact import column_texts, exact_cells
from arfflin.formats.table.formulas import csv_cell
from arfflin.formats.weka_csv import weka_cell, would_split
from arfflin.report import characters
from arfflin.report.characters import Cells, Characters

ROWS_AT_ONCE = 30_000


class Listing(Options):
    """The options that Weka's prediction outputs share."""

    attributes: str = option("-p", "The attributes to list with each prediction.", default="0")
    distribution: bool = option("-distribution", "List every class's probability.", default=False)
    decimals: int = option(
        "-decimals", "The number of decimal places to print.", default=3, minimum=0, maximum=340
    )
    file: str | None = option(
        "-file", "Also write the list to this file.", default=None, metavar="FILE"
    )
    suppress: bool = option("-suppress", "With -file, do not also print the list.", default=False)

    mistake_marks: ClassVar[tuple[str, str]]

    def pieces(self, result: Result, columns: Dataset | None) -> Iterator[str]:
        """Yield the list's text, a run of rows at a time, with `columns` beside the predictions."""
        evaluation, predictions = result.main, result.main.predictions
        names = [] if columns is None else list(columns.names)
        places = match_texts([a.name for a in result.model.schema.attributes], names)
        modelled = {index: number for number, index in enumerate(places, 1)}
        yield self.header(predictions.target, names) + "\n"
        order = Runs.of(evaluation.positions or [np.arange(len(evaluation.data))]).joined
        folds = predictions.folds[order]
        numbers = np.arange(len(order)) - np.searchsorted(folds, folds) + 1

        def piece(start: int) -> str:
            rows = order[start : start + ROWS_AT_ONCE]
            extra_columns = [] if columns is None else self._columns(columns.take(rows), modelled)
            row_numbers = numbers[start : start + ROWS_AT_ONCE].astype(float)
            line = self.line(row_numbers, predictions.take(rows), extra_columns)
            return characters.joined([*line, "\n"], len(rows))

        starts = range(0, len(order), ROWS_AT_ONCE)
        pieces = thread_map(piece, starts)
        # A bar would get among the lines on a terminal, and those show progress themselves.
        is_seen = sys.stdout.isatty() and not (self.file and self.suppress)
        yield from (
            pieces if is_seen or len(starts) < 2 else progress(pieces, "listing", len(starts))
        )

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the line of headings, for the class `target` and the extra columns `names`."""
        raise NotImplementedError

    def line(
        self, row_numbers: Floats, rows: Predictions, extra_columns: list[Cells | str]
    ) -> list[Cells | str]:
        """Return the parts of the lines of `rows`: columns of cells, and the texts between."""
        raise NotImplementedError

    def text(self, text: str) -> str:
        """Return a name or a value as a cell, quoted where necessary."""
        return quoted(text)

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return a class label after its number. Weka's plain list quotes only the actual one."""
        return f"{number}:{label if is_predicted else quoted(label)}"

    def framed(self, attribute: Attribute, number: int, cells: Cells) -> Sequence[Cells | str]:
        """Return an extra column with any text around it. `number` is its place in the model."""
        return [cells]

    def _columns(self, data: Dataset, modelled: Mapping[int | None, int]) -> list[Cells | str]:
        """Return each column's cells, with the model's inputs at Weka's six decimals.

        `modelled` gives the number of each of those among the model's attributes.
        """
        columns = [
            column_texts(data, index).fill_null("?").to_pylist()
            if attribute.kind is Kind.NUMERIC
            and (index not in modelled or exact_cells(data, index) is not None)
            else self._attribute_cells(data, index)
            for index, attribute in enumerate(data.attributes)
        ]
        numbers = [modelled.get(index, 0) for index in range(len(columns))]
        return list(chain.from_iterable(map(self.framed, data.attributes, numbers, columns)))

    def _attribute_cells(self, data: Dataset, index: int) -> Cells:
        attribute, column = data.attributes[index], data.column(index)
        if attribute.kind is Kind.NUMERIC:
            return characters.numbers(column, 6)
        if attribute.kind is Kind.DATE:
            texts = DatePattern(attribute.date_format or "").format(np.nan_to_num(column))
            cells = np.where(np.isnan(column), np.array(None), texts)
        else:
            cells = data.cells(index)
        formatted = {cell: "?" if cell is None else self.text(str(cell)) for cell in set(cells)}
        return list(map(formatted.__getitem__, cells))

    def _numeric_columns(self, rows: Predictions, width: int) -> list[Cells]:
        """Return three columns of cells: the actual values, predicted values and errors."""
        columns = (rows.actual, rows.predicted, rows.predicted - rows.actual)
        return [characters.numbers(column, self.decimals, width) for column in columns]

    def _nominal_columns(self, rows: Predictions, width: int, separator: str) -> list[Cells]:
        """Return four columns of cells: actual, predicted, error mark and probabilities."""
        labels, predicted = rows.target.labels, predicted_classes(rows.predicted)
        actual = np.nan_to_num(rows.actual, nan=-1).astype(np.intp)
        wrong = (predicted != actual) & (predicted >= 0) & (actual >= 0)
        return [
            _numbered_labels(labels, actual, partial(self.label, is_predicted=False), "1:?", width),
            _numbered_labels(labels, predicted, partial(self.label, is_predicted=True), "?", width),
            characters.choices(self.mistake_marks, (~wrong).astype(np.intp)),
            self._probabilities(rows.predicted, predicted, separator),
        ]

    def _probabilities(self, table: Floats, predicted: Integers, separator: str) -> Characters:
        if self.distribution:
            stars, parts = characters.table(["", "*"]), list[Characters | str]()
            for index, column in enumerate(table.T):
                star = stars.take(predicted == index, axis=1)
                parts += [separator, star, characters.numbers(column, self.decimals)]
            cells = characters.stacked(parts[1:], len(table))
        else:
            cells = characters.numbers(table.max(axis=1), self.decimals)
        return characters.replaced(cells, predicted < 0, characters.table(["?"]))


def _separated(columns: Sequence[Cells | str], separator: str) -> list[Cells | str]:
    return [part for column in columns for part in (separator, column)][1:]


def _numbered_labels(
    labels: Sequence[str],
    indices: Integers,
    format_label: Callable[[int, str], str],
    missing_text: str,
    width: int,
) -> Cells:
    texts = [format_label(number, label) for number, label in enumerate(labels, 1)]
    return characters.choices([text.rjust(width) for text in [*texts, missing_text]], indices)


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

    def line(
        self, row_numbers: Floats, rows: Predictions, extra_columns: list[Cells | str]
    ) -> list[Cells | str]:
        """Return the parts of aligned lines, with the extra cells in parentheses."""
        width = 7 + self.decimals
        nominal = rows.target.is_nominal
        columns = (
            self._nominal_columns(rows, width, ",")
            if nominal
            else self._numeric_columns(rows, width)
        )
        parts = [*_separated([characters.numbers(row_numbers, 0, 9), *columns], " "), " "]
        return [*parts, "(", *_separated(extra_columns, ","), ")"] if extra_columns else parts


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
        return weka_cell(text, self.separator)

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return a class label after its number, as one cell."""
        if would_split(label, self.separator):
            return csv_cell(f"{number}:{label}")
        return f"{number}:{quoted(label)}"

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the separated headings, followed by the extra columns' `names`."""
        cells = ["inst#", "actual", "predicted", "error"]
        if target.is_nominal and self.distribution:
            cells += ["distribution", *[""] * (len(target.labels) - 1)]
        elif target.is_nominal:
            cells.append("prediction")
        return self.separator.join([*cells, *map(self.text, names)])

    def line(
        self, row_numbers: Floats, rows: Predictions, extra_columns: list[Cells | str]
    ) -> list[Cells | str]:
        """Return the parts of lines of separated cells."""
        nominal = rows.target.is_nominal
        columns = (
            self._nominal_columns(rows, 0, self.separator)
            if nominal
            else self._numeric_columns(rows, 0)
        )
        cells = [characters.numbers(row_numbers, 0), *columns, *extra_columns]
        return _separated(cells, self.separator)
