"""Diagnostics of models with labels: rare ones, and full sets of indicators."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import arfflin
from arfflin import Dataset


@pytest.mark.slow
def test_rows_of_leverage_one_are_counted_apart(cli, workdir):
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    x[20], noise[20] = 6, 15
    frame = pd.DataFrame({"x": x, "kind": [*"abcdefg", *"z" * 33], "y": x + noise})
    frame.to_csv("rare.csv", index=False)
    line = "run LeastSquares -t rare.csv --diagnostics"
    found = cli(f"{line} --format json").json["diagnostics"]
    assert found["leverage_one_rows"] == [1, 2, 3, 4, 5, 6, 7]

    # The rare rows add seven coefficients to the two of the line through the others.
    influence = sm.OLS((x + noise)[7:], sm.add_constant(x[7:])).fit().get_influence()
    distances = influence.cooks_distance[0] * 2 / 9
    order = np.argsort(-distances)[:5]
    assert [row["row"] for row in found["influential"]] == list(order + 8)
    assert [r["cooks_distance"] for r in found["influential"]] == pytest.approx(distances[order])
    error = np.sqrt(np.mean(influence.resid_press**2))
    assert f"33 other rows it is {error:.6g}" in found["readings"]["Leave-one-out RMSE"]

    assert "Rows of leverage 1: 7" in cli(f"{line} --html page.html").out
    page = (workdir / "page.html").read_text("utf-8")
    assert "<td>Rows of leverage 1</td><td>7</td>" in page
    assert ">row 21<" in page


@pytest.mark.parametrize("is_weighted", [False, True])
def test_vif_is_centred_where_indicators_stand_for_the_intercept(is_weighted):
    random = np.random.default_rng(1)
    kinds = np.tile(["a", "b", "c", "c"], 15)
    frame = pd.DataFrame({"x": random.normal(50, 2, 60), "k": kinds, "y": random.normal(size=60)})
    weights = random.uniform(0.5, 3, 60) if is_weighted else np.ones(60)
    data = Dataset.from_pandas(frame, weights=weights)
    found = arfflin.diagnose(arfflin.evaluate("LeastSquares --no-intercept", data))

    def vif(name, *others):
        columns = {"x": frame["x"].to_numpy()} | {k: (kinds == k) * 1.0 for k in "abc"}
        design = sm.add_constant(np.column_stack([columns[other] for other in others]))
        return 1 / (1 - sm.WLS(columns[name], design, weights).fit().rsquared)

    assert found.vif == pytest.approx(
        {"x": vif(*"xbc"), "k=a": vif(*"axc"), "k=b": vif(*"bxc"), "k=c": vif(*"cxb")}
    )
