"""MultilayerPerceptron's training, held to scikit-learn's networks with the same settings."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

import arfflin
from arfflin import DataError, Dataset

SETTINGS = {
    "-H 3": {},
    "-H 0": {"hidden_layer_sizes": ()},
    "-H 4,2 -S 7": {"hidden_layer_sizes": (4, 2), "random_state": 7},
    "-H 3 -M 0.6 -D": {"momentum": 0.6, "learning_rate": "invscaling", "power_t": 0.25},
    "-H 3 -V 20 -E 2": {"early_stopping": True, "validation_fraction": 0.2, "n_iter_no_change": 2},
}


class SigmoidOutputs(MLPClassifier):
    """Given a column for each class it has a sigmoid for each. This one chooses the highest."""

    def _predict(self, X, check_input=True):
        outputs = self._forward_pass_fast(X, check_input=check_input)
        return np.eye(outputs.shape[1])[outputs.argmax(axis=1)]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("flags", SETTINGS)
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_weights_are_scikit_learns(flags, classes, is_weighted):
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (50, 3))
    y = X @ [1, -0.5, 0.2] + random.normal(0, 0.2, 50)
    y = np.array(list("abc"))[y.argsort().argsort() * classes // 50] if classes else y
    weights = random.integers(1, 4, 50).astype(float) if is_weighted else np.ones(50)
    data = Dataset.from_numpy(X, y, weights=weights)
    settings = {
        "hidden_layer_sizes": (3,),
        "activation": "logistic",
        "solver": "sgd",
        "alpha": 0,
        "batch_size": 13,
        "learning_rate_init": 0.05 * (8 if classes else 1),
        "momentum": 0.2,
        "nesterovs_momentum": False,
        "max_iter": 15,
        "n_iter_no_change": 15,
        "random_state": 0,
    }
    kind = {0: MLPRegressor, 2: MLPClassifier, 3: SigmoidOutputs}[classes]
    wanted = kind(**settings | SETTINGS[flags])
    wanted.fit(X, np.eye(3)[data.y] if classes == 3 else data.y, sample_weight=weights)
    found = arfflin.learner(f"MultilayerPerceptron -I -C -N 15 -L 0.05 {flags}").fit(data)
    pairs = zip([*found.weights, *found.biases], wanted.coefs_ + wanted.intercepts_, strict=True)
    for ours, theirs in pairs:
        assert ours == pytest.approx(theirs, abs=1e-9)


def test_a_network_that_diverges_starts_again_unless_told_not_to():
    X = np.linspace(-10, 10, 40)[:, None]
    data = Dataset.from_numpy(X, 3 * X[:, 0])
    model = arfflin.learner("MultilayerPerceptron -H 0 -I -C -N 200").fit(data)
    assert model.predict(data) == pytest.approx(data.y, abs=1e-3)
    with pytest.raises(DataError, match="diverges"):
        arfflin.learner("MultilayerPerceptron -H 0 -I -C -N 200 -R").fit(data)


@pytest.mark.slow
def test_it_fits_without_scikit_learn():
    script = (
        "import sys; sys.modules['sklearn'] = None; import arfflin;"
        "data = arfflin.Dataset.from_numpy([[0], [1], [2], [3]], list('aabb'));"
        "print(arfflin.learner('MultilayerPerceptron').fit(data).predict(data).argmax(axis=1))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[0 0 1 1]\n"
