"""The evaluate loop for a dataset that is in memory."""

import time

from arfflin.common.arrays import Floats
from arfflin.core.learner import Learner, attach
from arfflin.core.model import Model, Provenance
from arfflin.data.dataset import Dataset
from arfflin.evaluation.cross_validation import CrossValidator
from arfflin.evaluation.predictions import Predictions, baseline
from arfflin.evaluation.result import Evaluation, measure
from arfflin.evaluation.splits import Folds, Split
from arfflin.linear.summary import merge


class Fit:
    def __init__(
        self, learner: Learner, data: Dataset, folds: Folds | None, split: Split | None
    ) -> None:
        self.learner, self.data, self.split = learner, data, split
        self.validator = CrossValidator(data, folds) if folds else None
        self.model = self._model_of_all_rows()

    def _model_of_all_rows(self) -> Model:
        """From the folds' summaries, where there are any."""
        learner, data = self.learner, self.data
        if not (summaries := self.validator and self.validator.summaries(learner)):
            return learner.fit(data)
        model = learner.finish(learner.fit_summary(merge(summaries)), data.map_blocks)
        return attach(learner, model, data, (), Provenance.of(data))

    def evaluations(self) -> dict[str, Evaluation]:
        found = {"training": score(self.model, self.data, baseline(self.data))}
        if self.split:
            train, test = map(self.data.take, self.split)
            found["split"] = score(self.learner.fit(train), test, baseline(train))
        elif self.validator:
            started = time.perf_counter()
            metrics = self.validator.metrics(self.learner)
            seconds = time.perf_counter() - started
            found["cross_validation"] = Evaluation(
                metrics, self.data, seconds, self.validator.folds.order
            )
        return found


def score(model: Model, data: Dataset, baselines: Floats) -> Evaluation:
    started = time.perf_counter()
    metrics = measure(Predictions.of(data, model.predict(data), baselines))
    return Evaluation(metrics, data, time.perf_counter() - started)
