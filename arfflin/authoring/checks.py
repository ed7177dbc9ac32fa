"""The conformance suite that every learner should pass."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, DataError, PluginError, capture_notes
from arfflin.common.flags import split_words
from arfflin.core.component import parse_flags
from arfflin.core.learner import Learner, check_attributes
from arfflin.core.loading import load_model
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset

ROWS = 60


class ConformanceError(PluginError, AssertionError):
    """A learner failed one or more checks."""


@dataclass(frozen=True)
class Finding:
    check: str
    target: str
    problem: str | None


def sample(target: str) -> Dataset:
    """Two numbers and a label, with a class that depends on them."""
    random = np.random.default_rng(1)
    first, second = random.normal(size=(2, ROWS))
    colours = np.arange(ROWS) % 3
    y = 2 * first - second + colours + random.normal(size=ROWS)
    last = Attribute("class")
    if target == "nominal":
        y, last = y.argsort().argsort() * 3 // ROWS, Attribute("class", Kind.NOMINAL, tuple("abc"))
    colour = Attribute("colour", Kind.NOMINAL, ("red", "green", "blue"))
    attributes = [Attribute("first"), Attribute("second"), colour, last]
    return Dataset.from_columns(attributes, [first, second, colours, y])


def _sample_for(learner: Learner, target: str) -> Dataset:
    """A learner may refuse nominal attributes, and then gets the labels as numbers."""
    data = sample(target)
    try:
        check_attributes(learner, data)
    except DataError:
        return data.with_columns({2: [(Attribute("colour"), data.column(2))]})
    return data


def _predictions(learner: Learner, data: Dataset) -> Floats:
    return learner.fit(data).predict(data)


def _expect(condition: Any, problem: str) -> None:
    if not condition:
        raise ConformanceError(problem)


def determinism(learner: Learner, data: Dataset) -> None:
    same = np.array_equal(_predictions(learner, data), _predictions(learner, data))
    _expect(same, "two fits of the same data predict differently; seed what is random")


def input_unchanged(learner: Learner, data: Dataset) -> None:
    """Also on the copies that the framework prepares, hence data that needs none."""
    for given in (data, data.select([0, 1, 3])):
        values, weights = given.values.copy(), given.weights.copy()
        _predictions(learner, given)
        same = np.array_equal(given.values, values) and np.array_equal(given.weights, weights)
        _expect(same, "it changed the data that it was given; work on a copy")


def rows_predicted_alone(learner: Learner, data: Dataset) -> None:
    model = learner.fit(data)
    alone = np.concatenate([model.predict(data.take(slice(row, row + 1))) for row in range(5)])
    same = np.allclose(alone, model.predict(data)[:5], rtol=1e-6, atol=1e-9)
    _expect(same, "a row's prediction depends on the rows beside it; learn only in fit")


def missing_values(learner: Learner, data: Dataset) -> None:
    values = data.values.copy()
    values[np.random.default_rng(2).random(values.shape) < 0.15] = np.nan
    values[0, :-1] = np.nan
    gappy = replace(data, values=values)
    learner.fit(data).predict(gappy)
    _predictions(learner, gappy)


def unseen_labels(learner: Learner, data: Dataset) -> None:
    """Labels that are declared but have no training row, and one that is not even declared."""
    seen = data.column("colour") < 2
    model = learner.fit(data.take(seen & (data.y != 1) if data.target.is_nominal else seen))
    model.predict(data)
    if data.attributes[2].is_nominal:
        strange = replace(data.attributes[2], labels=("red", "green", "violet"))
        model.predict(data.with_columns({2: [(strange, data.column(2))]}))


def weights(learner: Learner, data: Dataset) -> None:
    """Each row twice, with two different classes. Predictions must lean to the heavier."""
    twice = data.take(np.tile(np.arange(ROWS), 2))
    second = np.repeat([0.0, 1.0], ROWS)
    twice = twice.with_columns({twice.class_index: [(twice.target, second)]})
    try:
        light, heavy = (
            _predictions(learner, replace(twice, weights=1 + 9.0 * (second == favoured)))
            for favoured in (0, 1)
        )
    except DataError:
        _expect(not learner.uses("weights"), 'it declares "weights", but refuses them')
        return
    shift = (heavy - light)[:, 1] if data.target.is_nominal else heavy - light
    leans = shift.mean() > 0.1 or not learner.uses("weights")
    _expect(leans, 'it declares "weights", but its predictions do not follow data.weights')


def one_row(learner: Learner, data: Dataset) -> None:
    """It may refuse, with a DataError that says why."""
    try:
        model = learner.fit(data.take(slice(1)))
    except DataError:
        return
    model.predict(data)


def save_and_load(learner: Learner, data: Dataset) -> None:
    model = learner.fit(data)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        loaded = load_model(Path(folder, "model.json"))
    same = np.array_equal(loaded.predict(data), model.predict(data))
    _expect(same, "the loaded model predicts differently; keep all that it learned in its fields")
    loaded.text()


CHECKS: tuple[Callable[[Learner, Dataset], None], ...] = (
    determinism, input_unchanged, rows_predicted_alone, missing_values, unseen_labels, weights,
    one_row, save_and_load,
)  # fmt: skip


def findings(learner: Learner) -> Iterator[Finding]:
    for target in learner.target_kinds():
        for check in CHECKS:
            try:
                with capture_notes(), np.errstate(all="ignore"):
                    check(learner, _sample_for(learner, target))
                problem = None
            except ArfflinError as error:
                problem = str(error)
            yield Finding(check.__name__.replace("_", " "), target, problem)


def checkable(spec: Any) -> Learner:
    """The learner that `spec` gives; a bare name or class gets its `example` options."""
    is_name = isinstance(spec, str) and spec.isidentifier()
    kind = Learner.registry.find(spec) if is_name else spec
    if isinstance(kind, type) and issubclass(kind, Learner):
        return kind.create(parse_flags(kind, split_words(kind.example)))
    return Learner.from_spec(spec)


def check_learner(spec: Any) -> None:
    """Run every check on a registered learner, given as a class, an instance or a name."""
    learner = checkable(spec)
    failures = [
        f"{f.check} ({f.target} class): {f.problem}" for f in findings(learner) if f.problem
    ]
    if failures:
        raise ConformanceError("\n".join([f"{learner} fails these checks:", *failures]))
