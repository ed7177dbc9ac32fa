"""CSV as Weka's converters read and write it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from arfflin.common.errors import DataError, UsageError, capture_notes, note, quote
from arfflin.data.attribute import Attribute, Kind, categories, find_columns
from arfflin.data.dataset import Dataset
from arfflin.data.schema import recode
from arfflin.formats.arff.tokens import quoted
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.formats.table.formulas import csv_cell, escape_formula

_INNER_FORMULA = re.compile(r"[,;]\s*[=@+-]")
"""A formula that a spreadsheet would find if it split the text at another separator."""


def would_split(text: str, separator: str) -> bool:
    """Tell whether Weka's single quotes, which no reader of CSV knows, fail to hold `text`."""
    written = quoted(text)
    return separator in written or bool(_INNER_FORMULA.search(written))


def weka_cell(text: str, separator: str) -> str:
    """Return `text` as one cell in Weka's quotes, which a spreadsheet takes for no formula."""
    if not would_split(text, separator):
        return quoted(escape_formula(text))
    cell = csv_cell(text)
    return cell if cell.startswith('"') else f'"{cell}"'


def weka_csv_pieces(
    data: Dataset, separator: str, missing: str, with_header: bool, as_weka: bool
) -> Iterator[bytes]:
    """Yield the bytes of `data` as CSV. With `as_weka`, all texts are quoted as in ARFF."""
    from arfflin.formats import cell_text
    from arfflin.formats.lines import dense_lines, line_pieces

    cell = quoted if as_weka else partial(weka_cell, separator=separator)

    def name_cell(name: str) -> str:
        return name if as_weka else cell(name) if separator in name else csv_cell(name)

    def speller(attribute: Attribute) -> cell_text.Speller:
        if attribute.children:
            raise DataError("CSV cannot hold its tables", data.source, attribute=attribute.name)
        if attribute.kind is Kind.DATE:
            return cell_text.dates(attribute.date_format or "", cell)
        if attribute.is_number:
            return cell_text.numbers
        return cell_text.choices(list(map(cell, categories(attribute, data.pools))))

    spellers = list(map(speller, data.attributes))
    if with_header:
        yield (separator.join(map(name_cell, data.names)) + "\n").encode()
    yield from line_pieces(data, lambda block: dense_lines(block, spellers, separator, missing))


def read_weka_csv(path: str, options: ReadOptions, label_lists: Sequence[str]) -> Dataset:
    """Read a table with the types, names and order of labels that Weka's CSVLoader gives it.

    Each of `label_lists` declares the labels of some columns, as in "2,4-6:red,green".
    """
    declared = [spec.partition(":")[::2] for spec in label_lists]
    if not all(columns and labels for columns, labels in declared):
        raise UsageError('-L takes columns and their labels, as in "2,4-6:red,green,blue"')
    options = options.with_options(nominal=(*options.nominal, *(c for c, _ in declared)))
    data = _with_only_asked_kinds(path, options)
    lists = {
        index: [label.strip() for label in labels.split(",")]
        for columns, labels in declared
        for index in find_columns(data.names, columns, data.source)
    }
    nominal = [index for index, attribute in enumerate(data.attributes) if attribute.is_nominal]
    data = data.with_columns({i: [_relabelled(data, i, lists.get(i))] for i in nominal})
    if options.header:
        return data
    renamed = [replace(a, name=f"att{number}") for number, a in enumerate(data.attributes, 1)]
    names = {old: new.name for old, new in zip(data.names, renamed, strict=True)}
    exact = {names[name]: cells for name, cells in data.origin.exact.items()}
    return replace(
        data,
        attributes=tuple(renamed),
        pools={names[name]: pool for name, pool in data.pools.items()},
        origin=replace(data.origin, exact=exact),
    )


def _with_only_asked_kinds(path: str, options: ReadOptions) -> Dataset:
    """Read a table in which dates and free text are labels, unless `options` name them."""
    with capture_notes() as notes:
        data = read(path, options)
    lists = (*options.date, *options.string)
    asked = {index for text in lists for index in find_columns(data.names, text, data.source)}
    found = [
        a.name
        for index, a in enumerate(data.attributes)
        if a.kind in (Kind.DATE, Kind.STRING) and index not in asked
    ]
    if found and Path(path).is_file():  # A pipe cannot be read again.
        return read(path, options.with_options(nominal=(*options.nominal, *found)))
    for message in notes:
        note(message)
    return data


def _relabelled(
    data: Dataset, index: int, labels: list[str] | None
) -> tuple[Attribute, np.ndarray]:
    """Return a nominal column with these `labels`, or else with its own in order of appearance."""
    attribute, column = data.attributes[index], data.column(index)
    codes, firsts = np.unique(column[~np.isnan(column)], return_index=True)
    seen = [attribute.labels[int(code)] for code in codes[np.argsort(firsts)]]
    places = {label: place for place, label in enumerate(dict.fromkeys(labels or seen))}
    if absent := [label for label in seen if label not in places]:
        cause = f"it has the label {quote(absent[0])}; add that to -L"
        raise DataError(cause, data.source, attribute=attribute.name)
    column = recode(column, [places.get(label) for label in attribute.labels])
    return replace(attribute, labels=tuple(places)), column
