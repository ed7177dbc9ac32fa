"""One learner from each further model family. They are scikit-learn's, and so not Weka's."""

from typing import Any, Literal

from arfflin import Dataset, Model, ScikitLearner, option, register


def _seed() -> int:
    return option(
        "-S", "The random seed of the estimator.", default=1, minimum=0, maximum=2**32 - 1
    )


def _depth(default: int) -> int:
    return option(
        "-depth", "The maximum depth of a tree. 0 means no limit.", default=default, minimum=0
    )


def _scaled(estimator: Any, nominal: bool) -> Any:
    """Return `estimator` with standardised inputs, and for a regression a standardised class."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    pipeline = on_standardised(estimator)
    return (
        pipeline if nominal else TransformedTargetRegressor(pipeline, transformer=StandardScaler())
    )


def on_standardised(estimator: Any) -> Any:
    """Even trees need it: they work in single precision, where dates and tiny numbers merge."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)


class _Family(ScikitLearner):
    def sample_weights(self, data: Dataset) -> Any:
        """Return weights with the mean 1, since their scale changes how strong a penalty is."""
        return data.weights / data.weights.mean()

    def uses(self, ability: str) -> bool:
        """All take weights, and a loaded model must be able to say so without scikit-learn."""
        return ability == "weights" or super().uses(ability)

    def fit(self, data: Dataset) -> Model:
        """Return the model of `data`, as plain arrays that need no scikit-learn."""
        self._import_library()
        model = self.fit_estimator(self.build(data.target.is_nominal), data)
        # A plugin's subclass may build any estimator.
        return model.as_arrays(type(self).__name__) if type(self).__module__ == __name__ else model


@register
class SVM(_Family):
    """scikit-learn's support vector machine, on standardised data."""

    clips_wild_values = True

    cost: float = option(
        "-C",
        "The regularisation parameter C: the cost of violating the margin.",
        default=1.0,
        minimum=1e-12,
    )
    kernel: Literal["rbf", "linear", "poly"] = option("-K", "The kernel function.", default="rbf")
    gamma: float | None = option(
        "-G",
        "The kernel coefficient gamma. Default: 1 / the number of attributes.",
        default=None,
        minimum=0,
    )

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        from sklearn.svm import SVC, SVR

        gamma = "scale" if self.gamma is None else self.gamma
        return _scaled(
            (SVC if nominal else SVR)(C=self.cost, kernel=self.kernel, gamma=gamma), nominal
        )


@register
class CART(_Family):
    """scikit-learn's decision tree, with binary splits. It is not J48."""

    depth: int = _depth(0)
    leaf_size: int = option("-M", "The minimum number of rows in a leaf.", default=2, minimum=1)
    pruning: float = option(
        "-A",
        "The alpha of cost-complexity pruning. Larger values prune more.",
        default=0.0,
        minimum=0,
    )
    seed: int = _seed()

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        estimator = (DecisionTreeClassifier if nominal else DecisionTreeRegressor)(
            max_depth=self.depth or None,
            min_samples_leaf=self.leaf_size,
            ccp_alpha=self.pruning,
            random_state=self.seed,
        )
        return on_standardised(estimator)

    def describe(self, estimator: Any, data: Dataset) -> str:
        """Return the tree as text, with its thresholds in the units of `data`."""
        return f"{estimator[-1]!r}\n\n{self.describe_tree(estimator, data)}"


@register
class RandomForest(_Family):
    """scikit-learn's random forest, whose results differ from those of Weka's forest."""

    trees: int = option("-I", "The number of trees.", default=100, minimum=1)
    depth: int = _depth(0)
    leaf_size: int = option("-M", "The minimum number of rows in a leaf.", default=1, minimum=1)
    seed: int = _seed()

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        estimator = (RandomForestClassifier if nominal else RandomForestRegressor)(
            self.trees,
            max_depth=self.depth or None,
            min_samples_leaf=self.leaf_size,
            random_state=self.seed,
        )
        return on_standardised(estimator)


@register
class GradientBoosting(_Family):
    """scikit-learn's boosted trees: each corrects the errors of those before it."""

    rounds: int = option("-I", "The number of boosting iterations.", default=100, minimum=1)
    rate: float = option("-L", "The learning rate.", default=0.1, minimum=1e-12)
    depth: int = _depth(3)
    seed: int = _seed()

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        estimator = (GradientBoostingClassifier if nominal else GradientBoostingRegressor)(
            n_estimators=self.rounds,
            learning_rate=self.rate,
            max_depth=self.depth or None,
            random_state=self.seed,
        )
        return on_standardised(estimator)


@register
class MLP(_Family):
    """scikit-learn's neural network, a multilayer perceptron, on standardised data."""

    clips_wild_values = True

    hidden: tuple[int, ...] = option(
        "-H",
        "The number of units in a hidden layer. Repeat the flag for more layers.",
        default=(32,),
        minimum=1,
    )
    epochs: int = option("-N", "The maximum number of epochs.", default=1000, minimum=1)
    rate: float = option("-L", "The learning rate.", default=0.01, minimum=1e-12)
    decay: float = option("-R", "The L2 penalty on the network's weights.", default=0.5, minimum=0)
    seed: int = _seed()

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        network = (MLPClassifier if nominal else MLPRegressor)(
            hidden_layer_sizes=self.hidden,
            max_iter=self.epochs,
            learning_rate_init=self.rate,
            alpha=self.decay,
            random_state=self.seed,
        )
        return _scaled(network, nominal)
