"""Weka's RandomForest (Breiman, 2001), grown by scikit-learn."""

import math
from typing import Any

from arfflin import Dataset, Model, format_number, option, register
from arfflin.learners.scikit.families import on_standardised
from arfflin.learners.scikit.weka_engines import OTHER_ENGINE, EngineLearner


class WekaForestModel(Model):
    """A `forest`, and its accuracy or R² on the rows that each tree left out, if that was asked."""

    forest: Model
    out_of_bag: dict[str, float]

    def predict(self, data: Dataset) -> Any:
        """Return numbers of shape (rows,), or probabilities of shape (rows, labels)."""
        return self.forest.predict(data)

    def notes(self) -> list[str]:
        """Return any warnings of scikit-learn's."""
        return self.forest.notes()

    def details(self) -> dict[str, Any]:
        """Return the forest's details, and any out-of-bag measure, for JSON."""
        return self.forest.details() | ({"out_of_bag": self.out_of_bag} if self.out_of_bag else {})

    def __str__(self) -> str:
        lines = (f"Out-of-bag {name}: {format_number(v, 4)}" for name, v in self.out_of_bag.items())
        return "\n\n".join(["RandomForest", str(self.forest), *lines])


@register
class WekaRandomForest(EngineLearner):
    """A random forest with Weka's flags and defaults, fitted by scikit-learn."""

    weka_name = "weka.classifiers.trees.RandomForest"
    caveat = OTHER_ENGINE.format("RandomForest")
    example = "-I 5"
    ignored_flags = {
        "-B": 0,
        "-attribute-importance": 0,
        "-store-out-of-bag-predictions": 0,
        "-output-out-of-bag-complexity-statistics": 0,
    }
    unsupported_flags = {"-N": "backfitting", "-U": "unclassified rows", "-print": "every tree"}

    bag_percent: int = option(
        "-P",
        "The size of each bootstrap sample, as a percentage of the training rows.",
        default=100,
        minimum=1,
        maximum=100,
    )
    out_of_bag: bool = option("-O", "Report the out-of-bag error.", default=False)
    trees: int = option("-I", "The number of trees.", default=100, minimum=1)
    slots: int = option(
        "-num-slots", "The number of cores to use. 0 means all of them.", default=1, minimum=0
    )
    features: int = option(
        "-K", "The number of columns to try at each node. 0 means log2(predictors) + 1.", default=0
    )
    leaf_size: float = option("-M", "The minimum number of rows in a leaf.", default=1.0, minimum=0)
    variance: float = option(
        "-V",
        "The minimum share of a numeric class's variance that a node needs to be split.",
        default=0.001,
        minimum=0,
    )
    seed: int = option("-S", "The random seed.", default=1, minimum=0, maximum=2**32 - 1)
    depth: int = option(
        "-depth", "The maximum depth of a tree. 0 means no limit.", default=0, minimum=0
    )

    def fit(self, data: Dataset) -> WekaForestModel:
        """Return the forest of `data`."""
        self._import_library()
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        is_nominal, width = data.target.is_nominal, len(data.predictors)
        forest = (RandomForestClassifier if is_nominal else RandomForestRegressor)(
            self.trees,
            criterion="entropy" if is_nominal else "squared_error",
            max_depth=self.depth or None,
            min_samples_leaf=max(math.ceil(self.leaf_size), 1),
            max_features=min(self.features, width) if self.features > 0 else width.bit_length(),
            oob_score=self.out_of_bag,
            max_samples=None if self.bag_percent == 100 else self.bag_percent / 100,
            n_jobs=self.slots or -1,
            random_state=self.seed,
        )
        model = self.fit_estimator(on_standardised(forest), data).as_arrays("RandomForest")
        tried = f"{self.trees} trees, which try {forest.max_features} of {width} columns at a node"
        score = getattr(forest, "oob_score_", None)
        return WekaForestModel(
            forest=model.changed(
                description="\n\n".join([*model.conditioning.sentences(data), tried])
            ),
            out_of_bag={} if score is None else {"accuracy" if is_nominal else "r2": float(score)},
        )

    def _adapt(self, estimator: Any, given: Dataset, unit: float) -> None:
        """scikit-learn stops by a node's gain, which is at most its variance times its share."""
        if not given.target.is_nominal:
            least = self.variance * given.y.var() / len(given)
            estimator[-1].set_params(min_impurity_decrease=least)

    def sample_weights(self, data: Dataset) -> Any:
        """Return weights with the mean 1, so that a bag's size follows the number of rows."""
        return data.weights / data.weights.mean()
