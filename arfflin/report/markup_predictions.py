"""Weka's lists of predictions in HTML and XML, and the choice of a list by `-classifications`."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError
from arfflin.common.flags import split_words, take_flags
from arfflin.common.options import options_of
from arfflin.common.text import escape_controls
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.evaluation.result import Result
from arfflin.report import characters
from arfflin.report.characters import Cells
from arfflin.report.predictions import Csv, Listing, PlainText

_RIGHT = '<td align="right">'


def _escaped(text: str) -> str:
    return escape(escape_controls(text))


class Html(Listing):
    """Weka's list of predictions as a page with a table."""

    mistake_marks = ("+", "&nbsp;")

    def pieces(self, result: Result, columns: Dataset | None) -> Iterator[str]:
        """Yield the page's text."""
        title = f"Predictions for dataset {_escaped(result.data.relation)}"
        yield f"<html>\n<head>\n<title>{title}</title>\n</head>\n<body>\n"
        yield f'<div align="center">\n<h3>{title}</h3>\n<table border="1">\n'
        yield from super().pieces(result, columns)
        yield "</table>\n</div>\n</body>\n</html>\n"

    def text(self, text: str) -> str:
        """Return `text` with no markup in it."""
        return _escaped(text)

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return a class label after its number."""
        return f"{number}:{_escaped(label)}"

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return the row of headings."""
        cells = [f"<td>{name}</td>" for name in ("inst#", "actual", "predicted", "error")]
        if target.is_nominal and self.distribution:
            cells.append(f'<td colspan="{len(target.labels)}">distribution</td>')
        elif target.is_nominal:
            cells.append("<td>prediction</td>")
        cells += [f"<td>{_escaped(name)}</td>" for name in names]
        return f"<tr>\n{''.join(cells)}</tr>"

    def line(
        self, row_numbers: Floats, rows: Predictions, extra_columns: list[Cells | str]
    ) -> list[Cells | str]:
        """Return the parts of the table's rows."""
        if rows.target.is_nominal:
            columns, starts = self._nominal_columns(rows, 0, f"</td>{_RIGHT}"), ["<td>"] * 3
        else:
            columns, starts = self._numeric_columns(rows, 0), [_RIGHT] * 2
        cells = zip([*starts, _RIGHT], columns, strict=True)
        parts = [part for start, column in cells for part in (start, column, "</td>")]
        first: list[Cells | str] = ["<tr><td>", characters.numbers(row_numbers, 0), "</td>"]
        return [*first, *parts, *extra_columns, "</tr>"]

    def framed(self, attribute: Attribute, number: int, cells: Cells) -> Sequence[Cells | str]:
        """Return an extra column as cells of the table."""
        return _RIGHT if attribute.is_number else "<td>", cells, "</td>"


class Xml(Listing):
    """Weka's list of predictions as XML."""

    mistake_marks = ("yes", "no")

    def pieces(self, result: Result, columns: Dataset | None) -> Iterator[str]:
        """Yield the document's text."""
        yield '<?xml version="1.0" encoding="utf-8"?>\n\n'
        yield f'<predictions version="3.9.7" name="{_escaped(result.data.relation)}">'
        yield from super().pieces(result, columns)
        yield "</predictions>\n"

    def text(self, text: str) -> str:
        """Return `text` with no markup in it."""
        return _escaped(text)

    def label(self, number: int, label: str, is_predicted: bool) -> str:
        """Return the end of a label's opening tag, and the label."""
        return f'{number}">{_escaped(label)}'

    def header(self, target: Attribute, names: list[str]) -> str:
        """Return nothing, since each element names itself."""
        return ""

    def line(
        self, row_numbers: Floats, rows: Predictions, extra_columns: list[Cells | str]
    ) -> list[Cells | str]:
        """Return the parts of an element for each row."""
        parts: list[Cells | str] = ['  <prediction index="', characters.numbers(row_numbers, 0)]
        parts.append('">\n')
        if rows.target.is_nominal:
            parts += self._nominal_elements(rows)
        else:
            tags = "actual_value", "predicted_value", "error"
            for tag, cells in zip(tags, self._numeric_columns(rows, 0), strict=True):
                parts += [f"    <{tag}>", cells, f"</{tag}>\n"]
        if extra_columns:
            parts += ["    <attributes>\n", *extra_columns, "    </attributes>\n"]
        return [*parts, "  </prediction>"]

    def _nominal_elements(self, rows: Predictions) -> list[Cells | str]:
        labels = [self.label(n, label, False) for n, label in enumerate(rows.target.labels, 1)]
        predicted = predicted_classes(rows.predicted)
        actual = np.nan_to_num(rows.actual, nan=-1).astype(np.intp)
        parts: list[Cells | str] = []
        for tag, indices in ("actual_label", actual), ("predicted_label", predicted):
            cells = characters.choices([*labels, '1">?'], indices)
            parts += [f'    <{tag} index="', cells, f"</{tag}>\n"]
        *_, marks, probability = self._nominal_columns(rows, 0, "")
        parts += ["    <error>", marks, "</error>\n"]
        if not self.distribution:
            return [*parts, "    <prediction>", probability, "</prediction>\n"]
        parts.append("    <distribution>\n")
        for index, column in enumerate(rows.predicted.T):
            mark = characters.choices([">", ' predicted="yes">'], (predicted == index) * 1)
            parts += [f'      <class_label index="{index + 1}"', mark]
            parts += [characters.numbers(column, self.decimals), "</class_label>\n"]
        return [*parts, "    </distribution>\n"]

    def framed(self, attribute: Attribute, number: int, cells: Cells) -> Sequence[Cells | str]:
        """Return an extra column as elements."""
        facts = f'index="{number}" name="{_escaped(attribute.name)}" type="{attribute.kind}"'
        return f"      <attribute {facts}>", cells, "</attribute>\n"


_KINDS = {"plaintext": PlainText, "csv": Csv, "html": Html, "xml": Xml, "null": None}


def parse_listing(spec: str) -> Listing | None:
    """Return the listing that a value of `-classifications` names, or None for Null."""
    name, *words = split_words(spec) or [""]
    if (short := name.rpartition(".")[2].lower()) not in _KINDS:
        remedy = "use PlainText, CSV, HTML or XML"
        raise UsageError(f"-classifications {name!r} is not supported; {remedy}")
    if (kind := _KINDS[short]) is None:
        return None
    values, rest = take_flags(options_of(kind), words)
    if rest:
        raise UsageError(f"-classifications {name} has no option {rest[0]}")
    return kind.create(values)
