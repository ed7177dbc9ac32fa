"""Weka's report of a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from arfflin.common.text import format_number
from arfflin.core.component import SHARED_SWITCHES, flags_of, weka_join
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.result import Evaluation, Result
from arfflin.report.class_tables import confusion_matrix, per_class_table
from arfflin.report.summary import summary

_SECTIONS = {
    "training": ("test model on training data", "Error on training data"),
    "test": ("test model on test data", "Error on test data"),
    "split": ("test model on test split", "Error on test split"),
    "cross_validation": ("perform cross-validation", "Cross-validation"),
}


@dataclass(frozen=True)
class Contents:
    """Which parts of a report to print."""

    model: bool = True
    training: bool = True
    per_class: bool = True
    entropy: bool = False


def report(
    result: Result, contents: Contents = Contents(), flags: Sequence[str] | None = None
) -> str:
    """Weka's report, blank lines included. `flags` are the learner's, as the user gave them."""
    parts = []
    if contents.model:
        flags = flags_of(result.learner, omit=SHARED_SWITCHES) if flags is None else flags
        if flags:
            parts.append(f"Options: {weka_join(flags)} ")
        parts += ["=== Classifier model (full training set) ===", result.model.text()]
        parts.append(_time_taken("build model", result.seconds or 0))
    for name, evaluation in result.evaluations.items():
        if name != "training" or contents.training:
            parts += _section(name, evaluation, contents)
    return "".join(f"\n{part}\n" for part in parts) + "\n"


def section_title(name: str, evaluation: Evaluation) -> str:
    is_stratified = evaluation.resampling and evaluation.resampling.is_stratified
    if name == "cross_validation" and is_stratified and evaluation.data.target.is_nominal:
        return "Stratified cross-validation"
    return _SECTIONS[name][1]


def _section(name: str, evaluation: Evaluation, contents: Contents) -> list[str]:
    metrics, title = evaluation.metrics, f"=== {section_title(name, evaluation)} ==="
    parts = [
        _time_taken(_SECTIONS[name][0], evaluation.seconds),
        f"\n{title}" if name == "cross_validation" else title,
        summary(evaluation, contents.entropy),
    ]
    if isinstance(metrics, ClassificationMetrics):
        if contents.per_class:
            parts += ["\n=== Detailed Accuracy By Class ===", per_class_table(metrics)]
        parts += ["\n=== Confusion Matrix ===", confusion_matrix(metrics)]
    return parts


def _time_taken(action: str, seconds: float) -> str:
    return f"Time taken to {action}: {format_number(seconds, 2)} seconds"
