"""Weka's CostSensitiveClassifier."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Floats,
    InputFile,
    JavaRandom,
    Learner,
    MetaLearner,
    Model,
    NamesFiles,
    UsageError,
    check_attributes,
    cost_matrix,
    cost_text,
    format_costs,
    option,
    quote,
    record_departure,
    register,
    weka_text,
)
from arfflin.learners.meta.boosting import require_kind
from arfflin.learners.meta.weighted_rows import sample_by_weight, unweighted
from arfflin.learners.rules.zero_r import ZeroR
from arfflin.numerics.scaling import ordered_sum


class CostSensitiveModel(Model):
    """A classifier, with the costs that it was fitted or decides by.

    Attributes:
        description: Weka's line that names the learner inside.
        costs: The costs, of shape (actual classes, predicted classes).
        minimizes: Whether it predicts the cheapest label. If not, `model` knows the costs.
        model: The model of the learner inside.
    """

    description: str
    costs: np.ndarray
    minimizes: bool
    model: Model

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the cheapest labels (rows,), or else probabilities of shape (rows, classes)."""
        probabilities = self.model.predict(data)
        if not self.minimizes:
            return probabilities
        # A sum in a fixed order breaks ties alike, however many rows are predicted together.
        expected = sum(p[:, None] * row for p, row in zip(probabilities.T, self.costs, strict=True))
        return np.argmin(expected, axis=1)

    def graph(self) -> str | None:
        """Return the inner model's graph, if it has one."""
        return self.model.graph()

    def notes(self) -> list[str]:
        """Return the inner model's notes."""
        return self.model.notes()

    def details(self) -> dict[str, Any]:
        """Return the inner model's details and the costs for JSON."""
        return self.model.details() | {"cost_matrix": self.costs}

    def __str__(self) -> str:
        way = "reweighted training instances"
        if self.minimizes:
            way = "minimized expected misclasification cost"  # The spelling is Weka's.
        return (
            f"CostSensitiveClassifier using {way}\n\n{self.description}\n\n"
            f"Classifier Model\n{self.model}\n\nCost Matrix\n{format_costs(self.costs)}\n"
        )


def _files_on_demand(learner: "CostSensitiveClassifier") -> list[Path]:
    """Return the files of costs among which the name of the data will choose."""
    return [] if learner.cost_matrix else sorted(Path(learner.cost_folder or "").glob("*.cost"))


@register
class CostSensitiveClassifier(MetaLearner):
    """Makes a classifier cost-sensitive, by reweighting rows or by minimising expected cost."""

    weka_name = "weka.classifiers.meta.CostSensitiveClassifier"
    targets = {"nominal"}
    example = "-cost-matrix '{0 1 2}' -W NaiveBayes"

    cost_file: InputFile | None = option(
        "-C", "The file that holds the cost matrix.", default=None, metavar="FILE"
    )
    cost_matrix: str | None = option(
        "-cost-matrix",
        'The cost matrix, with a row for each actual label, as in "[0 1; 5 0]".',
        default=None,
        metavar="MATRIX",
    )
    cost_folder: Annotated[str | None, NamesFiles(_files_on_demand)] = option(
        "-N",
        "The folder that holds RELATION.cost, which is read if neither -C nor -cost-matrix is "
        "given. Default: the working folder.",
        default=None,
        metavar="FOLDER",
    )
    seed: int = option(
        "-S",
        "The random seed for resampling, which is used if the base learner accepts no weights.",
        default=1,
    )
    minimize: bool = option(
        "-M",
        "Predict the label with the minimum expected cost instead of reweighting the rows.",
        default=False,
    )
    base: Learner = option(
        "-W", "The classifier to make cost-sensitive.", default=ZeroR(), metavar="LEARNER"
    )

    def __post_init__(self) -> None:
        # The file is read once, so that a saved model or another machine has no need of it.
        given = [costs for costs in (self.cost_file, self.cost_matrix) if costs is not None]
        if len(given) > 1:
            raise UsageError("-C and -cost-matrix both give the costs; choose one")
        object.__setattr__(self, "cost_matrix", cost_text(given[0]) if given else None)
        object.__setattr__(self, "cost_file", None)
        super().__post_init__()

    def validate(self) -> None:
        """Refuse a base learner that cannot predict labels."""
        require_kind(self.base, "nominal")

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the costs do not fit its class, or the base learner cannot take it."""
        self._costs(data)
        check_attributes(self.base, data if self.base.uses("weights") else unweighted(data))

    def uses(self, ability: str) -> bool:
        """Weights always count, since a learner that takes none gets a sample."""
        return ability == "weights" or super().uses(ability)

    def fit(self, data: Dataset) -> CostSensitiveModel:
        """Fit the base learner on `data`, reweighted unless the costs act when predicting."""
        costs, rows = self._costs(data), data.labelled()
        if not self.minimize:
            rows = replace(rows, weights=rows.weights * self._factors(costs, rows)[rows.y])
            rows = rows.with_history(is_reweighted=True)
        if not self.base.uses("weights") and (rows.is_weighted or not self.minimize):
            rows = sample_by_weight(rows, JavaRandom(self.seed))
        return CostSensitiveModel(
            description=weka_text(self.base),
            costs=costs,
            minimizes=self.minimize,
            model=self.base.fit(rows),
        )

    def _costs(self, data: Dataset) -> Floats:
        if self.cost_matrix is not None:
            return cost_matrix(self.cost_matrix, data.target)
        name = f"{data.relation}.cost"
        file = Path(self.cost_folder or "", name)
        if Path(name).name != name or not os.path.isfile(file):  # noqa: PTH113  It never raises.
            raise UsageError(
                f"there are no costs, and no file {quote(str(file), 200)}; "
                'give -C FILE, or -cost-matrix "[0 1; 5 0]"'
            )
        return cost_matrix(file, data.target)

    def _factors(self, costs: Floats, data: Dataset) -> Floats:
        """Return each class's factor (classes,): what its errors cost, keeping the total weight."""
        # Taking a constant from a row changes no decision. Weka takes it from the column.
        by_row, by_column = costs - costs.diagonal()[:, None], costs - costs.diagonal()
        regrets = by_column if self.as_weka else by_row
        if not (self.as_weka or np.array_equal(by_row, by_column)):
            record_departure("each error's cost is counted from that of its row's right answer")
        totals = np.bincount(data.y, data.weights, len(costs)).astype(float)
        sums = regrets.sum(axis=1)
        if regrets.min() < 0:
            cause = "an error costs less than a right answer, which no weight can express"
            raise DataError(f"{cause}; correct the cost matrix, or add -M")
        if not sums @ totals > 0:
            raise DataError("no error on these rows has a cost; correct the cost matrix")
        return sums * ordered_sum(totals) / ordered_sum(sums * totals)
