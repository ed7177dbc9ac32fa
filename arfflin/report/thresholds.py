"""Weka's `-threshold-file`: one class's counts and rates at every threshold."""

import numpy as np

from arfflin.common.errors import UsageError, did_you_mean, quote, quote_list
from arfflin.common.files import PathLike
from arfflin.common.text import format_statistic
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.evaluation.curves import STEPS, ThresholdCurve
from arfflin.evaluation.result import Result
from arfflin.formats.options import WriteOptions
from arfflin.formats.save import write
from arfflin.numerics.scaling import ratio


def write_thresholds(result: Result, path: PathLike, label: str | None = None) -> None:
    """Write the threshold curve of the class `label`, by default the positive one, to `path`."""
    metrics = result.main.metrics
    if not result.main.data.target.is_nominal or not metrics.instances:
        raise UsageError("-threshold-file needs test rows with a nominal class")
    if label is not None and label not in metrics.labels:
        remedy = did_you_mean(label, metrics.labels, f"it has {quote_list(metrics.labels)}")
        raise UsageError(f"the class has no label {quote(label)}{remedy}")
    curve = metrics.curve(metrics.positive if label is None else metrics.labels.index(label))
    write(threshold_table(curve), path, WriteOptions())


def threshold_figures(
    curve: ThresholdCurve, threshold: float, costs: tuple[float, float]
) -> dict[str, str]:
    """Return what `threshold` gives, by title, under the `costs` of a false positive and a miss."""
    (tp, fp), positives, negatives = curve.counts(threshold), curve.positives, curve.negatives
    counts = {"True positives": tp, "False positives": fp, "False negatives": positives - tp}
    counts |= {
        "True negatives": negatives - fp,
        "Cost": costs[0] * fp + costs[1] * (positives - tp),
    }
    shares = {"Correct": (tp + negatives - fp) / (positives + negatives)}
    shares |= {"Precision": ratio(tp, tp + fp), "Recall": tp / positives}
    return {title: format_statistic(count, 6) for title, count in counts.items()} | {
        title: "undefined" if np.isnan(share) else f"{share:.1%}" for title, share in shares.items()
    }


def cheapest_threshold(curve: ThresholdCurve, costs: tuple[float, float]) -> float:
    """Return the one of `STEPS` that costs least, and of several the nearest to a half."""
    steps = STEPS[np.argsort(np.abs(STEPS - 0.5), kind="stable")]
    tp, fp = curve.counts(steps)
    return float(steps[np.argmin(costs[0] * fp - costs[1] * tp)])


def threshold_table(curve: ThresholdCurve) -> Dataset:
    """Return the counts and rates of `curve`, with a row for each threshold.

    The thresholds rise, and end just above the highest score, where nothing is positive.
    """
    tp, fp = np.r_[curve.true_positives[::-1], 0], np.r_[curve.false_positives[::-1], 0]
    fn, tn = curve.positives - tp, curve.negatives - fp
    sample_fraction = (tp + fp) / (curve.positives + curve.negatives)
    expected_positives = (
        sample_fraction * curve.positives
    )  # Weka gives no lift where this is less than one row.
    precision, recall = ratio(tp, tp + fp), ratio(tp, tp + fn)
    columns = {
        "True Positives": tp,
        "False Negatives": fn,
        "False Positives": fp,
        "True Negatives": tn,
        "False Positive Rate": ratio(fp, fp + tn),
        "True Positive Rate": recall,
        "Precision": precision,
        "Recall": recall,
        "Fallout": ratio(fp, fp + tp),
        "FMeasure": np.where(np.isnan(precision + recall), np.nan, ratio(2 * tp, 2 * tp + fp + fn)),
        "Sample Size": sample_fraction,
        "Lift": ratio(tp, np.where(expected_positives < 1, np.nan, expected_positives)),
        "Threshold": np.r_[curve.thresholds[::-1], curve.thresholds[0] + 1e-5],
    }
    attributes = list(map(Attribute, columns))
    return Dataset.from_columns(attributes, list(columns.values()), relation="ThresholdCurve")
