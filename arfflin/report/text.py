"""Weka's report of a run."""

import shlex
from dataclasses import dataclass

from arfflin.common.text import format_number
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


def report(result: Result, contents: Contents = Contents()) -> str:
    parts = []
    if contents.model:
        if flags := result.learner.flags():
            parts.append(f"Options: {shlex.join(flags)}")
        parts += ["=== Classifier model (full training set) ===", result.model.text().rstrip("\n")]
        if result.seconds is not None:
            parts.append(_time_taken("build model", result.seconds))
    for name, evaluation in result.evaluations.items():
        if name != "training" or contents.training:
            parts += _section(name, evaluation, contents)
    return "\n" + "\n\n".join(parts) + "\n"


def section_title(name: str, evaluation: Evaluation) -> str:
    if name == "cross_validation" and evaluation.predictions.target.is_nominal:
        return "Stratified cross-validation"
    return _SECTIONS[name][1]


def _section(name: str, evaluation: Evaluation, contents: Contents) -> list[str]:
    metrics = evaluation.metrics
    parts = [
        _time_taken(_SECTIONS[name][0], evaluation.seconds),
        f"=== {section_title(name, evaluation)} ===",
        summary(metrics, contents.entropy) + "\n",
    ]
    if isinstance(metrics, ClassificationMetrics):
        if contents.per_class:
            parts += ["=== Detailed Accuracy By Class ===", per_class_table(metrics) + "\n"]
        parts += ["=== Confusion Matrix ===", confusion_matrix(metrics) + "\n"]
    return parts


def _time_taken(action: str, seconds: float) -> str:
    return f"Time taken to {action}: {format_number(seconds, 2)} seconds"
