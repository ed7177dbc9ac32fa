"""The one way to fit and test a learner, from Python and from the command line."""

import time
from typing import Any

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, UsageError, shown
from arfflin.data.dataset import Dataset
from arfflin.data.schema import Schema, match_texts
from arfflin.evaluation import advice
from arfflin.evaluation.cross_validation import CrossValidator
from arfflin.evaluation.predictions import Predictions, baseline
from arfflin.evaluation.result import Evaluation, Result, measure
from arfflin.evaluation.splits import Folds, percentage_split
from arfflin.linear.summary import merge
from arfflin.plugin.capabilities import require_finite, require_suitable
from arfflin.plugin.learner import Learner
from arfflin.plugin.model import Model, Provenance, Training, with_training

DEFAULT_FOLDS = 10


def evaluate(
    learner: Any,
    data: Dataset,
    *,
    folds: int | None = None,
    seed: int = 1,
    split: float | None = None,
    preserve_order: bool = False,
    test: Dataset | None = None,
    cross_validate: bool = True,
) -> Result:
    """Fit `learner` on `data`, and test it there and on held-out rows.

    The held-out rows are `test`, or those after a `split` percent, or else `folds` folds. A learner
    may be given by its name and flags, or be a scikit-learn estimator. A fitted model is only
    tested, on `data`.
    """
    if isinstance(learner, Model):
        if (folds, split, test) != (None, None, None):
            raise UsageError("a fitted model can only be tested on the data; give its learner")
        return _tested(learner, data)
    learner = Learner.from_spec(learner)
    _check_protocol(folds, split, preserve_order, test, cross_validate)
    require_suitable(learner, data)
    notes = advice.weight_notes(learner, data)
    if split is not None and split < 1:
        notes.append(f"the split is a percentage, so only {split:g}% of the rows are trained on")
    if test is not None:
        test = aligned_test(Schema.of(data), test)
    is_cross_validated = cross_validate and test is None and split is None
    plan = _folds(data, folds, seed, notes) if is_cross_validated else None
    validator = CrossValidator(data, plan) if plan else None

    started = time.perf_counter()
    model = _fit(learner, data, validator)
    seconds = time.perf_counter() - started

    prior = baseline(data)
    evaluations = {"training": score(model, data, prior)}
    if test is not None:
        evaluations["test"] = score(model, test, prior)
    elif split is not None:
        train, rest = map(data.take, percentage_split(data, split, seed, preserve_order))
        evaluations["split"] = score(learner.fit(train), rest, baseline(train))
    elif validator:
        evaluations["cross_validation"] = _cross_validated(learner, validator)
    notes += [*advice.identifier_notes(data), *advice.model_notes(learner, model, evaluations)]
    return Result(learner, model, data, evaluations, seconds, notes)


def _tested(model: Model, data: Dataset) -> Result:
    """Without the training rows there is no baseline, and so no relative error."""
    test = aligned_test(model.schema, data)
    evaluation = score(model, test, baseline(test) * float("nan"))
    return Result(model.require_training().learner, model, test, {"test": evaluation}, None)


def _check_protocol(
    folds: Any, split: Any, preserve_order: bool, test: Dataset | None, cross_validate: bool
) -> None:
    ways = {"folds (-x)": folds, "a split (-split-percentage)": split, "a test set (-T)": test}
    asked = [name for name, value in ways.items() if value is not None]
    if len(asked) > 1:
        raise UsageError(f"{asked[0]} and {asked[1]} are different ways to test; choose one")
    if folds is not None and not cross_validate:
        raise UsageError("folds (-x) and -no-cv contradict each other; choose one")
    if folds is not None and (not hasattr(folds, "__index__") or folds < 2):
        raise UsageError(f"folds (-x) must be a whole number of at least 2, not {folds!r}")
    if split is not None and not 0 < split < 100:
        raise UsageError(f"the split percentage must lie between 0 and 100, not {split:g}")
    if preserve_order and split is None:
        raise UsageError("-preserve-order needs -split-percentage")


def aligned_test(schema: Schema, test: Dataset) -> Dataset:
    """`test` with the training attributes, the class among them."""
    if not len(test):
        raise DataError("there are no rows to test on", test.source)
    aligned = schema.apply(test)
    if match_texts([schema.target.name], test.names) == [None]:
        raise DataError(
            f"there is no class column {shown(schema.target.name)} to test against; "
            "`arfflin predict` needs none",
            test.source,
        )
    require_finite(aligned, range(len(aligned.attributes)))
    return aligned


def _folds(data: Dataset, count: int | None, seed: int, notes: list[str]) -> Folds | None:
    if count is None and len(data) == 1:
        notes.append("one row cannot be cross-validated; only the training error is shown")
        return None
    if count is None and len(data) < DEFAULT_FOLDS:
        count = len(data)
        notes.append(f"{count} rows are too few for ten folds; using leave-one-out (-x {count})")
    return Folds.of(data, count or DEFAULT_FOLDS, seed)


def _fit(learner: Learner, data: Dataset, validator: CrossValidator | None) -> Model:
    """The model of all rows, from the folds' summaries where there are any."""
    if not (summaries := validator and validator.summaries(learner)):
        return learner.fit(data)
    model = learner.finish(learner.fit_summary(merge(summaries)), data.parts)
    return with_training(model, Training(learner, Schema.of(data), (), Provenance.of(data)))


def score(model: Model, data: Dataset, baselines: Floats) -> Evaluation:
    started = time.perf_counter()
    metrics = measure(Predictions.of(data, model.predict(data), baselines))
    return Evaluation(metrics, data, time.perf_counter() - started)


def _cross_validated(learner: Learner, validator: CrossValidator) -> Evaluation:
    started = time.perf_counter()
    metrics = validator.metrics(learner)
    return Evaluation(metrics, validator.data, time.perf_counter() - started, validator.folds.order)
