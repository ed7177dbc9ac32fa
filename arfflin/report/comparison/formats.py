"""A table of models in each format, with users' text escaped."""

import math
import re
import textwrap
from dataclasses import asdict
from typing import Any

from arfflin.common.text import format_shortest, format_table
from arfflin.formats.table.formulas import csv_cell
from arfflin.report.as_json import json_text
from arfflin.report.comparison.notes import LEGEND, footnotes, missing_tests
from arfflin.report.comparison.table import STATISTICS, Cell, ModelTable, Row
from arfflin.report.markup import (
    LATEX_TABLE_LINES,
    escape_latex,
    escape_markdown,
    latex_name,
    markdown_table,
    one_line,
)


def _padded(table: ModelTable, row: Row) -> list[Cell]:
    return [*row.cells] or [Cell()] * len(table.models)


def plain_rows(table: ModelTable) -> list[list[str]]:
    """Return the name and the texts of each row."""
    rows = (row for section in table.sections for row in section)
    return [[row.name, *(cell.text + cell.mark for cell in _padded(table, row))] for row in rows]


def text(table: ModelTable) -> str:
    """Return the table for a terminal, with the last digits in line."""
    sections = [[Row("", [Cell(name) for name in table.names])], *table.sections]
    cells = [
        [one_line(row.name), *(one_line(c.text) + c.mark.ljust(3) for c in _padded(table, row))]
        for section in sections
        for row in section
    ]
    lines = format_table(cells).split("\n")
    width, remaining = max(map(len, lines)), iter(lines)
    parts = ["\n".join(next(remaining) for _ in section) for section in sections]
    notes = [one_line(note) for note in footnotes(table) + missing_tests(table)]
    wrapped = (textwrap.fill(note, max(width, 80), subsequent_indent="  ") for note in notes)
    return "\n".join(["=" * width, f"\n{'-' * width}\n".join(parts), "=" * width, *wrapped, ""])


def markdown(table: ModelTable) -> str:
    """Return a pipe table, and a paragraph for each note."""
    # A name that starts a note must not start a list.
    escaped = map(escape_markdown, footnotes(table) + missing_tests(table))
    notes = (re.sub(r"^(\d*)([-+.)])", r"\1\\\2", note) for note in escaped)
    return "\n\n".join([markdown_table([["", *table.names], *plain_rows(table)]), *notes]) + "\n"


def latex(table: ModelTable) -> str:
    """Return a table that needs no package, continued in others if long. Advice is a comment."""
    pages: list[list[str]] = [[]]
    for section in table.sections:
        for row in section:
            # A long section breaks above an estimate, and a short one stays whole.
            may_break = row is section[0] or (row.name and len(section) > len(STATISTICS))
            if may_break and len(pages[-1]) >= LATEX_TABLE_LINES:
                pages.append([])
            pages[-1].append(_latex_row(table, row) + ("\n\\hline" if row is section[-1] else ""))
    heading = " & ".join(["", *map(latex_name, table.names)])
    start = rf"\begin{{tabular}}{{l*{{{len(table.models)}}}{{r@{{\hspace{{1.8em}}}}}}}}"
    notes = " ".join(map(_latex_text, footnotes(table)))
    lines = [f"% {escape_latex(advice)}" for advice in missing_tests(table)]
    for page in pages:
        caption = "Regression models" + ("" if page is pages[0] else ", continued")
        lines += [r"\begin{table}[thbp]", rf"\caption{{{caption}}}", r"\smallskip\centering\small"]
        lines += [start, r"\hline\hline", heading + r" \\", r"\hline", *page, r"\hline"]
        lines.append(r"\end{tabular}")
        if page is pages[-1]:
            lines.append(rf"\par\smallskip\parbox{{0.9\linewidth}}{{\footnotesize {notes}}}")
        lines.append(r"\end{table}")
    return "\n".join([*lines, ""])


def _latex_text(text: str) -> str:
    return escape_latex(text).replace("²", "$^2$")


def _latex_row(table: ModelTable, row: Row) -> str:
    if not row.cells:
        width = 1 + len(table.models)
        return rf"\multicolumn{{{width}}}{{l}}{{\emph{{{_latex_text(row.name)}}}}} \\"
    name = latex_name(row.name).replace("²", "$^2$")
    return " & ".join([name, *map(_latex_cell, row.cells)]) + r" \\"


def _latex_cell(cell: Cell) -> str:
    if not (cell.is_number and cell.text):
        return escape_latex(cell.text)
    number = re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", cell.text)
    mark = cell.mark if cell.mark == ")" else f"$^{{{cell.mark}}}$"
    return f"${number}$" + (rf"\rlap{{{mark}}}" if cell.mark else "")


def html(table: ModelTable, whole_page: bool = True) -> str:
    """Return a page, or a fragment for a notebook."""
    from arfflin.report.html.templates import rendered  # Only pages need jinja2.

    values = {"table": table, "notes": footnotes(table), "advice": missing_tests(table)}
    return rendered("comparison.html", whole_page=whole_page, title="Regression models", **values)


def csv(table: ModelTable) -> str:
    """Return unrounded figures, one in a cell: a spreadsheet would read (0.5) as -0.5."""
    rows: list[list[Any]] = [["class", "term", "statistic", *table.names]]
    for key in table.keys:
        found = [model.coefficients.get(key) for model in table.models]
        for name in ("estimate", "standard_error", "p"):
            rows.append([*key, name, *(getattr(row, name, None) for row in found)])
    rows += [["", "", key, *(m.statistics.get(key) for m in table.models)] for key in STATISTICS]
    for name in ("test", "df", "denominator_df", "statistic", "p", "reason"):
        title = name if name == "test" else f"test_{name}"
        rows.append(["", "", title, None, *(getattr(test, name) for test in table.tests)])
    blanks = [None] * (len(table.models) - 1)
    rows += [["", "", "note", note, *blanks] for note in footnotes(table) if note != f"{LEGEND}."]
    cells = [list(map(_csv_value, row)) for row in rows]
    return "".join(",".join(row) + "\n" for row in cells if any(row[3:]))


def _csv_value(value: Any) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    return "" if value is None or math.isnan(value) else format_shortest(value)


def json(table: ModelTable) -> str:
    """Return each model's statistics and coefficients, the tests and the notes."""
    models = [
        {"name": model.name, **model.statistics, "coefficients": coefficient_rows(table, index)}
        for index, model in enumerate(table.models)
    ]
    tests = list(map(asdict, table.tests))
    return json_text({"models": models, "tests": tests, "notes": footnotes(table)})


def coefficient_rows(table: ModelTable, index: int) -> list[dict[str, Any]]:
    """Return the class, the term and the figures of each shown coefficient of one model."""
    found = table.models[index].coefficients
    keys = (key for key in table.keys if key in found)
    return [{"class": key[0] or None, "term": key[1], **asdict(found[key])} for key in keys]


FORMATS = {each.__name__: each for each in (text, markdown, latex, html, csv, json)}
