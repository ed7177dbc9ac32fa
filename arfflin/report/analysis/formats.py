"""Choosing how to write an analysis."""

import math
from dataclasses import asdict
from typing import Any

from arfflin.common.errors import UsageError
from arfflin.common.text import format_shortest
from arfflin.experiment.analysis import Analysis
from arfflin.formats.table.formulas import csv_cell
from arfflin.report.analysis.markup import latex, markdown
from arfflin.report.analysis.plain import plain_text
from arfflin.report.analysis.sheet import Sheet
from arfflin.report.as_json import json_text

_TEXT_RENDERERS = {"text": plain_text, "markdown": markdown, "latex": latex}


def rendered(analysis: Analysis, sheets: list[Sheet], format: str) -> str:
    """Return `analysis` as csv or json, or its `sheets` as text, markdown or latex."""
    if format in _TEXT_RENDERERS:
        return "\n\n".join(map(_TEXT_RENDERERS[format], sheets))
    rows = list(analysis.rows())
    if format == "csv":
        return "".join(
            ",".join(map(_csv_value, row)) + "\n" for row in [rows[0], *(r.values() for r in rows)]
        )
    if format == "json":
        rankings = [
            {"metric": t.metric, "kind": t.kind, **asdict(t.ranking)}
            for t in analysis.tables
            if t.ranking
        ]
        return json_text({"comparisons": rows, "rankings": rankings})
    raise UsageError(f"there is no format {format!r}; use text, csv, markdown, latex, json or html")


def _csv_value(value: Any) -> str:
    """Return a text or a number as a CSV cell, which is empty for NaN."""
    if isinstance(value, str):
        return csv_cell(value)
    return "" if math.isnan(value) else format_shortest(value)
