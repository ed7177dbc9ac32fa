"""One sheet of a workbook as a table, read by the same rules as a CSV file."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from arfflin.common.errors import DataError, did_you_mean, note, quote, quote_list
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import Source, require_modest_expansion
from arfflin.formats.table.body import parse_column
from arfflin.formats.table.cells import WHOLE, Grid, Parsed, Row, Texts
from arfflin.formats.table.heading import SAMPLE_ROWS
from arfflin.formats.table.reader import TableReader

MAX_SHEET_CELLS = 100_000_000
_TOO_FAR = "a sheet spans more cells than the limit; delete any stray cells far from the table"
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="(?:str|e)")[^>]*>'
    rb"<f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>"
)
_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(?:1|true)"|calcOnSave="(?:0|false)"')


def read_workbook(
    source: Source, options: ReadOptions, like: Sequence[Attribute] | None
) -> Dataset:
    """Return the sheet that `options` names, or else the largest table, as a Dataset."""
    data = b"".join(source.blocks())
    with _workbook_errors(source.name):
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        expanded = sum(entry.file_size for entry in archive.infolist()) if archive else 0
        require_modest_expansion(expanded, len(data), source.name)
        name, rows = _sheet(data, options.sheet, source.name)
        unsaved = _unsaved_formulas(archive, name) if archive else []
    grid, mark = Grid(rows, np.arange(1, len(rows) + 1)), options.decimal or "."
    head = grid.take(slice(SAMPLE_ROWS + (options.header_line or 0)))
    head = Grid([[_text(cell, mark) for cell in row] for row in head.rows], head.lines)
    reader = TableReader(source.name, source.stem, options, like)
    parse = partial(_parse_column, mark)
    types, block = reader.read(lambda: reader.last_block(reader.start(grid, ",", head, parse)))
    lines = set(block.lines.tolist()) if unsaved else ()
    for index, line in unsaved:
        if line in lines and index in types.by_index and types.by_index[index].values is not None:
            cause = "its formula has no saved value, as when a script wrote the workbook"
            remedy = "open it in a spreadsheet and save it, or leave the column out with --ignore"
            raise DataError(
                f"{cause}; {remedy}", source.name, line, types.by_index[index].attribute.name
            )
    return types.dataset([block])


@contextmanager
def _workbook_errors(file: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise DataError("the workbook has a password; save it without one", file) from None
    except (calamine.CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        if "limit" in str(error):
            raise DataError(_TOO_FAR, file) from None
        cause = "it is not a workbook (.xlsx, .xls or .ods), or is damaged"
        raise DataError(f"{cause}; save the table as .xlsx or CSV", file) from None


def _sheet(data: bytes, wanted: str | None, file: str) -> tuple[str, list[Row]]:
    """Return the name and the rows of the wanted sheet, or of the visible one with most cells."""
    is_ods = b"opendocument" in data[:200]  # calamine does not read its merged cells.
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None and wanted not in names:
        remedy = did_you_mean(wanted, names, f"it has {quote_list(names)}")
        raise DataError(f"there is no sheet {quote(wanted)}{remedy}", file)
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    names = [wanted] if wanted is not None else visible or names
    tables = ((name, _rows(book, name, not is_ods, file)) for name in names)
    name, rows = max(
        tables, key=lambda table: _size(table[1]) if names[1:] else 0, default=("", [])
    )
    if len(names) > 1:
        note(f"{file}: reading {quote(name)}, the largest of {quote_list(names)}; see --sheet")
    if not rows:
        raise DataError("the sheet is empty", file)
    return name, rows


def _size(rows: list[Row]) -> int:
    """Count the cells of the rows that have several, unlike those of a cover sheet."""
    counts = [len(row) - row.count("") for row in rows]
    return sum(count for count in counts if count > 1) or int(any(counts))


def _rows(book: calamine.CalamineWorkbook, name: str, has_merged: bool, file: str) -> list[Row]:
    """Return a sheet's rows from its first. A merged cell's value fills its range."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merged)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_SHEET_CELLS:
        raise DataError(_TOO_FAR, file)
    rows: list[Row] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merged else ():
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    return rows


def _unsaved_formulas(archive: zipfile.ZipFile, sheet: str) -> list[tuple[int, int]]:
    """Return the column index and the line of each formula in an .xlsx sheet that has no value.

    Some scripts save 0 for every formula, and ask the spreadsheet to calculate when it opens.
    """
    if "xl/workbook.xml" not in archive.namelist() or "xl/calcChain.xml" in archive.namelist():
        return []  # Only a program that calculates writes the chain.
    book = archive.read("xl/workbook.xml")
    entries = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    text = archive.read(posixpath.join("/xl", target).lstrip("/"))
    found = _FORMULA.findall(text) if b"<f" in text else []
    calculated = {letters for letters, _, value in found if value not in (b"", b"0")}
    is_pending = bool(_AWAITS_CALCULATION.search(book))
    return [
        (_column_index(letters), int(line))
        for letters, line, value in found
        if not value or (is_pending and letters not in calculated)
    ]


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _parse_column(
    mark: str, cells: Sequence[Any], missing: frozenset[str] | None
) -> Texts | Parsed:
    """Take a column of numbers as it is, and read any other from its texts."""
    kinds = set(map(type, cells))
    texts = {cell for cell in cells if type(cell) is str} if str in kinds else set()
    if (
        missing is None
        or not kinds - {str}
        or not kinds <= {float, int, str}
        or not texts <= missing
    ):
        return parse_column([_text(cell, mark) for cell in cells], missing)
    values = np.array(
        [np.nan if cell in texts else cell for cell in cells] if texts else cells, float
    )
    return Parsed(values, mark if (np.floor(values) < values).any() else WHOLE, frozenset(texts))


def _text(cell: Any, mark: str) -> str:
    """Spell a cell as a CSV file would have it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        text = format_shortest(cell)
        # A fourth decimal keeps a real number from looking like 1.234 for a thousand and more.
        return (f"{text}0" if text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(timespec="milliseconds").removesuffix("T00:00:00.000")
    if isinstance(cell, datetime.timedelta) and cell.days < 0:
        return f"-{-cell}"
    return str(cell)
