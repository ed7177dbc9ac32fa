"""The block of figures under each heading of Weka's report."""

from arfflin.common.text import format_number
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.metrics import Metrics, RegressionMetrics
from arfflin.linear.numerics import ratio


def summary(metrics: Metrics, entropy: bool = False) -> str:
    lines = []
    if metrics.instances > 0:
        if isinstance(metrics, ClassificationMetrics):
            lines += _classification(metrics, entropy)
        elif isinstance(metrics, RegressionMetrics):
            lines += _regression(metrics)
    lines.append(_line("Total Number of Instances", metrics.instances))
    if metrics.unlabelled_instances > 0:
        name = "Ignored Class Unknown Instances".ljust(43)
        lines.append(_line(name, metrics.unlabelled_instances))
    return "\n".join(lines)


def _number(value: float) -> str:
    return format_number(value, 4, 12)


def _line(name: str, value: float, unit: str = "") -> str:
    return name.ljust(35) + _number(value) + unit


def _errors(metrics: Metrics) -> list[str]:
    absolute = [
        _line("Mean absolute error", metrics.mae),
        _line("Root mean squared error", metrics.rmse),
    ]
    if not metrics.has_baseline:
        return absolute
    return [
        *absolute,
        _line("Relative absolute error", 100 * metrics.relative_absolute_error, " %"),
        _line("Root relative squared error", 100 * metrics.root_relative_squared_error, " %"),
    ]


def _regression(metrics: RegressionMetrics) -> list[str]:
    return [
        _line("Correlation coefficient", metrics.correlation),
        *_errors(metrics),
        _line("Mean squared error", metrics.mse),
        _line("Coefficient of determination", metrics.r2),
    ]


def _classification(metrics: ClassificationMetrics, entropy: bool) -> list[str]:
    def share(name: str, weight: float) -> str:
        return _line(name, weight, f"     {_number(100 * weight / metrics.instances)} %")

    return [
        share("Correctly Classified Instances", metrics.correct),
        share("Incorrectly Classified Instances", metrics.incorrect),
        _line("Kappa statistic", metrics.kappa),
        *(_information(metrics) if entropy and metrics.has_baseline else []),
        *_errors(metrics),
        *([share("UnClassified Instances", metrics.unclassified)] if metrics.unclassified else []),
    ]


def _information(metrics: ClassificationMetrics) -> list[str]:
    def bits(name: str, total: float, weight: float) -> str:
        return _line(name, total, f" bits{_number(ratio(total, weight))} bits/instance")

    sums, classified = metrics.information, metrics.instances - metrics.unclassified
    score, prior, scheme = sums["kb_information"], sums["prior_entropy"], sums["scheme_entropy"]
    return [
        _line("K&B Relative Info Score", 100 * ratio(score, prior), " %"),
        bits("K&B Information Score", score, classified),
        bits("Class complexity | order 0", prior, metrics.instances),
        bits("Class complexity | scheme", scheme, classified),
        bits("Complexity improvement     (Sf)", prior - scheme, classified),
    ]
