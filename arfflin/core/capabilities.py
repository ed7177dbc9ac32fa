"""Checking that data suits a learner, and preparing what the learner does not handle itself."""

from collections.abc import Collection, Sequence, Set
from functools import partial

import numpy as np

from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.data.roles import Role, Roles
from arfflin.data.rows import Rows
from arfflin.data.transform import FillMissing, Indicators, Keep, Transform

TARGETS = frozenset({"numeric", "nominal"})
ABILITIES = frozenset(
    {"nominal", "missing", "string", "unlabelled", "identifiers", "weights", "attribute weights"}
)
FORWARDS_FORMULA = "formula"
"""In `handles`, this says that a `formula` is the affair of the learner inside, as in tuning."""
TAKES_OFFSET = "offset"
"""In `handles`, this asks for the offset of the learner's own formula as the column `OFFSET`."""
MAX_CLASSES = 5_000


def require_target(name: str, targets: Set[str], data: Dataset) -> None:
    """Refuse a class that the learner `name`, which predicts `targets`, cannot predict."""
    target = data.target
    if (role := data.roles.get(target.name)) and role.divides_rows:
        cause = f"{quote(target.name)} cannot be both the class and --{role}"
        raise DataError(f"{cause}; choose another class with -c", data.source)
    if target_kind(target) not in targets:
        raise DataError(_wrong_class(name, target), data.source)
    if len(target.labels) > MAX_CLASSES:
        cause = f"the class has {len(target.labels):,} labels, and the limit is {MAX_CLASSES:,}"
        raise DataError(f"{cause}; is this the class (-c)?", data.source, attribute=target.name)


def refuse_text(name: str, data: Dataset) -> None:
    """Refuse string and relational predictors, which the learner `name` cannot use."""
    for attribute in data.predictors:
        if attribute.is_pooled:
            remedy = f"leave it out with --ignore {quote(attribute.name)}"
            if attribute.kind is Kind.STRING:
                remedy += f", or read it as labels with --nominal {quote(attribute.name)}"
            cause = f"{name} cannot use a {attribute.kind} attribute; {remedy}"
            raise DataError(cause, data.source, attribute=attribute.name)


def require_labelled_weight(weight: float, data: Dataset) -> None:
    """Refuse training rows unless `weight`, that of the rows with a class, is above 0."""
    if not weight > 0:
        cause = "no training row has both a class value and a weight; is this the class (-c)?"
        raise DataError(cause, data.source, attribute=data.target.name)


def target_kind(target: Attribute) -> str:
    """Return the kind of a class as `targets` spells it. A date counts as numeric."""
    return "numeric" if target.is_number else str(target.kind)


def _wrong_class(name: str, target: Attribute) -> str:
    quoted = quote(target.name)
    remedy = {
        "nominal": "use LinearRegressionClassifier or ClassificationViaRegression",
        "numeric": f"use LinearRegression, or --nominal {quoted} if the numbers are codes",
        "string": f"read it as labels with --nominal {quoted}",
    }.get(target_kind(target), "no learner can")
    return (
        f"{name} cannot predict the {target.kind} class {quoted}; {remedy}, "
        "or choose another class with -c"
    )


def require_finite(rows: Rows, indices: Sequence[int] | None = None) -> None:
    """Refuse an infinite value in the columns at `indices`, or in any that is not omitted."""
    if rows.has_infinity:
        header = rows.header
        columns = read_places(header.names, header.unused) if indices is None else indices
        list(rows.map_blocks(partial(_require_finite_block, columns), range(len(rows))))


def read_places(names: Sequence[str], unused: Roles) -> list[int]:
    """Return the indices of the columns with these `names` that no formula omits."""
    return [index for index, name in enumerate(names) if unused.get(name) is not Role.OMITTED]


def _require_finite_block(indices: Sequence[int], block: Dataset, numbers: range) -> None:
    for index in indices:
        if (infinite := np.isinf(block.column(index))).any():
            row = numbers[infinite.argmax()] + 1
            cause = f"data row {row} is infinite; correct it, or mark it missing with ?"
            raise DataError(cause, block.source, attribute=block.names[index])


def drop_columns(data: Dataset, names: Collection[str]) -> Keep:
    """Return the step that removes the named columns from `data`."""
    return Keep(indices=tuple(i for i, name in enumerate(data.names) if name not in names))


def prepare(
    data: Dataset, handles: Set[str], unused: Collection[str]
) -> tuple[tuple[Transform, ...], Dataset]:
    """Make `data` what a learner that `handles` some things can take, without `unused` columns.

    Returns the steps that do the same to other rows, and their result on `data`.
    """
    steps: list[Transform] = []
    if "unlabelled" not in handles:
        data = data.labelled()
    if unused:
        steps.append(drop_columns(data, unused))
        data = steps[-1].apply(data)
    if "missing" not in handles:
        steps.append(FillMissing.learn(data))
        data = steps[-1].apply(data)
    nominal = [attribute for attribute in data.predictors if attribute.is_nominal]
    if nominal and "nominal" not in handles:
        require_room(data, nominal)
        steps.append(Indicators(names=tuple(attribute.name for attribute in nominal)))
        data = steps[-1].apply(data)
    return tuple(steps), data


def require_room(data: Dataset, nominal: list[Attribute]) -> None:
    """Refuse to give each label of the `nominal` attributes a column, if that would not fit."""
    if len(data) * sum(len(attribute.labels) for attribute in nominal) > MAX_DENSE_CELLS:
        widest = max(nominal, key=lambda attribute: len(attribute.labels))
        raise DataError(
            f"a column for each of its {len(widest.labels):,} labels would not fit in memory; "
            f"leave it out with --ignore {quote(widest.name)}",
            data.source,
            attribute=widest.name,
        )
