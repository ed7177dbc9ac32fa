"""Calibration and effect plots, read from the figures that `arfflin.plots` gives."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from statsmodels.stats.proportion import proportion_confint
from support import dataset

import arfflin
from arfflin.report.html.calibration_picture import Calibration
from arfflin.report.html.effect_curves import EffectCurves
from arfflin.report.html.effect_pictures import effect_pictures


def trial(rows=201):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.uniform(18, 80, rows),
            "dose": random.gamma(2, 2, rows),
            "arm": random.choice(["a", "b", "$\\c$"], rows, p=[0.2, 0.5, 0.3]),
            "sex": random.integers(0, 2, rows),
        }
    )
    return frame.assign(y=np.sin(frame.age / 12) + 0.1 * frame.dose + random.normal(size=rows))


def effects(learner, data, **options):
    result = arfflin.evaluate(learner, data, cross_validate=False, **options)
    return [picture.name.removeprefix("effect-of-") for picture in effect_pictures(result)]


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("y ~ age + scale(dose) + I(2 * age - dose / 3) + arm + factor(sex)", []),
        ("y ~ age + I(age^2) + I(age^3) + log(dose)", ["age", "dose"]),
        ("log(y + 9) ~ arm * ns(age, 3)", ["age", "age-by-arm"]),
        ("y ~ cut(age, 3) + I(dose > 2) + sex:arm", ["age", "dose", "sex-by-arm"]),
        ("y ~ I(age / dose) + arm:sex:dose", ["age-by-dose", "dose-by-arm-by-sex"]),
    ],
)
@pytest.mark.parametrize("learner", ["LeastSquares", "Bagging -I 2 -W Ridge"])
def test_each_curved_term_and_interaction_has_a_plot(learner, formula, names):
    assert effects(learner, trial(), formula=formula) == names


def test_a_degree_curves_the_numbers_and_the_plots_are_capped():
    assert effects("LeastSquares --degree 2", trial()) == ["age", "dose"]
    assert len(effects("LeastSquares", dataset("cpu.arff"), formula="class ~ .^2")) == 8


@pytest.mark.parametrize("is_binary", [False, True])
def test_lines_and_bands_are_those_of_statsmodels(is_binary):
    frame, terms = trial(), "age * arm + dose"
    if is_binary:
        frame["y"] = (frame.y > 0).astype(int)
        fit = smf.glm(f"y ~ {terms}", frame, family=sm.families.Binomial()).fit()
        result = arfflin.evaluate("Logistic", frame, formula=f"factor(y) ~ {terms}", positive=1)
    else:
        fit = smf.ols(f"y ~ {terms}", frame).fit()
        result = arfflin.evaluate("LeastSquares", frame, formula=f"y ~ {terms}")
    axes = arfflin.plots(result)["effect-of-age-by-arm"].axes[0]
    labels = [text.get_text() for text in axes.figure.legends[0].get_texts()]
    assert sorted(labels) == sorted(set(frame.arm))
    for label, drawn, line in zip(
        labels, axes.lines, EffectCurves(result).lines(0, 2), strict=False
    ):
        new = pd.DataFrame({"age": drawn.get_xdata(), "arm": label, "dose": frame.dose.median()})
        expected = fit.get_prediction(new)
        assert drawn.get_ydata() == pytest.approx(expected.predicted_mean, abs=1e-5)
        assert line.band == pytest.approx(expected.conf_int().T, abs=1e-5)


def test_a_formula_that_is_undefined_between_the_rows_is_drawn_at_the_rows():
    x = np.r_[np.arange(-9.0, -1), np.arange(2.0, 10)]
    frame = pd.DataFrame({"x": x, "y": x % 3})
    result = arfflin.evaluate("LeastSquares", frame, formula="y ~ log(x^2 - 1)")
    assert EffectCurves(result).lines(0)[0].grid.tolist() == x.tolist()


@pytest.mark.parametrize("repeats", [1, 3])
def test_calibration_has_wilsons_intervals_of_the_held_out_rows(repeats):
    main = arfflin.evaluate("NaiveBayes", dataset("diabetes.arff"), repeats=repeats).main
    rows = pd.DataFrame({"p": main.predictions.predicted[:, 1], "y": main.predictions.actual})
    bins = rows.groupby(pd.cut(rows.p, np.linspace(0, rows.p.max(), 11)), observed=True)
    lower, upper = proportion_confint(
        bins.y.sum() / repeats, bins.size() / repeats, method="wilson"
    )
    found = Calibration.of(main, 1)
    assert np.array([found.predicted, found.observed, found.lower, found.upper]) == pytest.approx(
        np.array([bins.p.mean(), bins.y.mean(), lower, upper])
    )


def test_no_bin_of_a_trees_calibration_rests_on_a_few_rows():
    main = arfflin.evaluate("J48", dataset("iris.arff")).main
    for label in range(3):
        found = Calibration.of(main, label)
        assert len(found.observed) == 2
        assert (found.upper - found.lower).max() < 0.25


def test_long_leaves_of_a_tree_stay_apart():
    labels = [f"a very long name of a class that goes on, number {n}, and on" for n in range(6)]
    frame = pd.DataFrame({"x": np.arange(120), "class": np.repeat(labels, 20)})
    figure = next(iter(arfflin.plots(arfflin.evaluate("J48", frame)).values()))
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert len({text for text in texts if "…" in text}) == 6


def test_training_rows_get_no_calibration():
    result = arfflin.evaluate("NaiveBayes", dataset("iris.arff"), cross_validate=False)
    assert set(arfflin.plots(result)) == {"confusion-matrix", "errors", "roc-curves"}


@pytest.mark.slow
def test_figures_have_the_names_of_the_files_and_draw_under_a_users_settings(tmp_path):
    frame = trial().rename(columns={"sex": "../$\\x$"})
    result = arfflin.evaluate("LeastSquares", frame, formula="y ~ arm * `../$\\x$`")
    arfflin.write_plots(result, tmp_path / "plots")
    with matplotlib.rc_context({"text.usetex": True}):
        figures = arfflin.plots(result)
        assert {file.stem for file in (tmp_path / "plots").iterdir()} == set(figures)
        for name, figure in figures.items():
            assert isinstance(figure, Figure)
            assert figure._repr_png_().startswith(b"\x89PNG")
            figure.savefig(tmp_path / f"{name}.svg")
    with pytest.raises(arfflin.UsageError, match="what evaluate returns"):
        arfflin.plots(result.model)
