"""The block of measures under each heading of Weka's report."""

from arfflin.common.text import format_number
from arfflin.core.measure import Measure, with_class_name
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.result import Evaluation

_RATES = {"correct": "accuracy", "incorrect": "error_rate", "unclassified": "unclassified_rate"}
"""The measures whose lines end with another one, as a percentage."""
_BITS = ("kb_information", "prior_entropy", "scheme_entropy", "entropy_gain")


def summary(evaluation: Evaluation, entropy: bool = False) -> str:
    """Return Weka's lines, with those of any further measures before the count of the rows."""
    lines = [_built_in_line(evaluation, name) for name in _names(evaluation, entropy)]
    lines += [
        _line(evaluation, measure, evaluation.scores[str(measure)]) for measure in evaluation.asked
    ]
    lines.append(_built_in_line(evaluation, "instances"))
    if unlabelled := evaluation.unlabelled_instances:
        lines.append("Ignored Class Unknown Instances".ljust(43) + _number(unlabelled))
    return "\n".join(lines)


def _names(evaluation: Evaluation, entropy: bool) -> list[str]:
    if not evaluation.score("instances") > 0:
        return []
    errors, information = ["mae", "rmse"], []
    if evaluation.has_baseline:
        errors += ["relative_absolute_error", "root_relative_squared_error"]
        information = ["relative_kb_information", *_BITS] if entropy else []
    if not evaluation.data.target.is_nominal:
        return ["correlation", *errors, "mse", "r2"]
    unclassified = ["unclassified"] if evaluation.score("unclassified") else []
    return [
        "correct",
        "incorrect",
        "kappa",
        *evaluation.cost_measures,
        *information,
        *errors,
        *unclassified,
    ]


def _built_in_line(evaluation: Evaluation, name: str) -> str:
    if name in evaluation.cost_measures:
        return _line(evaluation, evaluation.cost_measures[name], evaluation.scores[name])
    line = _line(evaluation, BUILT_IN[name], evaluation.score(name))
    if name in _RATES:
        return f"{line}     {_number(100 * evaluation.score(_RATES[name]))} %"
    if name in _BITS:
        return f"{line} bits{_number(evaluation.score(f'mean_{name}'))} bits/instance"
    return line


def _line(evaluation: Evaluation, measure: Measure, value: float) -> str:
    text = f"{_number(100 * value)} %" if measure.is_fraction else _number(value)
    title = with_class_name(measure.title or str(measure), measure, evaluation.data.target)
    return f"{title} ".ljust(35) + text


def _number(value: float) -> str:
    return format_number(value, 4, 12)
