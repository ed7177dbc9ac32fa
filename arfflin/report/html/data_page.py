"""A first look at a dataset as one page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.errors import pluralize
from arfflin.common.text import format_statistic
from arfflin.data.dataset import Dataset
from arfflin.report.html.data_bins import Relevance, relevance_of
from arfflin.report.html.data_distributions import BAND_COLOURS, distribution_of, groups_of
from arfflin.report.html.drawing import label, short_labels
from arfflin.report.html.scatter_matrix import scatter_matrix
from arfflin.report.html.templates import rendered
from arfflin.report.info import describe

MAX_DISTRIBUTIONS = 100
MAX_MISSING = 30
MAX_TELLING = 10
MAX_SCATTERED = 5
MANY_LABELS = 15
STRETCHES = 100
MAX_NAME = 120

Column = dict[str, Any]
"""The statistics of one attribute, as `describe` gives them."""


@dataclass(frozen=True)
class _Missing:
    """The missing values of one attribute.

    Attributes:
        count: How many there are, and their share of the rows, as text.
        stretches: The share that is missing in each of some equal stretches of the rows.
    """

    name: str
    count: str
    stretches: list[float]


def data_page(data: Dataset, columns: list[Column], whole_page: bool = True) -> str:
    """Return the HTML about `data` and its described `columns`, or only a notebook's fragment."""
    relevance, groups = relevance_of(data), groups_of(data)
    scores, names = relevance.scores, short_labels(data.names, MAX_NAME)
    ranked = sorted(data.predictor_places, key=lambda i: (-scores[i], columns[i]["distinct"] < 2))
    target = [] if data.target_index is None else [data.target_index]
    shown = data.predictor_places if len(names) <= MAX_DISTRIBUTIONS else ranked
    shown = [*target, *shown][:MAX_DISTRIBUTIONS] if len(data) else []
    incomplete = [index for index, column in enumerate(columns) if column["missing"]]
    incomplete.sort(key=lambda index: -columns[index]["missing"])
    scattered = _scattered(data, columns, ranked)
    return rendered(
        "data.html",
        whole_page=whole_page,
        title=f"A look at {label(data.relation, MAX_NAME)}",
        headlines=_headlines(data, columns),
        target=names[data.class_index] if target else None,
        is_numeric=bool(target) and data.target.is_number,
        is_banded=bool(target) and columns[data.class_index]["distinct"] > len(BAND_COLOURS),
        is_weighted=data.is_weighted,
        groups=groups,
        notes=_omissions(data, relevance, len(shown)),
        names=names,
        columns=columns,
        telling=[(names[i], scores[i]) for i in ranked[:MAX_TELLING] if scores[i] >= 0.005],
        distributions={index: distribution_of(data, index, groups) for index in shown},
        missing=[_missing(data, index, names[index]) for index in incomplete[:MAX_MISSING]],
        incomplete=len(incomplete),
        pictures=[scatter_matrix(data, scattered, groups)] if len(scattered) > 1 else [],
    )


def telling_attributes(data: Dataset) -> list[int]:
    """Return the attributes that the page's scatter matrix would have, with no full summary."""
    scores = relevance_of(data).scores
    best = sorted(data.predictor_places, key=lambda index: -scores[index])[: 4 * MAX_SCATTERED]
    few = data.select(places := [*best, data.class_index])
    chosen = _scattered(few, describe(few)["attributes"], list(range(len(best))))
    return sorted(places[index] for index in chosen)


def _scattered(data: Dataset, columns: list[Column], ranked: list[int]) -> list[int]:
    """Return the indices of the scatter matrix's attributes: the best of `ranked` that vary.

    A numeric class comes last. So does a nominal one, if it is needed to make a pair.
    """

    def can_be_axis(index: int) -> bool:
        attribute, column = data.attributes[index], columns[index]
        if column["distinct"] < 2 or attribute.children:
            return False
        if attribute.is_number:
            return column["distinct"] > 2 or bool(np.isfinite(data.column(index)).any())
        return bool(column["unique"] < column["distinct"])

    if not data.weights.any():
        return []
    best, target = list(filter(can_be_axis, ranked)), data.target_index
    # Labels that are too many to name make a poor axis, so they are a last resort.
    best.sort(
        key=lambda i: not data.attributes[i].is_number and columns[i]["distinct"] > MANY_LABELS
    )
    if target is not None and can_be_axis(target) and (data.target.is_number or len(best) < 2):
        return [*best[: MAX_SCATTERED - 1], target]
    return best[:MAX_SCATTERED]


def _share(count: int, total: int) -> str:
    """Return a percentage that is 0% or 100% only if it is exactly that."""
    share = count / max(total, 1)
    return "< 0.1%" if 0 < share < 0.001 else "> 99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _headlines(data: Dataset, columns: list[Column]) -> list[tuple[str, str]]:
    lines = [("Rows", f"{len(data):,}"), ("Attributes", f"{len(columns):,}")]
    if data.is_weighted:
        lines.append(("Sum of weights", format_statistic(data.weights.sum())))
    missing = sum(column["missing"] for column in columns)
    return [
        *lines,
        ("Cells missing", _share(missing, len(data) * len(columns))),
        ("Rows with a missing value", f"{_incomplete_rows(data) if missing else 0:,}"),
    ]


def _incomplete_rows(data: Dataset) -> int:
    if data.is_sparse:
        return len(np.unique(data.values.indices[np.isnan(data.values.data)]))
    return int(np.isnan(data.values.min(axis=1)).sum())


def _missing(data: Dataset, index: int, name: str) -> _Missing:
    is_missing = np.isnan(data.column(index))
    stretches = np.array_split(is_missing, min(STRETCHES, len(data)))
    count = int(is_missing.sum())
    text = f"{count:,} ({_share(count, len(data))})"
    return _Missing(name, text, [float(stretch.mean()) for stretch in stretches])


def _omissions(data: Dataset, relevance: Relevance, shown: int) -> list[str]:
    """Return sentences about what the page as a whole leaves out."""
    if not len(data):
        return ["There are no rows, so there is nothing to draw."]
    notes, count = [], len(data.attributes)
    if shown < count:
        which = "that tell most about the class" if relevance.scores.any() else "that come first"
        notes.append(
            f"Of {count:,} attributes, the {shown} {which} are drawn, and {count - shown:,} are "
            "left out. The text of arfflin info lists them all."
        )
    if relevance.unranked:
        which = "with the fewest values other than 0" if data.is_sparse else "that come last"
        notes.append(f"The ranking leaves out the {relevance.unranked:,} attributes {which}.")
    if relevance.rows:
        notes.append(f"The attributes are ranked on a random {relevance.rows:,} rows.")
    if weightless := int((data.weights == 0).sum()):
        notes.append(f"The pictures leave out {pluralize(weightless, 'row')} of weight 0.")
    return notes
