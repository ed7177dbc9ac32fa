"""Weka's report of a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from arfflin.common.departures import collect_departures
from arfflin.common.errors import capture_notes
from arfflin.common.text import format_number, format_table
from arfflin.core.component import SHARED_SWITCHES, flags_of, weka_join
from arfflin.core.costs import format_costs
from arfflin.core.learner import fit_model
from arfflin.evaluation.result import Evaluation, Result
from arfflin.report.class_tables import confusion_matrix, per_class_table
from arfflin.report.held_out import fold_rows, importance_caption, importance_rows
from arfflin.report.summary import summary
from arfflin.report.toggles import toggled_summary

TESTED = {
    "training": "on training data",
    "test": "on test data",
    "split": "on test split",
    "cross_validation": "under cross-validation",
}
"""How the report, the lists of predictions and the page refer to each evaluation."""


@dataclass(frozen=True)
class Contents:
    """The parts of a report to print.

    Attributes:
        model: Whether to print the model.
        training: Whether to print the error on the training data.
        per_class: Whether to print the table of each class's metrics.
        entropy: Whether to print the information-theoretic measures.
        per_fold: Whether to print each fold's measures, with their mean and spread.
        fold_models: Whether to print the model of each training fold.
        toggled: The measures that Weka's `-toggle` switches off or on, in lower case.
    """

    model: bool = True
    training: bool = True
    per_class: bool = True
    entropy: bool = False
    per_fold: bool = False
    fold_models: bool = False
    toggled: frozenset[str] = frozenset()


def report(
    result: Result,
    contents: Contents = Contents(),
    flags: Sequence[str] | None = None,
    model_text: str | None = None,
) -> str:
    """Return Weka's report of `result`, with its blank lines.

    Parameters:
        contents: The parts to print.
        flags: The learner's flags as the user gave them. By default they come from its options.
        model_text: What to print for the model, if not its own text.
    """
    parts = []
    if contents.model:
        flags = flags_of(result.learner, omit=SHARED_SWITCHES) if flags is None else flags
        if flags:
            parts.append(f"Options: {weka_join(flags)} ")
        parts += ["=== Classifier model (full training set) ===", model_text or result.model.text()]
        parts.append(_time_taken("build model", result.seconds or 0))
    if (costs := result.main.cost_matrix) is not None:
        parts += ["=== Evaluation Cost Matrix ===", format_costs(costs)]
    for name, evaluation in result.evaluations.items():
        if contents.fold_models and evaluation.splits:
            parts += _fold_models(result, name, evaluation)
        if name != "training" or contents.training:
            parts += _section(name, evaluation, contents)
    return "".join(f"\n{part}\n" for part in parts) + "\n"


def _fold_models(result: Result, name: str, evaluation: Evaluation) -> list[str]:
    """Return a heading and the text for each training set's model, which is fitted again."""
    trains = (train for splits in evaluation.splits for train in splits.trains())
    parts = []
    for number, train in enumerate(trains, 1):
        with capture_notes(), collect_departures():  # The evaluation has said all that.
            text = fit_model(result.learner, result.data.take(train)).text()
        if name == "split":
            return ["=== Classifier model (training split) ===", text]
        parts.append(f"=== Classifier model (training fold {number}) ===\n\n{text}")
    return ["\n".join(parts).removesuffix("\n")]


def _section(name: str, evaluation: Evaluation, contents: Contents) -> list[str]:
    metrics, is_nominal = evaluation.metrics, evaluation.data.target.is_nominal
    action, title = f"test model {TESTED[name]}", f"=== Error {TESTED[name]} ==="
    if name == "cross_validation":
        action, title = "perform cross-validation", f"\n=== {evaluation.title} ==="
    if evaluation.repeats > 1:
        title = f"{title.removesuffix(' ===')}, {evaluation.repeats} repeats pooled ==="
    parts = [_time_taken(action, evaluation.seconds), title, summary(evaluation, contents.entropy)]
    parts[-1] = toggled_summary(parts[-1], evaluation.predictions, contents.toggled)
    if is_nominal:
        if contents.per_class:
            parts += [
                "\n=== Detailed Accuracy By Class ===",
                per_class_table(metrics, contents.toggled),
            ]
        parts += ["\n=== Confusion Matrix ===", confusion_matrix(metrics)]
    if contents.per_fold and evaluation.splits:
        parts += ["\n=== Each fold ===", format_table(fold_rows(evaluation))]
    if importance := evaluation.importance:
        parts += ["\n=== Permutation importance ===", importance_caption(importance)]
        parts.append(format_table(importance_rows(importance)))
    return parts


def _time_taken(action: str, seconds: float) -> str:
    return f"Time taken to {action}: {format_number(seconds, 2)} seconds"
