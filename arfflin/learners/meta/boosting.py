"""What the boosting learners share."""

from arfflin import (
    Attribute,
    Dataset,
    Floats,
    Learner,
    MetaLearner,
    UsageError,
    check_attributes,
    option,
)
from arfflin.learners.meta.weighted_rows import unweighted
from arfflin.learners.trees.decision_stump import DecisionStump

NEGLIGIBLE = 1e-6
"""Weka counts two errors as equal if they differ by less."""


def iterations_option() -> int:
    """Declare -I, which each booster lists after its other options, as Weka does."""
    return option("-I", "The maximum number of boosting iterations.", default=10, minimum=1)


class Booster(MetaLearner):
    """A learner that fits another again and again, each time to what the earlier fits missed."""

    ignored_flags = {"-resume": 0}

    base: Learner = option(
        "-W", "The learner to boost.", default=DecisionStump(), metavar="LEARNER"
    )

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner cannot take it."""
        check_attributes(self.base, data)


class WeightingBooster(Booster):
    """A booster that steers its learner by the rows' weights."""

    resample: bool = option(
        "-Q",
        "Resample the rows by their weights, even if the base learner accepts weights.",
        default=False,
    )
    weight_percent: int = option(
        "-P",
        "Train on the rows of highest weight that together hold this percentage of all weight.",
        default=100,
        minimum=0,
    )
    seed: int = option("-S", "The random seed for resampling the rows.", default=1)
    iterations: int = iterations_option()

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner cannot take it. A sample has no weights."""
        super().require(unweighted(data) if self._draws_samples else data)

    @property
    def _draws_samples(self) -> bool:
        return self.resample or not self.base.uses("weights")

    def uses(self, ability: str) -> bool:
        """Weights always count, since a learner that takes none gets samples."""
        return ability == "weights" or super().uses(ability)


def require_kind(base: Learner, kind: str) -> None:
    """Refuse a learner after -W that cannot predict a class of this `kind`."""
    if kind not in base.target_kinds():
        what = "numbers" if kind == "numeric" else "labels"
        raise UsageError(f"{type(base).__name__} cannot predict {what}; try -W DecisionStump")


def with_response(data: Dataset, values: Floats) -> Dataset:
    """Return `data` with the numbers `values` (rows,) in place of its class."""
    return data.with_columns({data.class_index: [(Attribute(data.target.name), values)]})
