"""One sheet of an .xlsx workbook as a grid of texts, to be read as a CSV file's would be."""

import datetime
import io
import warnings
import zipfile
from typing import Any

import numpy as np
import pandas as pd

from arfflin.common.errors import DataError, did_you_mean, note, quote, quote_list
from arfflin.common.text import format_shortest
from arfflin.formats.source import Source, require_modest_expansion
from arfflin.formats.table.cells import Grid

MANY_ROWS = 12


def sheet_grid(source: Source, sheet: str | None, mark: str) -> Grid:
    data = b"".join(source.blocks())
    try:
        expanded = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        require_modest_expansion(expanded, len(data), source.name)
        with warnings.catch_warnings(action="ignore"):  # They are about styles, not cells.
            frame = _sheet(pd.ExcelFile(io.BytesIO(data), engine="openpyxl"), sheet, source.name)
    except (DataError, MemoryError):
        raise
    except Exception:  # openpyxl lets the errors of zip and XML parsers through.
        cause = "it is not an .xlsx workbook, or is damaged; save the table as .xlsx or CSV"
        raise DataError(cause, source.name) from None
    cells = np.frompyfunc(_text, 2, 1)(frame.to_numpy(dtype=object), mark)
    if not cells.size:
        raise DataError("the sheet is empty", source.name)
    return Grid(cells, np.arange(1, len(cells) + 1), np.full(len(cells), cells.shape[1]))


def _sheet(book: pd.ExcelFile, wanted: str | None, file: str) -> pd.DataFrame:
    names = [sheet.title for sheet in book.book.worksheets]
    if wanted is not None and wanted not in names:
        remedy = did_you_mean(wanted, names, f"it has {quote_list(names)}")
        raise DataError(f"there is no sheet {quote(wanted)}{remedy}", file)
    if wanted is not None:
        return _cells(book, wanted)
    visible = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
    frames = {}
    for name in visible:
        frames[name] = _cells(book, name)
        if _is_table(frames[name]):
            break
    else:
        name = max(frames, key=lambda title: frames[title].size)
    if len(visible) > 1:
        note(f"{file}: reading the sheet {quote(name)} of {quote_list(visible)}; see --sheet")
    return frames[name]


def _cells(book: pd.ExcelFile, name: str) -> pd.DataFrame:
    return book.parse(name, header=None, dtype=object, na_filter=False)


def _is_table(frame: pd.DataFrame) -> bool:
    """Unlike a cover sheet, it has many rows of several cells, or a few with numbers."""
    rows = frame[(frame != "").sum(axis=1) > 1].head(MANY_ROWS)
    numbers = rows.map(lambda cell: isinstance(cell, int | float)).sum()
    return len(rows) == MANY_ROWS or bool((numbers >= max(2, len(rows) / 2)).any())


def _text(cell: Any, mark: str) -> str:
    if isinstance(cell, float):
        text = "#N/A" if np.isnan(cell) else format_shortest(cell)
        # A fourth decimal keeps a real number from looking like 1.234 for a thousand and more.
        return (text + "0" * (text[-4:-3] == "." and "e" not in text)).replace(".", mark)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(timespec="milliseconds").removesuffix("T00:00:00.000")
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).strip()
