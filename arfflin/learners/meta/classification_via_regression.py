"""Weka's ClassificationViaRegression, after Frank, Wang, Inglis, Holmes and Witten (1998)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

from arfflin import (
    Attribute,
    Dataset,
    Floats,
    Learner,
    MapBlocks,
    MetaLearner,
    Model,
    SummaryFit,
    UsageError,
    check_attributes,
    option,
    register,
    summary_fit_of,
)
from arfflin.learners.linear.models.indicator_model import (
    IndicatorModel,
    clipped_and_normalised,
    left_out_probabilities,
    with_indicator,
)
from arfflin.learners.linear.models.linear_model import LinearModel
from arfflin.learners.linear.models.masking import masking_notes
from arfflin.linear.summaries.summary import AnySummary


class ViaRegressionModel(IndicatorModel):
    """An indicator model whose regressions may come from any learner."""

    def predict(self, data: Dataset) -> Floats:
        """Return the clipped and normalised indicators, of shape (rows, classes)."""
        numeric = (Attribute(a.name) if a is data.target else a for a in data.attributes)
        return clipped_and_normalised(
            self.fitted_indicators(replace(data, attributes=tuple(numeric)))
        )

    def training_notes(self, data: Dataset, evaluation: Any) -> list[str]:
        """Return a note if linear regressions mask a class in the training rows `data`."""
        if not all(isinstance(regression, LinearModel) for regression in self.regressions):
            return []
        remedy = "Logistic, or LinearRegressionClassifier --degree 2,"
        return masking_notes(self, data, evaluation.confusion_matrix, remedy)

    def __str__(self) -> str:
        parts = [
            f"Classifier for class with index {index}:\n\n{regression}\n\n"
            for index, regression in enumerate(self.regressions)
        ]
        return "Classification via Regression\n\n" + "".join(parts)


def _on_indicator(function: Callable[[Dataset], Any], label: int, data: Dataset) -> Any:
    return function(with_indicator(data, label))


def _fit_each(fit: Callable[[AnySummary], Model], summary: AnySummary) -> ViaRegressionModel:
    labels = summary.layout.target.labels
    models = (fit(summary.for_label(index)) for index in range(len(labels)))
    return ViaRegressionModel(labels=labels, regressions=tuple(models))


def _refine_each(
    refine: Callable[[Model, MapBlocks], Model], model: ViaRegressionModel, map_blocks: MapBlocks
) -> ViaRegressionModel:
    def refined(label: int, regression: Model) -> Model:
        return refine(
            regression, lambda function: map_blocks(partial(_on_indicator, function, label))
        )

    return model.changed(regressions=tuple(starmap(refined, enumerate(model.regressions))))


@register
class ClassificationViaRegression(MetaLearner):
    """Classifies by fitting one regression model to a 0/1 indicator of each class."""

    weka_name = "weka.classifiers.meta.ClassificationViaRegression"
    targets = {"nominal"}

    base: Learner = option(
        "-W",
        "The regression learner, as in -W LinearRegression.",
        default="M5P",
        metavar="LEARNER",
    )

    def validate(self) -> None:
        """Refuse a base learner that cannot predict numbers."""
        if "numeric" not in self.base.targets:
            raise UsageError(
                f"{type(self.base).__name__} cannot predict numbers; try -W LinearRegression"
            )

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner cannot take its attributes."""
        check_attributes(self.base, with_indicator(data, 0))

    def summary_fit(self) -> SummaryFit | None:
        """Return the base learner's fit from summaries, applied to each class, or None."""
        if (base_fit := summary_fit_of(self.base)) is None:
            return None
        refine = base_fit.refine and partial(_refine_each, base_fit.refine)
        quick = base_fit.leave_one_out and partial(
            left_out_probabilities, base_fit.leave_one_out, clipped_and_normalised
        )
        fit = partial(_fit_each, base_fit.fit)
        return replace(base_fit, fit=fit, refine=refine, leave_one_out=quick)

    def fit(self, data: Dataset) -> ViaRegressionModel:
        """Return a model with one regression on `data` for each class."""
        labels = data.target.labels
        models = (self.base.fit(with_indicator(data, index)) for index in range(len(labels)))
        return ViaRegressionModel(labels=labels, regressions=tuple(models))
