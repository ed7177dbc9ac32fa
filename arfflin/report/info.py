"""A summary of a dataset: Weka's table, then ranges and label counts."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress
from arfflin.common.text import format_table
from arfflin.data.attribute import Kind
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.data.retype import factorize
from arfflin.formats.date_pattern import DatePattern, iso_pattern
from arfflin.numerics.scaling import binary_unit

LABELS_SHOWN = 12
LONG_COLUMN = 50_000
"""From so many rows on, sorting a column is worth a task in a thread."""
_TYPES = {
    Kind.NUMERIC: "Num", Kind.NOMINAL: "Nom", Kind.STRING: "Str", Kind.DATE: "Dat",
    Kind.RELATIONAL: "Rel",
}  # fmt: skip


def describe(data: Dataset) -> dict[str, Any]:
    """Return the name, size and target of `data`, and a dict of statistics for each attribute."""
    weight, indices = float(data.weights.sum()), range(len(data.attributes))
    each = thread_map if len(data) > LONG_COLUMN and not data.is_sparse else map
    columns = each(lambda index: _describe_column(data, index, weight), indices)
    is_large = len(data) * len(indices) > BLOCK_CELLS
    return {
        "relation": data.relation,
        "rows": len(data),
        "weight": weight,
        "class": None if data.target_index is None else data.target.name,
        "attributes": list(progress(columns, "summarising", len(indices)) if is_large else columns),
    }


def _describe_column(data: Dataset, index: int, total_weight: float) -> dict[str, Any]:
    """Return the counts of the attribute at `index`, with its label counts or its range."""
    attribute = data.attributes[index]
    cells, weights, omitted_zeros = _known_values(data, index, total_weight)
    # Two zeros are enough to stand for all that sparse data leaves out.
    ordered = np.sort(np.append(cells, 0) if omitted_zeros else cells)
    is_edge = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    statistics: dict[str, Any] = {
        "name": attribute.name,
        "kind": attribute.kind,
        "missing": len(data) - len(cells) - omitted_zeros,
        "unique": int(np.count_nonzero(is_edge[1:] & is_edge[:-1])),
        "distinct": int(np.count_nonzero(is_edge)) - 1,
    }
    if attribute.is_nominal:
        counts = np.bincount(cells.astype(np.intp), minlength=len(attribute.labels))
        counts[:1] += omitted_zeros
        statistics["labels"] = dict(zip(attribute.labels, counts.tolist(), strict=True))
    elif attribute.kind is Kind.DATE and len(cells):
        statistics["minimum"], statistics["maximum"] = date_texts(ordered[[0, -1]])
    elif attribute.is_number and len(cells):
        statistics |= _numeric_summary(cells, weights, ordered[[0, -1]])
    return statistics


def date_texts(milliseconds: Floats) -> list[str]:
    """Return dates (n,) in the shortest ISO form that shows all of them in full."""
    return list(DatePattern(iso_pattern(milliseconds)).format(milliseconds).tolist())


def _known_values(data: Dataset, index: int, total_weight: float) -> tuple[Floats, Floats, int]:
    """Return a column's non-missing values (n,), their weights (n,) and the zeros left out.

    In sparse data one value has the weight of all zeros, so that the cost follows the stored cells.
    """
    weights, zeros = data.weights, 0
    if data.attributes[index].kind is Kind.STRING:
        column = factorize(data, index)[1]
    elif data.is_sparse:
        stored = slice(*data.values.indptr[index : index + 2])
        column, weights = data.values.data[stored], weights[data.values.indices[stored]]
        if zeros := len(data) - len(column):
            column, weights = np.append(column, 0), np.append(weights, total_weight - weights.sum())
    else:
        column = data.column(index)
    if (is_missing := np.isnan(column)).any():
        column, weights = column[~is_missing], weights[~is_missing]
    return column, weights, max(zeros - 1, 0)


def _numeric_summary(values: Floats, weights: Floats, extremes: Floats) -> dict[str, float]:
    """Return the range `extremes` (2,), and the weighted mean and deviation of `values` (n,)."""
    total, unit = weights.sum(), binary_unit(extremes)
    with np.errstate(all="ignore"):
        mean = values @ weights / total
        centred = values - mean if unit == 1 else (values - mean) / unit
        deviation = unit * np.sqrt(np.square(centred, out=centred) @ weights / (total - 1))
    return {"minimum": extremes[0], "maximum": extremes[1], "mean": mean, "deviation": deviation}


def info_text(description: dict[str, Any]) -> str:
    """Return the result of `describe` as text."""
    rows = description["rows"]
    lines = [f"Relation Name:  {description['relation']}", f"Num Instances:  {rows}"]
    if description["weight"] != rows:
        lines.append(f"Sum of Weights: {description['weight']:.10g}")
    lines += [
        f"Num Attributes: {len(description['attributes'])}",
        f"Class:          {description['class']}",
    ]
    table = [["", "Name", "Type", "Missing", "Unique", "Dist", "Values"]]
    for number, column in enumerate(description["attributes"], 1):
        shares = [f"{n} / {n / max(rows, 1):4.0%}" for n in (column["missing"], column["unique"])]
        start = [str(number), column["name"], _TYPES[column["kind"]]]
        table.append([*start, *shares, str(column["distinct"]), _values_text(column)])
    return "\n".join(lines) + "\n\n" + format_table(table, left=(1, 2, 6)) + "\n"


def _values_text(column: dict[str, Any]) -> str:
    """Return the label counts or the range of one described attribute, as a table cell."""
    if "labels" in column:
        counts = [f"{label} ({count})" for label, count in column["labels"].items()]
        more = len(counts) - LABELS_SHOWN
        return ", ".join(counts[:LABELS_SHOWN]) + (f" and {more} more" if more > 0 else "")
    if "mean" in column:
        text = "{minimum:.10g} to {maximum:.10g}, mean {mean:.6g}".format(**column)
        deviation = column["deviation"]
        return text + (f", deviation {deviation:.6g}" if np.isfinite(deviation) else "")
    return "{minimum} to {maximum}".format(**column) if "minimum" in column else ""


def weka_summary(data: Dataset) -> str:
    """Return the table that Weka's `Instances` prints for `data`."""
    rows, digits = len(data), len(str(len(data.attributes)))
    lines = [
        f"Relation Name:  {data.relation}",
        f"Num Instances:  {rows}",
        f"Num Attributes: {len(data.attributes)}",
        "",
        f"     {'Name':25} Type  Nom  Int Real     Missing      Unique  Dist",
    ]

    def percent(count: int) -> str:
        return f"{int(100 * count / max(rows, 1) + 0.5):3}%"

    for index, column in enumerate(describe(data)["attributes"]):
        known, kind = rows - column["missing"], column["kind"]
        counts = [known, 0, 0]
        if kind in (Kind.NUMERIC, Kind.DATE):
            values = data.column(index)
            with np.errstate(invalid="ignore"):  # Weka's whole numbers are Java's, of 32 bits.
                is_whole = np.abs(values - np.trunc(values.clip(-(2**31), 2**31 - 1))) < 1e-6
            counts = [0, whole := int(is_whole.sum()), known - whole]
        shares = " ".join(f"{n:5} /{percent(n)}" for n in (column["missing"], column["unique"]))
        lines.append(
            f"{index + 1:{digits}} {column['name']:25.25} {_TYPES[kind]:>4} "
            f"{' '.join(map(percent, counts))} {shares} {column['distinct']:5} "
        )
    return "\n".join(lines) + "\n\n"
