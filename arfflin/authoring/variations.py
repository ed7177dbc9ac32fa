"""The checks that a change to the data which carries no meaning does not wreck the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from arfflin.authoring.paths import agree, expect
from arfflin.authoring.samples import accepted
from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, quote
from arfflin.core.constant import fit_constant
from arfflin.core.learner import Learner
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.rows import with_dependence

LOST_SKILL = 0.35
"""A model is wrecked if it loses more than this share of its gain over ZeroR."""
NOISE = 0.1
"""Any change may move the error by this share of ZeroR's, as a random learner's does."""
TIMESTAMP = 1.7e9


def _relative_error(learner: Learner, train: Dataset, test: Dataset) -> float:
    """Return the model's squared error, or its error rate, as a share of ZeroR's up to 1."""

    def error(predicted: Floats) -> float:
        if test.target.is_nominal:
            return float(np.mean(predicted.argmax(axis=1) != test.y))
        return float(np.mean((predicted - test.y) ** 2))

    own, baseline = error(learner.fit(train).predict(test)), error(fit_constant(test).predict(test))
    return own / baseline if own < baseline else 1.0


def _expect_skill(usual: float, found: float, change: str) -> None:
    limit = usual + LOST_SKILL * (1 - usual) + NOISE
    errors = f"its error goes from {usual:.0%} to {found:.0%} of ZeroR's"
    expect(found <= limit, f"{change}, {errors}; mend that, or say why in `exemptions`")


def _check_changes(learner: Learner, data: Dataset, changes: dict[str, Dataset]) -> None:
    """Check that each changed copy of `data` is fitted about as well, unless it is refused."""
    usual = _relative_error(learner, data, data)
    for description, changed in changes.items():
        for rows in accepted(learner, [changed]):
            _expect_skill(usual, _relative_error(learner, rows, rows), description)


def _with_numbers(data: Dataset, indices: list[int], change: Callable[[Floats], Floats]) -> Dataset:
    """Return `data` with `change` applied to the numeric columns among those at `indices`."""
    numbers = [index for index in indices if data.attributes[index].kind is Kind.NUMERIC]
    return data.with_columns({i: [(data.attributes[i], change(data.column(i)))] for i in numbers})


def _changes(data: Dataset, ways: dict[str, Callable[[Floats], Floats]]) -> dict[str, Dataset]:
    """Return `data` with each way applied to its first predictor, to all, and to the class."""
    places = {"one predictor": data.used_places[:1], "all predictors": data.used_places}
    places |= {} if data.target.is_nominal else {"the class": [data.class_index]}
    return {
        f"with {name} {way}": _with_numbers(data, indices, change)
        for name, indices in places.items()
        for way, change in ways.items()
    }


def units(learner: Learner, data: Dataset) -> None:
    """Check numbers in much larger and in much smaller units."""
    ways = {"times 1e6": lambda x: x * 1e6, "times 1e-6": lambda x: x * 1e-6}
    _check_changes(learner, data, _changes(data, ways))


def offset(learner: Learner, data: Dataset) -> None:
    """Check numbers that lie far from 0, as timestamps do."""
    _check_changes(learner, data, _changes(data, {"plus 1.7e9": lambda x: x + TIMESTAMP}))


def wild_value(learner: Learner, data: Dataset) -> None:
    """Check that a cell of 999999999 does no more harm than an outlier of a modest size.

    Many methods are rightly pulled by an outlier. None should also lose the other rows' digits.
    """

    def error_with(index: int, value: Callable[[Floats], float]) -> float:
        train = _with_numbers(data, [index], lambda x: np.r_[value(x), x[1:]])
        return _relative_error(learner, train, data.take(slice(1, None)))

    for index in [i for i in data.used_places if data.attributes[i].kind is Kind.NUMERIC][:2]:
        modest = error_with(index, lambda x: np.nanmax(x) + 1000 * np.nanstd(x))
        wild = error_with(index, lambda _: 999_999_999)
        _expect_skill(modest, wild, f"with one wild value of {quote(data.names[index])}")


def scaled_weights(learner: Learner, data: Dataset) -> None:
    """Check row weights that sum to 1, and weights that are all large."""
    changes = {
        "with weights that sum to 1": replace(data, weights=data.weights / data.weights.sum()),
        "with weights of 1000": replace(data, weights=data.weights * 1000),
    }
    try:
        _check_changes(learner, data, changes)
    except DataError:
        expect(not learner.uses("weights"), 'it declares "weights", but refuses them')


def label_order(learner: Learner, data: Dataset) -> None:
    """Check all labels in reverse order, as they are in a table that is sorted otherwise."""
    reverse = {
        index: [(replace(a, labels=a.labels[::-1]), len(a.labels) - 1 - data.column(index))]
        for index, a in enumerate(data.attributes)
        if a.is_nominal
    }
    _check_changes(learner, data, {"with the labels reversed": data.with_columns(reverse)})


def groups(learner: Learner, data: Dataset) -> None:
    """Check that a group and a time are no predictors, even if they give the class away."""
    name = unique_name("site", set(data.names))
    ranks = data.column(data.class_index).argsort(kind="stable").argsort()
    last, sites = len(data.attributes) - 1, (ranks % 3 + 3 * (ranks * 4 // len(data))) * 1.0

    def with_sites(values: Floats) -> Dataset:
        columns = [(data.attributes[last], data.column(last)), (Attribute(name), values)]
        return data.with_columns({last: columns})

    for role in ("group", "time"):
        model = learner.fit(with_dependence(with_sites(sites), **{role: name}))
        same = agree(model.predict(with_sites(sites[::-1])), model.predict(with_sites(sites)))
        expect(same, f"it predicts from the rows' {role}; use only the columns data.used_places")
