"""Weka's ClassificationViaRegression."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError
from arfflin.common.options import option
from arfflin.core.capabilities import require_suitable_attributes
from arfflin.core.learner import Learner, MetaLearner
from arfflin.core.model import Model
from arfflin.core.register import register
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.learners.helpers.indicator_model import IndicatorModel, clipped_and_normalised
from arfflin.learners.helpers.masking import masking_notes
from arfflin.linear.summary import Layout, Summary, summarise


class ViaRegressionModel(IndicatorModel):
    def predict(self, data: Dataset) -> Floats:
        numeric = (Attribute(a.name) if a is data.target else a for a in data.attributes)
        return clipped_and_normalised(
            self.fitted_indicators(replace(data, attributes=tuple(numeric)))
        )

    def __str__(self) -> str:
        parts = [
            f"Classifier for class with index {index}:\n\n{regression}\n\n"
            for index, regression in enumerate(self.regressions)
        ]
        return "Classification via Regression\n\n" + "".join(parts)


def _with_indicator(data: Dataset, label: int) -> Dataset:
    """`data` with a numeric class that is 1 for one label."""
    numeric, codes = Attribute(data.target.name), data.column(data.class_index)
    indicator = np.where(np.isnan(codes), np.nan, codes == label)
    return data.with_columns({data.class_index: [(numeric, indicator)]})


def _on_indicator(work: Callable[[Dataset], Any], label: int, data: Dataset) -> Any:
    return work(_with_indicator(data, label))


@register
class ClassificationViaRegression(MetaLearner):
    """One regression for each class, by any learner for a numeric class."""

    weka_name = "weka.classifiers.meta.ClassificationViaRegression"
    targets = {"nominal"}
    example = "-W LinearRegression"

    base: Learner = option(
        "-W",
        "the regression learner, as in -W LinearRegression (Weka's default, M5P, is not here).",
        metavar="LEARNER",
    )

    def validate(self) -> None:
        if "numeric" not in self.base.targets:
            raise UsageError(
                f"{type(self.base).__name__} cannot predict numbers; try -W LinearRegression"
            )

    def require(self, data: Dataset) -> None:
        require_suitable_attributes(self.base, _with_indicator(data, 0))

    def layout(self, data: Dataset) -> Layout | None:
        return self.base.layout(data)

    def fit_summary(self, summary: Summary) -> ViaRegressionModel:
        labels = summary.layout.target.labels
        models = (self.base.fit_summary(summary.for_label(index)) for index in range(len(labels)))
        return ViaRegressionModel(labels=labels, regressions=tuple(models))

    def finish(self, model: ViaRegressionModel, map_blocks: MapBlocks) -> ViaRegressionModel:
        def finished(label: int, regression: Model) -> Model:
            return self.base.finish(
                regression, lambda w: map_blocks(partial(_on_indicator, w, label))
            )

        return model.changed(regressions=tuple(starmap(finished, enumerate(model.regressions))))

    def training_notes(self, data: Dataset, model: Model, confusion_matrix: Floats) -> list[str]:
        cure = "Logistic, or LinearRegressionClassifier --degree 2,"
        return masking_notes(data, model, confusion_matrix, cure) if self.uses_summaries else []

    def fit(self, data: Dataset) -> ViaRegressionModel:
        if layout := self.layout(data):
            return self.finish(self.fit_summary(summarise(data, layout)), data.map_blocks)
        labels = data.target.labels
        models = (self.base.fit(_with_indicator(data, index)) for index in range(len(labels)))
        return ViaRegressionModel(labels=labels, regressions=tuple(models))
