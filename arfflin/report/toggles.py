"""Weka's `-toggle`, which switches single measures of the report off or on."""

import numpy as np

from arfflin.common.errors import UsageError, did_you_mean
from arfflin.common.text import format_number
from arfflin.core.predictions import Predictions
from arfflin.report.class_tables import HEADINGS

LEVEL = 0.95
_LINES = {
    "correct": "Correctly Classified",
    "incorrect": "Incorrectly Classified",
    "kappa": "Kappa statistic",
    "total cost": "Total Cost",
    "average cost": "Average Cost",
    "kb relative": "K&B Relative",
    "kb information": "K&B Information",
    "correlation": "Correlation coefficient",
    "complexity 0": "Class complexity | order 0",
    "complexity scheme": "Class complexity | scheme",
    "complexity improvement": "Complexity improvement",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
    "rae": "Relative absolute error",
    "rrse": "Root relative squared error",
}
"""How the summary's line starts, for each measure that is there unless it is toggled."""
_ADDED = {"coverage": "Coverage of cases", "region size": "Mean rel. region size"}


def parse_toggles(text: str) -> frozenset[str]:
    """Return the names in a list with commas, in lower case."""
    names = frozenset(filter(None, (name.strip().lower() for name in text.split(","))))
    known = [*_LINES, *_ADDED, *map(str.lower, HEADINGS)]
    for name in sorted(names - set(known)):
        remedy = did_you_mean(name, known, f"it knows {', '.join(known)}")
        raise UsageError(f"-toggle has no measure {name!r}{remedy}")
    return names


def toggled_summary(summary: str, predictions: Predictions, toggled: frozenset[str]) -> str:
    """Return the lines of `summary` without the `toggled` ones, and with those that it lacks."""
    hidden = tuple(start for name, start in _LINES.items() if name in toggled)
    lines = [line for line in summary.split("\n") if not line.startswith(hidden)]
    if toggled & _ADDED.keys() and predictions.target.is_nominal:
        last = ("UnClassified", "Total Number")
        end = next(index for index, line in enumerate(lines) if line.startswith(last))
        lines[end:end] = [
            f"{title} ({LEVEL} level)".ljust(35) + f"{format_number(100 * share, 4, 12)} %"
            for (name, title), share in zip(_ADDED.items(), _regions(predictions), strict=False)
            if name in toggled
        ]
    return "\n".join(lines)


def _regions(predictions: Predictions) -> tuple[float, ...]:
    """Return how often the likeliest classes up to `LEVEL` hold the actual one, and their share."""
    rows = predictions.labelled
    if not rows.weights.sum() > 0:
        return ()
    order = np.argsort(rows.predicted, axis=1, kind="stable")[:, ::-1]
    ranked = np.take_along_axis(np.nan_to_num(rows.predicted), order, axis=1)
    is_inside = (np.cumsum(ranked, axis=1) - ranked < LEVEL) & (ranked[:, :1] > 0)
    is_covered = (is_inside & (order == rows.actual[:, None])).any(axis=1)
    shares = is_covered, is_inside.mean(axis=1)
    return tuple(float(np.average(share, weights=rows.weights)) for share in shares)
