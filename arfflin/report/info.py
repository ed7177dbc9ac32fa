"""A summary of a dataset: Weka's table, then ranges and label counts."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.text import format_table
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset
from arfflin.data.retype import factorize
from arfflin.formats.date_pattern import DatePattern, iso_pattern
from arfflin.linear.numerics import binary_unit

LABELS_SHOWN = 12
_TYPES = {
    Kind.NUMERIC: "Num", Kind.NOMINAL: "Nom", Kind.STRING: "Str", Kind.DATE: "Dat",
    Kind.RELATIONAL: "Rel",
}  # fmt: skip


def describe(data: Dataset) -> dict[str, Any]:
    """Return the name, size and target of `data`, and a dict of statistics for each attribute."""
    weight = float(data.weights.sum())
    return {
        "relation": data.relation,
        "rows": len(data),
        "weight": weight,
        "class": None if data.target_index is None else data.target.name,
        "attributes": [
            _describe_column(data, index, weight) for index in range(len(data.attributes))
        ],
    }


def _describe_column(data: Dataset, index: int, total_weight: float) -> dict[str, Any]:
    """Return the counts of the attribute at `index`, with its label counts or its range."""
    attribute = data.attributes[index]
    cells, weights, omitted_zeros = _known_values(data, index, total_weight)
    values, counts = np.unique(cells, return_counts=True)
    counts[values == 0] += omitted_zeros
    statistics: dict[str, Any] = {
        "name": attribute.name,
        "kind": attribute.kind,
        "missing": len(data) - int(counts.sum()),
        "unique": int((counts == 1).sum()),
        "distinct": len(counts),
    }
    if attribute.is_nominal:
        label_counts = np.zeros(len(attribute.labels), dtype=int)
        label_counts[values.astype(np.intp)] = counts
        statistics["labels"] = dict(zip(attribute.labels, label_counts.tolist(), strict=True))
    elif attribute.kind is Kind.DATE and len(values):
        extremes = np.array([values.min(), values.max()])
        statistics["minimum"], statistics["maximum"] = date_texts(extremes)
    elif attribute.is_number and len(values):
        statistics |= _numeric_summary(cells, weights)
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
    known = ~np.isnan(column)
    return column[known], weights[known], max(zeros - 1, 0)


def _numeric_summary(values: Floats, weights: Floats) -> dict[str, float]:
    """Return the range, weighted mean and weighted standard deviation of `values` (n,)."""
    total, unit = weights.sum(), binary_unit(values)
    with np.errstate(all="ignore"):
        mean = values @ weights / total
        deviation = unit * np.sqrt(np.square((values - mean) / unit) @ weights / (total - 1))
    return {"minimum": values.min(), "maximum": values.max(), "mean": mean, "deviation": deviation}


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
