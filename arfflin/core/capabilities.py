"""Checking that data suits a learner, and preparing what the learner does not handle itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from arfflin.common.errors import ArfflinError, DataError, quote
from arfflin.common.plugin_errors import plugin_errors
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.data.transform import FillMissing, Indicators, Keep, Transform

if TYPE_CHECKING:
    from arfflin.core.learner import Learner

TARGETS = frozenset({"numeric", "nominal"})
ABILITIES = frozenset(
    {"nominal", "missing", "string", "unlabelled", "weights", "attribute weights"}
)
MAX_CLASSES = 5_000


def require_suitable(learner: "Learner", data: Dataset) -> None:
    """Refuse, with the remedy, attributes and values that `learner` cannot be fitted on."""
    if not isinstance(data, Dataset):
        raise DataError("a learner takes a Dataset; see arfflin.load and Dataset.from_pandas")
    if not len(data):
        raise DataError("there are no rows to learn from", data.source)
    require_suitable_attributes(learner, data)
    require_finite(data, range(len(data.attributes)))
    require_labelled_weight(data.weights[~np.isnan(data.column(data.class_index))].sum(), data)


def require_suitable_attributes(learner: "Learner", data: Dataset) -> None:
    name, target = type(learner).__name__, data.target
    if target_kind(target) not in learner.targets:
        raise DataError(_wrong_class(name, target), data.source)
    if len(target.labels) > MAX_CLASSES:
        cause = f"the class has {len(target.labels):,} labels, and the limit is {MAX_CLASSES:,}"
        raise DataError(f"{cause}; is this the class (-c)?", data.source, attribute=target.name)
    if unused := unused_identifiers(learner, data):
        data = _without(unused, data).apply(data)
        if not data.predictors:
            return
    for attribute in data.predictors:
        if attribute.is_pooled and "string" not in learner.handles:
            remedy = f"leave it out with --ignore {quote(attribute.name)}"
            if attribute.kind is Kind.STRING:
                remedy += f", or read it as labels with --nominal {quote(attribute.name)}"
            cause = f"{name} cannot use a {attribute.kind} attribute; {remedy}"
            raise DataError(cause, data.source, attribute=attribute.name)
    with plugin_errors(f"{name} failed to check the data", passing=(ArfflinError,)):
        learner.require(data)


def unused_identifiers(learner: "Learner", data: Dataset) -> list[str]:
    """The names of the marked identifiers that `learner` itself is not to see.

    A learner that hands its data on leaves that to the learners inside it, since a filter there may
    count columns by their numbers. One that takes text keeps its text.
    """
    if learner.hands_data_on and not learner.uses_summaries:
        return []
    takes_text = "string" in learner.handles and not learner.uses_summaries
    return [a.name for a in data.attributes if a.is_identifier and not (a.is_pooled and takes_text)]


def has_only_identifiers(learner: "Learner", data: Dataset) -> bool:
    return 0 < len(unused_identifiers(learner, data)) == len(data.attributes) - 1


def _without(names: list[str], data: Dataset) -> Keep:
    return Keep(indices=tuple(i for i, name in enumerate(data.names) if name not in names))


def require_labelled_weight(weight: float, data: Dataset) -> None:
    if not weight > 0:
        cause = "no training row has both a class value and a weight; is this the class (-c)?"
        raise DataError(cause, data.source, attribute=data.target.name)


def target_kind(target: Attribute) -> str:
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


def require_finite(data: Dataset, indices: Sequence[int], first_row: int = 0) -> None:
    if not data.has_infinity:
        return
    for index in indices:
        infinite = np.isinf(data.column(index))
        if infinite.any():
            row = first_row + infinite.argmax() + 1
            cause = f"data row {row} is infinite; correct it, or mark it missing with ?"
            raise DataError(cause, data.source, attribute=data.names[index])


def prepare(learner: "Learner", data: Dataset) -> tuple[tuple[Transform, ...], Dataset]:
    """The steps that make `data` what `learner` declares it can take, and their result."""
    if "unlabelled" not in learner.handles:
        data = data.labelled()
    first: list[Transform] = []
    if unused := unused_identifiers(learner, data):
        first.append(_without(unused, data))
        data = first[0].apply(data)
    steps: list[Transform] = []
    if "missing" not in learner.handles:
        steps.append(FillMissing.learn(data))
    nominal = [attribute for attribute in data.predictors if attribute.is_nominal]
    if nominal and "nominal" not in learner.handles:
        require_room(data, nominal)
        steps.append(Indicators(names=tuple(attribute.name for attribute in nominal)))
    for step in steps:
        data = step.apply(data)
    return (*first, *steps), data


def require_room(data: Dataset, nominal: list[Attribute]) -> None:
    if len(data) * sum(len(attribute.labels) for attribute in nominal) > MAX_DENSE_CELLS:
        widest = max(nominal, key=lambda attribute: len(attribute.labels))
        raise DataError(
            f"a column for each of its {len(widest.labels):,} labels would not fit in memory; "
            f"leave it out with --ignore {quote(widest.name)}",
            data.source,
            attribute=widest.name,
        )
