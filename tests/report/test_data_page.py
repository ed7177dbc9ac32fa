import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import sparse
from support import dataset, in_browser

import arfflin
from arfflin import Attribute, Dataset, Kind
from arfflin.report.html.data_bins import relevance_of
from arfflin.report.html.data_distributions import distribution_of, groups_of


def page_of(data, target=None):
    return " ".join(arfflin.info(data, target).html().split())


def drawn(page):
    return re.findall("<figure> <h3>(.*?)</h3>", page)


@pytest.mark.slow
def test_the_command_and_python_write_the_same_page(cli, workdir):
    outcome = cli("info datasets/iris.arff -c petalwidth --html a.html --format json")
    assert outcome.json["class"] == "petalwidth"
    arfflin.write_html(dataset("iris.arff").with_target("petalwidth"), workdir / "b.html")
    page = (workdir / "a.html").read_text("utf-8")
    assert page == (workdir / "b.html").read_text("utf-8")
    assert drawn(" ".join(page.split()))[:2] == ["petalwidth", "sepallength"]
    assert "scatter-matrix" in page
    assert "<body" not in arfflin.info(dataset("iris.arff"))._repr_html_()


def test_the_page_replaces_neither_the_file_nor_the_summary(cli, write):
    write("d.csv", "x,y\n1,2\n")
    assert "also an input" in cli("info d.csv --html d.csv").error
    assert "not -" in cli("info d.csv --html -").error
    assert "no attribute 'z'" in cli("info d.csv -c z --html p.html").error


def test_bars_add_up_weights_by_class():
    frame = pd.DataFrame({"n": [1, 1, 3, 3, None], "a": list("uvuvv"), "c": [*"ppq", None, "q"]})
    data = Dataset.from_pandas(frame, weights=[1, 2, 4, 8, 16])
    groups = groups_of(data)
    assert groups.names == ["p", "q", "(missing)"]
    assert distribution_of(data, 0, groups).weights.tolist() == [[3, 0, 0], [0, 0, 0], [0, 4, 8]]
    assert distribution_of(data, 1, groups).weights.tolist() == [[1, 4, 0], [2, 16, 8]]


def test_a_numeric_class_is_cut_into_quarters():
    data = Dataset.from_numpy(np.zeros((100, 1)), np.arange(1.0, 101))
    assert groups_of(data).names == ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]


def test_a_score_is_the_adjusted_r2_of_an_analysis_of_variance():
    random = np.random.default_rng(0)
    a = random.integers(0, 5, 200)
    frame = pd.DataFrame({"a": a.astype(str), "c": a + random.normal(size=200) > 2})
    expected = smf.ols("y ~ a", frame.assign(y=frame.c * 1.0)).fit().rsquared_adj
    assert relevance_of(Dataset.from_pandas(frame)).scores[0] == pytest.approx(expected)


def test_a_curve_is_telling_and_an_identifier_is_not():
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    frame = pd.DataFrame({"id": np.arange(500).astype(str), "noise": noise, "x": x, "y": x**2})
    name, other, curve, _ = relevance_of(Dataset.from_pandas(frame)).scores
    assert (name, other < 0.05, curve > 0.8) == (0, True, True)


def awkward():
    x = np.random.default_rng(0).normal(size=60)
    columns = {
        Attribute("empty"): x * np.nan,
        Attribute("constant"): x * 0 + 2.5,
        Attribute("infinite"): np.r_[np.inf, -np.inf, x[2:]],
        Attribute("outlier"): np.r_[1e12, x[1:]],
        Attribute("huge"): np.tanh(x) * 1.7e308,
        Attribute("tiny"): x * 1e-320,
        Attribute("late", Kind.DATE): 253402214400000 - np.arange(60) * 864e5,
        Attribute("text", Kind.STRING): np.arange(60),
        Attribute("no labels", Kind.NOMINAL): x * np.nan,
    }
    pools = {"text": [f"t{n}" for n in range(60)]}
    return Dataset.from_columns([*columns], [*columns.values()], pools=pools)


@pytest.mark.slow
@pytest.mark.parametrize("target", [*awkward().names, None])
def test_awkward_columns_are_drawn_or_explained(target):
    page = page_of(awkward().with_target(target))
    assert sorted(drawn(page)) == sorted(awkward().names)
    for words in ("no values to draw", "2 infinite values", "1 far outlier", "none repeats"):
        assert words in page
    assert "9999-12-31" in page
    assert "60 (100.0%)" in page
    assert not re.search(r'(d|style)="[^"]*(nan|inf)', page)


def test_no_rows():
    assert "There are no rows" in page_of(awkward().take(slice(0)))


def test_of_many_sparse_attributes_the_telling_one_is_drawn():
    cells = sparse.random_array((300, 3000), density=0.05, format="csc", random_state=0)
    cells = sparse.hstack([cells, cells[:, [2500]]], format="csc")
    attributes = tuple(Attribute(f"w{n}") for n in range(3001))
    page = page_of(Dataset("words", attributes, cells, np.ones(300), 3000))
    assert (drawn(page)[:2], len(drawn(page))) == (["w3000", "w2500"], 100)
    assert "2,901 are left out" in page


@pytest.mark.slow
def test_many_rows_and_labels_make_a_small_page():
    codes = np.arange(200_000) % 5000
    labels = [f"l{n}" for n in range(5000)]
    attributes = [Attribute("a", Kind.NOMINAL, labels), Attribute("x")]
    attributes.append(Attribute("c", Kind.NOMINAL, labels))
    page = page_of(Dataset.from_columns(attributes, [codes] * 3))
    assert len(page) < 500_000
    for words in ("the rarest 4,988, in 199,520 rows", "(4,990 more)", "a random 2,000 are drawn"):
        assert words in page


@pytest.mark.slow
def test_a_browser_shows_names_as_typed(cli, write, workdir):
    labels = ["<img src=x>", "</svg>", "東京"]
    rows = "".join(f"{n % 7 or ''},{n * 0.3},{labels[n % 3]}\n" for n in range(30))
    write("d.csv", f"<b>,$x$,{'long_' * 20}\n{rows}")
    assert cli("info d.csv --html page.html").status == 0
    probe = """[document.body.innerText, document.querySelectorAll('b, img').length,
      performance.getEntriesByType('resource').length,
      document.documentElement.scrollWidth > innerWidth]"""
    text, *faults = in_browser(workdir / "page.html", probe)
    assert all(name in text for name in ("<b>", "$x$", *labels))
    assert faults == [0, 0, False]
