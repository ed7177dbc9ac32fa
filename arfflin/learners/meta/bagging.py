"""Weka's Bagging, after Breiman (1996)."""

from collections.abc import Callable

from arfflin import (
    Dataset,
    JavaRandom,
    Learner,
    MetaLearner,
    check_attributes,
    option,
    register,
    weka_text,
)
from arfflin.learners.meta.vote import EnsembleModel
from arfflin.learners.meta.weighted_rows import sample_by_weight, unweighted


@register
class Bagging(MetaLearner):
    """Averages the models of one learner on bootstrap samples."""

    weka_name = "weka.classifiers.meta.Bagging"
    targets = {"numeric", "nominal"}
    example = "-I 3 -W DecisionStump"
    unsupported_flags = {
        "-O": "the out-of-bag error",
        "-store-out-of-bag-predictions": "the out-of-bag error",
        "-represent-copies-using-weights": "weights in place of repeated rows",
    }

    percent: int = option(
        "-P",
        "The size of each bootstrap sample, as a percentage of the training rows.",
        default=100,
        minimum=1,
        maximum=100,
    )
    prints_models: bool = option("-print", "Print the individual models.", default=False)
    bag_seed: int = option("-S", "The random seed of the bootstrap samples.", default=1)
    slots: int = option("-num-slots", "Weka's number of threads. It has no effect.", default=1)
    iterations: int = option("-I", "The number of models.", default=10, minimum=1)
    base: Learner = option("-W", "The base learner.", default="REPTree", metavar="LEARNER")

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner cannot take its attributes."""
        check_attributes(self.base, unweighted(data))

    def uses(self, ability: str) -> bool:
        """Weights decide the samples, whatever the base learner makes of them."""
        return ability == "weights" or super().uses(ability)

    def reseeded(self, seed: Callable[[], int]) -> Learner:
        """Return the learner with another seed, as a wrapper in Weka gives it."""
        return self.with_options(bag_seed=seed())

    def fit(self, data: Dataset) -> EnsembleModel:
        """Return a model of each sample of `data`, drawn in proportion to its weights."""
        size = max(int(len(data) * (self.percent / 100)), 1)
        random = JavaRandom(self.bag_seed)
        seeds = range(self.bag_seed, self.bag_seed + self.iterations)
        samples = (sample_by_weight(data, JavaRandom(seed)).take(slice(size)) for seed in seeds)
        return EnsembleModel(
            description=f"Bagging with {self.iterations} iterations and base learner\n\n"
            + weka_text(self.base)
            + "All the base classifiers: \n\n" * self.prints_models,
            models=tuple(self.base.reseeded(random.integer).fit(rows) for rows in samples),
            rule="AVG",
            gap="\n\n" if self.prints_models else None,
        )
