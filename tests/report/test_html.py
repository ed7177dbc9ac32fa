import re

import numpy as np
import pytest
from support import RECORDED, dataset, in_browser

import arfflin
from arfflin import Dataset

ALWAYS = {"predicted-against-actual", "residuals-against-fitted"}
LINEAR = ALWAYS | {"q-q", "influence", "coefficients"}
CLASSES = {"confusion-matrix", "roc-curves", "calibration"}
PROBE = """{
  text: document.body.innerText,
  drawn: [...document.querySelectorAll('svg text')].map(node => node.textContent),
  widths: [...document.querySelectorAll('svg')].map(node => node.getBoundingClientRect().width),
  injected: document.querySelectorAll('b, img').length,
  fetched: performance.getEntriesByType('resource').length,
  overflows: document.documentElement.scrollWidth > innerWidth,
}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "pictures"),
    [
        (f"LinearRegression -t {RECORDED}/orchard-weighted.arff", LINEAR),
        ("LeastSquares -t datasets/exercises/gas.csv", LINEAR | {"fitted-line"}),
        ("LeastSquares -t datasets/exercises/height-by-sex.csv", LINEAR | {"fitted-line"}),
        ("LeastSquares -t datasets/exercises/air.csv", ALWAYS | {"fitted-line", "coefficients"}),
        ("ZeroR -t datasets/cpu.arff", ALWAYS | {"q-q"}),
        ("LinearRegressionClassifier -t datasets/iris.arff", CLASSES | {"errors"}),
        (
            "LinearRegressionClassifier -t datasets/exercises/masking.csv",
            CLASSES | {"decision-regions", "errors"},
        ),
        ("ZeroR -t datasets/exercises/breakfast.csv", CLASSES | {"decision-regions"}),
    ],
)
def test_the_page_and_the_files_have_the_same_pictures(cli, workdir, line, pictures):
    assert cli(f"run {line} --html page.html --plots plots").status == 0
    page = (workdir / "page.html").read_text("utf-8")
    assert set(re.findall(r'<figure class="([\w-]+)', page)) == pictures
    assert {file.stem for file in (workdir / "plots").iterdir()} == pictures


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["LeastSquares -c 1", "LinearRegressionClassifier"])
def test_a_browser_shows_names_as_typed_and_fetches_nothing(cli, write, workdir, learner):
    labels = ["<img src=x>", "_$\\frac$", "東京"]
    rows = "".join(f"{n + n % 3},{n * 7 % 5},{labels[n % 3]}\n" for n in range(30))
    write("d.csv", "<b>,$x$,</pre>&amp;\n" + rows)
    assert cli(f"run {learner} -t d.csv --html page.html").status == 0
    seen = in_browser(workdir / "page.html", PROBE)
    assert all(name in seen["text"] for name in ("<b>", "$x$", "</pre>&amp;", *labels[1:]))
    assert "$x$" in seen["drawn"]
    assert min(seen["widths"]) > 300
    assert (seen["injected"], seen["fetched"], seen["overflows"]) == (0, 0, False)


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["LeastSquares", "LinearRegressionClassifier"])
def test_a_million_rows_make_a_page_under_two_megabytes(tmp_path, learner):
    x, noise = np.random.default_rng(0).normal(size=(2, 1_000_000))
    y = x + noise if learner == "LeastSquares" else x + noise > 0
    arfflin.write_html(
        arfflin.evaluate(learner, Dataset.from_numpy(x[:, None], y)), tmp_path / "p.html"
    )
    assert 20_000 < (tmp_path / "p.html").stat().st_size < 2_000_000


@pytest.mark.slow
def test_a_notebook_gets_the_content_without_the_page_around_it():
    fragment = arfflin.evaluate("LeastSquares", dataset("cpu.arff"))._repr_html_()
    assert "<svg" in fragment
    assert "<body" not in fragment


@pytest.mark.slow
def test_a_measure_that_was_asked_for_is_a_headline_once(cli, write, workdir):
    write("d.csv", "x,y\n1,1\n2,2\n3,6\n")
    line = "run ZeroR -t d.csv -no-cv --measure mse --measure mae --html page.html"
    assert cli(line).status == 0
    page = (workdir / "page.html").read_text("utf-8")
    headlines = re.findall("<dd>(.*?)</dd><dt>(.*?)</dt>", page)
    # ZeroR predicts 3, so the errors are 2, 1 and 3.
    assert headlines[-1] == (f"{14 / 3:.4g}", "Mean squared error")
    assert [title for _, title in headlines].count("Mean absolute error") == 1
