"""A report of thousands of coefficients prints the largest. JSON and --as-weka have all."""

import numpy as np
import pytest

import arfflin
from arfflin import Attribute, Dataset
from arfflin.data.attribute import Kind


def wide_rows(learner):
    """Return 1,200 columns, of which x7 matters most though it has the smallest slope."""
    X = np.random.default_rng(0).normal(size=(60, 1200))
    X[:, 7] *= 1e6
    y = X[:, 7] / 1e6
    is_nominal = "nominal" in learner.targets
    target = Attribute("y", Kind.NOMINAL, ("a", "b", "c")) if is_nominal else Attribute("y")
    attributes = [*(Attribute(f"x{index}") for index in range(1200)), target]
    return Dataset.from_columns(
        attributes, [*X.T, y.argsort().argsort() // 20 if is_nominal else y]
    )


@pytest.mark.parametrize(
    "spec",
    [
        "LinearRegression",
        "LeastSquares",
        "Ridge",
        "PLS --components 2",
        "LinearRegressionClassifier",
        "LDA",
        "Logistic",
    ],
)
def test_only_the_largest_terms_are_printed(spec):
    learner = arfflin.learner(spec)
    model = learner.fit(wide_rows(learner))
    text = str(model)
    assert "the 100 largest of 1,200 terms" in text
    assert "x7 " in text
    assert len(text) < 30_000
    assert "x1199" in str(model.details())


@pytest.mark.parametrize(
    "spec", ["Ridge --as-weka", "FilteredClassifier --as-weka -F Center -W Ridge"]
)
def test_as_weka_prints_every_term(spec):
    model = arfflin.learner(spec).fit(wide_rows(arfflin.learner("Ridge")))
    assert str(model).count(" * x") == 1200
