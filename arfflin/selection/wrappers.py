"""The evaluators that score predictors by cross-validating a learner (Kohavi and John, 1997)."""

from dataclasses import replace
from functools import cache, partial
from typing import Annotated

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.common.input_files import NamesFiles
from arfflin.common.options import option
from arfflin.core.capabilities import require_target
from arfflin.core.component import weka_words
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure, apply_measure, require_measurable
from arfflin.core.register import register
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.random import JavaRandom
from arfflin.evaluation.resample import Resampler
from arfflin.evaluation.resamplings import CrossValidation
from arfflin.selection.base import (
    WEKA_PACKAGE,
    AttributeEvaluator,
    CachedScorer,
    Scorer,
    SubsetEvaluator,
)

MOST_REPEATS = 5
KEPT_INDICES = 5_000_000
"""Up to so many indices of training rows are kept, and not shuffled anew for each subset."""
_MEASURES = {
    "ACC": ("accuracy", "classification accuracy"),
    "RMSE": ("rmse", "RMSE"),
    "MAE": ("mae", "MAE"),
    "F-MEAS": ("weighted_f_measure", "F-measure "),
    "AUC": ("weighted_roc_area", "area under the ROC curve "),
    "AUPRC": ("weighted_prc_area", "area under the precision-recall curve "),
    "CORR-COEFF": ("correlation", "correlation coefficient"),
}
"""By Weka's name, our measure and its words in the report."""


def _splits(folds: int, data: Dataset, seed: int) -> Splits:
    if (splits := CrossValidation.inner_splits(folds, data, seed)) is None:
        raise DataError("one row cannot be cross-validated; give more", data.source)
    if len(splits) * len(data) > KEPT_INDICES:
        return splits
    return replace(splits, trains=cache(lambda: list(splits.trains())))


@register
class OneRAttributeEval(AttributeEvaluator):
    """Scores an attribute by the accuracy of OneR on that attribute alone."""

    weka_name = WEKA_PACKAGE + "OneRAttributeEval"
    targets = {"nominal"}
    takes_unlabelled = True

    on_training: bool = option(
        "-D", "Score on the training rows instead of by cross-validation.", default=False
    )
    inner_seed: int = option("-S", "The random seed of the cross-validation folds.", default=1)
    inner_folds: int = option("-F", "The number of folds.", default=10, minimum=2)
    bucket_size: int = option(
        "-B", "OneR's minimum bucket size for numeric attributes.", default=6, minimum=1
    )

    def merits(self, data: Dataset) -> Floats:
        options = {"bucket_size": self.bucket_size, "keep_identifiers": True}
        rule = Learner.from_spec({"name": "arfflin.OneR", "as_weka": self.as_weka, **options})
        columns = (data.select([index, data.class_index]) for index in data.predictor_places)
        if self.on_training:
            weights = data.weights * (data.y >= 0)
            wrong = (rule.fit(part).predict(part).argmax(axis=1) != data.y for part in columns)
            errors = [weights @ rows / weights.sum() for rows in wrong]
        else:
            splits = _splits(self.inner_folds, data, self.inner_seed)
            measure = Measure.from_spec("arfflin.error_rate")
            errors = [apply_measure(measure, Resampler(c, splits).predict(rule)) for c in columns]
        return (1 - np.array(errors)) * 100

    def describe(self, data: Dataset) -> str:
        way = f"{self.inner_folds} fold cross validation for evaluating attributes"
        way = "training data for evaluation of attributes" if self.on_training else way
        bucket = f"Minimum bucket size for OneR: {self.bucket_size}"
        return f"\tOneR feature evaluator.\n\n\tUsing {way}.\n\t{bucket}\n"


def _measure_with_options(wrapper: "WrapperSubsetEval") -> list[Measure]:
    return [Measure.from_spec(wrapper.measure)] if wrapper.measure.split()[1:] else []


@register
class WrapperSubsetEval(SubsetEvaluator):
    """Scores a subset of attributes by cross-validating a learner on it."""

    weka_name = WEKA_PACKAGE + "WrapperSubsetEval"
    takes_unlabelled = True
    unsupported_flags = {"-IRclass": "the measure of one class"}

    base: Learner = option(
        "-B",
        "The learner whose cross-validation scores a subset.",
        default="arfflin.ZeroR",
        metavar="LEARNER",
    )
    inner_folds: int = option("-F", "The number of folds.", default=5, minimum=2)
    threshold: float = option(
        "-T",
        "Repeat the cross-validation, up to five times, while the scores' standard deviation "
        "exceeds this fraction of their mean.",
        default=0.01,
    )
    inner_seed: int = option("-R", "The random seed of the cross-validation folds.", default=1)
    measure: Annotated[str, NamesFiles(_measure_with_options)] = option(
        "-E",
        "The measure to optimise: a name from `arfflin measures`, or "
        f"one of {', '.join(_MEASURES)}.",
        default="DEFAULT",
    )

    def _measure(self, data: Dataset) -> tuple[str, str]:
        usual = "ACC" if data.target.is_nominal else "RMSE"
        name = usual if self.measure.upper() == "DEFAULT" else self.measure.upper()
        ours, words = _MEASURES.get(name, (self.measure, self.measure))
        of_probabilities = data.target.is_nominal and name in ("RMSE", "MAE")
        return ours, f"{words} (probability estimates)" if of_probabilities else words

    def scorer(self, data: Dataset) -> Scorer:
        require_target(type(self.base).__name__, self.base.targets, data)
        measure = Measure.from_spec(self._measure(data)[0])
        require_measurable(measure, data.target)
        repeats, random = [], JavaRandom(self.inner_seed)
        for _ in range(MOST_REPEATS if self.threshold >= 0 else 1):
            repeats.append(_splits(self.inner_folds, data, random.seed))
            # Each repeat draws on from where the shuffles of the last one ended.
            for size in (len(data), *(len(data) - len(test) for test in repeats[-1].tests)):
                random.below(np.arange(size, 1, -1))
        return CachedScorer(data, partial(self._score, measure, repeats))

    def _score(self, measure: Measure, repeats: list[Splits], data: Dataset) -> float:
        learner = self.base if data.predictors else Learner.from_spec("arfflin.ZeroR")
        scores = []
        for splits in repeats:
            scores.append(apply_measure(measure, Resampler(data, splits).predict(learner)))
            # As in Weka, the spread of an accuracy is measured against the error rate.
            size = 1 - np.mean(scores) if str(measure) == "accuracy" else abs(np.mean(scores))
            if len(scores) > 1 and not np.std(scores) > self.threshold * size:
                break
        mean = float(np.nan_to_num(np.mean(scores)))
        return mean if measure.higher_is_better else -mean

    def describe(self, data: Dataset) -> str:
        name, *flags = weka_words(self.base)
        return (
            f"\tWrapper Subset Evaluator\n\tLearning scheme: {name}\n"
            f"\tScheme options: {''.join(flag + ' ' for flag in flags)}\n"
            f"\tSubset evaluation: {self._measure(data)[1]}\n"
            f"\tNumber of folds for accuracy estimation: {self.inner_folds}\n"
        )
