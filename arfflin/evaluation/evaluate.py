"""The one way to fit and test a learner, from Python and from the command line."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from arfflin.common.arrays import Floats
from arfflin.common.departures import collect_departures, record_departure
from arfflin.common.errors import DataError, UsageError
from arfflin.core.capabilities import (
    has_only_identifiers,
    require_finite,
    require_suitable,
    require_suitable_attributes,
    unused_identifiers,
)
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import identifier_note
from arfflin.data.schema import Schema, require_class_column, require_known_classes
from arfflin.evaluation import advice
from arfflin.evaluation.in_memory import Fit, score
from arfflin.evaluation.predictions import baseline
from arfflin.evaluation.result import Evaluation, Result
from arfflin.evaluation.splits import Folds, Split, percentage_split

if TYPE_CHECKING:
    from arfflin.evaluation.streaming import StreamedFit
    from arfflin.formats.streaming.stream import Stream

DEFAULT_FOLDS = 10


def evaluate(
    learner: Any,
    data: "Dataset | Stream",
    *,
    folds: int | None = None,
    seed: int = 1,
    split: float | None = None,
    preserve_order: bool = False,
    test: "Dataset | Stream | None" = None,
    cross_validate: bool = True,
    as_weka: bool = False,
) -> Result:
    """Fit `learner` on `data`, and test it there and on held-out rows.

    The held-out rows are `test`, or those after a `split` percent, or else `folds` folds. A learner
    may be given by its name and flags, or be a scikit-learn estimator. A fitted model is only
    tested, on `data`. `as_weka` turns off the defaults that depart from Weka's answer.
    """
    if not hasattr(data, "classes") and not isinstance(data, Dataset):
        raise DataError("evaluate takes a Dataset; see arfflin.load and Dataset.from_pandas")
    if isinstance(learner, Model):
        if (folds, split, test) != (None, None, None):
            raise UsageError("a fitted model can only be tested on the data; give its learner")
        with collect_departures() as reasons:
            evaluation = _tested(learner, data, baselines=None)
        recipe, notes = learner.require_training().learner, advice.departure_notes(reasons)
        return Result(recipe, learner, evaluation.data, {"test": evaluation}, None, notes)
    learner = Learner.from_spec(learner)
    learner = learner.with_options(as_weka=True) if as_weka else learner
    data = _screened(learner, data)
    _check_protocol(folds, split, preserve_order, test, cross_validate)
    classes, sample = _checked(learner, data)
    notes = advice.weight_notes(learner, sample) + advice.split_notes(split)
    if isinstance(test, Dataset):
        test = aligned_test(
            Schema.of(sample, [a.name for a in sample.attributes if a.is_identifier]), test
        )
    is_cross_validated = cross_validate and test is None and split is None
    plan = _folds(classes, folds, seed, notes) if is_cross_validated else None
    sides = None if split is None else percentage_split(classes, split, seed, preserve_order)

    started = time.perf_counter()
    with collect_departures() as in_model:
        fit = _fit(learner, data, plan, sides)
    seconds = time.perf_counter() - started
    with collect_departures() as in_tests:
        evaluations = fit.evaluations()
        if test is not None:
            evaluations["test"] = _tested(fit.model, test, baseline(classes))
    notes += advice.identifier_notes(sample)
    notes += advice.model_notes(learner, fit.model, sample, evaluations)
    part = "in some folds " if plan else "for the split " if sides else ""
    departures = advice.departure_notes(in_model, notes)
    departures += advice.departure_notes(in_tests - in_model, prefix=part)
    return Result(learner, fit.model, classes, evaluations, seconds, departures + notes)


def _screened(learner: Learner, data: "Dataset | Stream") -> "Dataset | Stream":
    if isinstance(data, Dataset):
        return learner.screened(data)
    return learner.screened(data)


def _checked(learner: Learner, data: "Dataset | Stream") -> tuple[Dataset, Dataset]:
    """A dataset with every row's class, and one with every attribute: in memory, `data`."""
    if isinstance(data, Dataset):
        require_suitable(learner, data)
        return data, data
    from arfflin.evaluation import streaming

    streaming.require_streamable(learner)
    if not len(data):
        raise DataError("there are no rows to learn from", data.header.source)
    require_suitable_attributes(learner, data.header)
    return data.classes, replace(data.sample(), attributes=data.header.attributes)


def _fit(
    learner: Learner, data: "Dataset | Stream", folds: Folds | None, split: Split | None
) -> "Fit | StreamedFit":
    if isinstance(data, Dataset):
        return Fit(learner, data, folds, split)
    if has_only_identifiers(learner, data.header):
        record_departure(identifier_note(unused_identifiers(learner, data.header)))
        return Fit(Learner.from_spec("ZeroR"), data.classes, folds, split)
    from arfflin.evaluation.streaming import StreamedFit

    return StreamedFit(learner, data, folds, split)


def _tested(model: Model, test: "Dataset | Stream", baselines: Floats | None) -> Evaluation:
    """Without the training rows' `baselines` there are no relative errors."""
    if not len(test):
        header = test if isinstance(test, Dataset) else test.header
        raise DataError("there are no rows to test on", header.source)
    if not isinstance(test, Dataset):
        from arfflin.evaluation import streaming

        return streaming.tested(model, test, baselines)
    test = aligned_test(model.schema, test)
    return score(model, test, baseline(test) * float("nan") if baselines is None else baselines)


def _check_protocol(
    folds: Any, split: Any, preserve_order: bool, test: Any, cross_validate: bool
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
    require_known_classes(schema.target, test)
    aligned = schema.apply(test)
    require_class_column(schema, test)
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
