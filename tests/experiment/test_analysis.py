import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import RECORDED, in_browser

import arfflin
from arfflin.experiment import statistics
from arfflin.report.html.analysis_page import cliques

WEKAS = RECORDED / "experiment"


def test_the_table_of_wekas_own_results(cli):
    lines = cli(f"analyse {WEKAS}/numeric-cv.arff -b 2 -V").out.splitlines()
    row = next(line for line in lines if line.startswith("cpu")).split()
    # Weka prints the same figures, but a v for ZeroR's larger error.
    assert row == ["cpu", "(9)", "66.82(17.01)", "|", "156.56(41.08)", "*", "66.72(19.46)"]
    assert "(3) LinearRegression -S 1 -R 30.0" in lines


@pytest.mark.parametrize(
    ("level", "significant"), [(0.0034, 0), (0.0035, 1), (0.0037, 1), (0.0038, 2)]
)
def test_significance_turns_at_the_levels_where_wekas_does(level, significant):
    [table] = arfflin.analyse(WEKAS / "numeric-cv.arff", base=2, significance=level).tables
    assert table.tally("ZeroR") == (0, 2 - significant, significant)


@pytest.mark.parametrize("name", ["numeric-split.csv", "nominal-cv.csv", "nominal-split.arff"])
def test_wekas_other_files(name):
    assert set(arfflin.analyse(WEKAS / name).to_pandas()["verdict"]) == {"", "better"}


def frame(scores, dataset="d", **columns):
    rows = [
        {
            "Key_Dataset": dataset,
            "Key_Run": 1,
            "Key_Fold": fold,
            "Key_Scheme": name,
            "Percent_correct": score,
        }
        for name, values in scores.items()
        for fold, score in enumerate(values)
    ]
    return pd.DataFrame(rows).assign(**columns)


def test_the_corrected_test_by_hand():
    results = frame(
        {"A": [50, 50, 50], "B": [51, 52, 56]},
        Number_of_training_instances=8,
        Number_of_testing_instances=2,
    )
    found = arfflin.analyse(results.iloc[[0, 1, 2, 5, 3, 4]]).to_pandas().iloc[1]
    error = ((1 / 3 + 2 / 8) * 7) ** 0.5
    assert found.p == pytest.approx(2 * stats.t.sf(3 / error, 2))
    assert (found.lower, found.upper) == pytest.approx(stats.t.interval(0.95, 2, 3, error))


def test_wekas_pooled_namesakes_are_kept_apart():
    both = pd.concat([frame({"A": [1, 2], "B": [3, 5]}), frame({"A": [9, 8], "B": [1, 1]})])
    assert arfflin.analyse(both).tables[0].datasets == ["d", "d (2)"]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm(p_values):
    assert statistics.holm(np.array(p_values)) == pytest.approx(
        multipletests(p_values, method="holm")[1]
    )


def test_ranks_friedman_and_nemenyi():
    scores = np.random.default_rng(0).integers(0, 5, (7, 4)) * 1.0
    ranked = statistics.ranks(scores)
    assert ranked.tolist() == stats.rankdata(-scores, axis=1).tolist()
    assert statistics.friedman(ranked) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    expected = stats.studentized_range.ppf(0.95, 4, np.inf) / 2**0.5 * (4 * 5 / 6 / 7) ** 0.5
    assert statistics.critical_difference(4, 7, 0.05) == pytest.approx(expected)
    assert cliques([1, 1.5, 2.2, 4], 1) == [(0, 1), (1, 2)]


@pytest.mark.slow
def test_names_stay_text_in_every_format(tmp_path):
    name = r"=A_1 & <b>|\input{x} $y$"
    scores = {"A": [1, 2, 3], name: [5, 6, 7.5]}
    analysis = arfflin.analyse(pd.concat([frame(scores, name), frame(scores)]), holm=True)
    assert pd.read_csv(io.StringIO(analysis.text("csv")))["dataset"][0] == "'" + name
    assert r"=A\_1 \& \<b\>\|\\input{x} \$y\$" in analysis.text("markdown")
    latex = r"=A\_1 \& \textless{}b\textgreater{}\textbar{}\textbackslash{}input\{x\} \$y\$"
    assert analysis.text("latex").count(latex) == 2

    (page := tmp_path / "page.html").write_text(analysis.text("html"), "utf-8")
    probe = "[document.body.innerText, document.querySelectorAll('b').length]"
    text, injected = in_browser(page, probe)
    assert (name in text, "Critical-difference diagram" in text, injected) == (True, True, 0)


def test_what_is_no_results_file(cli):
    assert "no column Key_Dataset" in cli("analyse datasets/iris.csv").error
    assert "is not one learner" in cli(f"analyse {WEKAS}/numeric-cv.arff -b LinearRegression").error


def test_uneven_results_are_not_ranked():
    results = pd.concat(
        [frame({"A": [9, 9, 1], "B": [8, 8]}), frame({"A": [1, 2], "B": [3, 5]}, "e")]
    )
    assert arfflin.analyse(results).tables[0].ranking.average_ranks == {"A": 2, "B": 1}


def test_results_saved_again_with_decimal_commas(tmp_path):
    results = frame({"A": [1.25, 2.5], "B": [3.5, 5.75]})
    results.to_csv(tmp_path / "r.csv", sep=";", decimal=",")
    assert str(arfflin.analyse(tmp_path / "r.csv")) == str(arfflin.analyse(results))
