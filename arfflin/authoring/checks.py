"""The conformance suite that every learner should pass."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.authoring.paths import ConformanceError, agree, class_hidden, expect, paths_agree
from arfflin.authoring.samples import accepted, samples
from arfflin.authoring.saved import new_process, save_and_load
from arfflin.authoring.variations import (
    groups,
    label_order,
    offset,
    scaled_weights,
    units,
    wild_value,
)
from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, DataError, capture_notes, did_you_mean
from arfflin.common.flags import split_words
from arfflin.core.capabilities import target_kind
from arfflin.core.component import nested, parse_flags
from arfflin.core.learner import Learner, check_rows, screen
from arfflin.data.attribute import unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.rows import as_dataset


@dataclass(frozen=True)
class Finding:
    """The outcome of one check on one kind of class.

    Attributes:
        check, target: The name of the check, and the kind of class.
        problem: Why it failed, or None.
        exemption: The learner's reason why the check does not apply, in which case it was not run.
    """

    check: str
    target: str
    problem: str | None
    exemption: str = ""

    def __str__(self) -> str:
        remark = self.problem or self.exemption
        return f"{self.check} ({self.target} class)" + (f": {remark}" if remark else "")


def _predictions(learner: Learner, data: Dataset) -> Floats:
    return learner.fit(data).predict(data)


def _nominal_predictors(data: Dataset) -> list[int]:
    return [i for i, a in enumerate(data.attributes) if a.is_nominal and i != data.class_index]


def determinism(learner: Learner, data: Dataset) -> None:
    """Check that two fits of the same data predict alike."""
    same = np.array_equal(_predictions(learner, data), _predictions(learner, data))
    expect(same, "two fits of the same data predict differently; seed what is random")


def input_unchanged(learner: Learner, data: Dataset) -> None:
    """Check that the data stays as it was, also where it needs no preparation and so no copy."""
    numeric = sorted(set(range(len(data.attributes))) - set(_nominal_predictors(data)))
    for given in accepted(learner, [data, data.select(numeric)] if numeric[1:] else [data]):
        before = np.column_stack([given.values, given.weights])
        with suppress(DataError) if given is not data else nullcontext():  # An option names labels.
            _predictions(learner, given)
        after = np.column_stack([given.values, given.weights])
        same = np.array_equal(before, after, equal_nan=True)
        expect(same, "it changed the data that it was given; work on a copy")


def rows_predicted_alone(learner: Learner, data: Dataset) -> None:
    """Check that a prediction does not depend on the other rows of the test set."""
    model, rows = learner.fit(data), range(min(5, len(data)))
    alone = np.concatenate([model.predict(data.take(slice(row, row + 1))) for row in rows])
    same = agree(alone, model.predict(data)[: len(rows)])
    expect(same, "a row's prediction depends on the rows beside it; learn only in fit")


def missing_values(learner: Learner, data: Dataset) -> None:
    """Check missing values in test rows, and in training rows unless `require` refuses them."""
    values, target = data.values.copy(), data.class_index
    values[np.random.default_rng(2).random(values.shape) < 0.15] = np.nan
    values[0] = np.nan
    incomplete = replace(data, values=values)
    learner.fit(data).predict(incomplete)
    labelled = incomplete.with_columns({target: [(data.target, data.column(target))]})
    for given in accepted(learner, [incomplete, labelled]):
        _predictions(learner, given)


def unseen_labels(learner: Learner, data: Dataset) -> None:
    """Check labels that are declared but have no training row, and one that is not declared."""
    seen, strange = data.y != 1 if data.target.is_nominal else np.full(len(data), True), data
    for index in _nominal_predictors(data)[-1:]:
        *others, _ = (attribute := data.attributes[index]).labels
        seen &= data.column(index) != len(others)
        renamed = replace(attribute, labels=(*others, unique_name("new", set(attribute.labels))))
        strange = data.with_columns({index: [(renamed, data.column(index))]})
    model = learner.fit(next(accepted(learner, [data.take(seen)]), data))
    model.predict(data)
    model.predict(strange)


def weights(learner: Learner, data: Dataset) -> None:
    """Check that predictions lean to the heavier of two copies of a row with different classes."""
    low, high = data.y.min(), data.y.max()
    y = np.repeat([float(low), float(high)], len(data))
    twice = data.take(np.tile(np.arange(len(data)), 2))
    twice = twice.with_columns({twice.class_index: [(twice.target, y)]})
    try:
        light, heavy = (
            _predictions(learner, replace(twice, weights=1 + 9.0 * (y == favoured)))
            for favoured in (low, high)
        )
    except DataError:
        expect(not learner.uses("weights"), 'it declares "weights", but refuses them')
        return
    shift = (heavy - light)[:, high] if data.target.is_nominal else (heavy - light) / (high - low)
    leans = shift.mean() > 0.1 or not learner.uses("weights")
    expect(leans, 'it declares "weights", but its predictions do not follow data.weights')


def one_row(learner: Learner, data: Dataset) -> None:
    """Check that it fits one row, or refuses with a `DataError`."""
    try:
        model = learner.fit(data.take(slice(1)))
    except DataError:
        return
    model.predict(data)


CHECKS: tuple[Callable[[Learner, Dataset], None], ...] = (
    class_hidden, paths_agree, determinism, input_unchanged, rows_predicted_alone, missing_values,
    unseen_labels, weights, one_row, save_and_load, new_process, units, offset, wild_value,
    scaled_weights, label_order, groups,
)  # fmt: skip


def _datasets(learner: Learner, data: Any) -> Iterator[Dataset]:
    """Yield the author's data, or else a sample that the learner takes for each kind of class."""
    if data is not None:
        check_rows(learner, data := screen(learner, as_dataset(data)))
        yield data.labelled()
        return
    for target in learner.target_kinds():
        if (sample := next(accepted(learner, samples(target)), None)) is None:
            cause = f"{learner} refuses all the made-up data with a {target} class"
            raise ConformanceError(f"{cause}; give data that it takes, with -t FILE or data=")
        yield sample


def findings(learner: Learner, data: Any = None) -> Iterator[Finding]:
    """Run each check, on a Dataset or DataFrame if one is given, and yield its outcome."""
    checks, exemptions = {c.__name__.replace("_", " "): c for c in CHECKS}, _exemptions(learner)
    for name in exemptions.keys() - checks.keys():
        remedy = did_you_mean(name, checks, f"they are {', '.join(checks)}")
        raise ConformanceError(f"{learner} is exempt from {name!r}, which is no check{remedy}")
    for rows in _datasets(learner, data):
        for name, check in checks.items():
            problem = None if name in exemptions else _problem(check, learner, rows)
            yield Finding(name, target_kind(rows.target), problem, exemptions.get(name, ""))


def _exemptions(learner: Learner) -> dict[str, str]:
    """Return the reasons that the learner, or any learner or filter inside it, declares."""
    return {name: why for part in nested(learner) for name, why in part.exemptions.items() if why}


def _problem(
    check: Callable[[Learner, Dataset], None], learner: Learner, rows: Dataset
) -> str | None:
    own = replace(rows, values=rows.to_numpy().copy(), weights=rows.weights.copy())
    try:
        with capture_notes(), np.errstate(all="ignore"):
            check(learner, own)
    except ArfflinError as error:
        return str(error)
    return None


def checkable(spec: Any) -> Learner:
    """Return the learner that `spec` gives. A bare name or class gets its `example` options."""
    is_name = isinstance(spec, str) and spec.isidentifier()
    kind = Learner.registry.find(spec) if is_name else spec
    if isinstance(kind, type) and issubclass(kind, Learner):
        return kind.create(parse_flags(kind, split_words(kind.example)))
    return Learner.from_spec(spec)


def check_learner(spec: Any, data: Any = None) -> None:
    """Run every check on a registered learner, and raise an `AssertionError` if any fails.

    `spec` is a class, an instance or a name. `data` is a Dataset, or a DataFrame whose last column
    is the class. By default the checks make up data that the learner takes.
    """
    learner = checkable(spec)
    failures = [str(found) for found in findings(learner, data) if found.problem]
    if failures:
        raise ConformanceError("\n".join([f"{learner} fails these checks:", *failures]))
