import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from support import in_browser

import arfflin
from arfflin import Attribute, Dataset, Kind
from arfflin.report.html.drawing import short_labels
from arfflin.report.html.effects import effects_of
from arfflin.report.html.ticks import fitting_ticks

LAST_DAY = 253402214400000
LEARNERS = [
    "ZeroR",
    "LinearRegression",
    "LinearRegression -S 1",
    "SimpleLinearRegression",
    "LeastSquares -R 10.0",
    "FilteredClassifier -F Standardize -W LeastSquares",
]
FAULTS = """{
  hidden: [...document.querySelectorAll('.scrolls')].some(n => n.scrollWidth > n.clientWidth),
  overprinted: [...document.querySelectorAll('svg')].flatMap(svg => {
    const texts = [...svg.querySelectorAll('text')].filter(
      n => !/rotate\\(-45/.test(n.getAttribute('transform')));
    const touch = (a, b) => a.left < b.right && b.left < a.right
      && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    return texts.filter((a, i) => texts.slice(0, i).some(
      b => touch(a.getBoundingClientRect(), b.getBoundingClientRect()))).map(n => n.textContent);
  }),
}"""


def makers(count=25):
    random = np.random.default_rng(0)
    codes, x = np.arange(400) % count, random.normal(size=400)
    price = 500_000 + 9000 * codes + 30_000 * x + 9000 * random.normal(size=400)
    names = [f"maker_of_machines_{code:02}" for code in codes]
    return pd.DataFrame({"maker": names, "x": x, "price": price})


def experiment(learners, datasets):
    rows = [
        {"Key_Dataset": f"dataset_number_{d}", "Key_Run": 1, "Key_Fold": fold, "Learner": name}
        | {"Key_Scheme": name, "Key_Scheme_options": "", "Key_Scheme_version_ID": 1}
        | {"Number_of_training_instances": 8, "Number_of_testing_instances": 2}
        | {"Root_mean_squared_error": 100_000 + 1000 * n + fold * (n + d)}
        for d, (n, name), fold in itertools.product(range(datasets), enumerate(learners), (1, 2, 3))
    ]
    return arfflin.analyse(pd.DataFrame(rows))


@pytest.mark.parametrize(("flags", "errors"), [("", "nonrobust"), ("--robust", "HC3")])
def test_nested_sets_of_labels_give_the_effects_of_treatment_contrasts(flags, errors):
    frame = makers(6)
    result = arfflin.evaluate(f"LinearRegression -S 1 -C {flags}", frame)
    reference, *effects = effects_of(arfflin.diagnose(result))
    assert reference.estimate is None
    base = reference.name.removeprefix("maker=")
    fit = smf.ols(f"price ~ C(maker, Treatment('{base}')) + x", frame).fit(cov_type=errors)
    names = [re.sub(r"C\(.*T\.(.*)\]", r"maker=\1", name) for name in fit.params.index]
    expected = dict(zip(names, zip(fit.params, fit.bse, strict=True), strict=True))
    assert len(effects) == 6
    for effect in effects:
        found = effect.estimate.estimate, effect.estimate.standard_error
        assert found == pytest.approx(expected[effect.name], rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "subject",
    [
        lambda: arfflin.evaluate("LinearRegression", makers()),
        lambda: arfflin.evaluate("NaiveBayes", makers(19)[["price", "maker"]]),
        lambda: experiment(LEARNERS, 8),
        makers,
    ],
    ids=["regression", "classification", "experiment", "data"],
)
def test_no_figure_is_out_of_sight_or_overprinted(subject, tmp_path):
    arfflin.write_html(subject(), tmp_path / "page.html")
    assert in_browser(tmp_path / "page.html", FAULTS) == {"hidden": False, "overprinted": []}


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "named"), [(19, 19), (50, 29)])
def test_a_confusion_matrix_names_its_classes(classes, named):
    page = arfflin.evaluate("ZeroR", makers(classes)[["x", "maker"]])._repr_html_()
    picture = re.search('<figure class="confusion.*?</figure>', page, re.S)[0]
    assert len(re.findall(r">maker_of_machines_\d+<", picture)) == 2 * named
    assert ("(21 others)" in picture) == (classes > named)


@pytest.mark.slow
@pytest.mark.parametrize("target", [0, 1])
def test_dates_at_the_end_of_the_calendar(target):
    days = np.arange(50.0)
    attributes = [Attribute("when", Kind.DATE), Attribute("y")]
    data = Dataset.from_columns(attributes, [LAST_DAY - days * 30 * 864e5, days + days % 3])
    assert ">9998<" in arfflin.evaluate("LeastSquares", data.with_target(target))._repr_html_()


def test_ticks_are_round():
    assert [*fitting_ticks(0, 700_000, 40).values()] == ["0", "200,000", "400,000", "600,000"]
    assert fitting_ticks(-1, 366 * 864e5, 24, is_date=True) == {
        0: "1970-01",
        181 * 864e5: "1970-07",
        365 * 864e5: "1971-01",
    }


@given(st.floats(), st.floats(), st.booleans())
def test_any_range_gets_distinct_ticks_inside_it(low, high, is_date):
    ticks = fitting_ticks(low, high, 40, is_date=is_date)
    assert all(low <= value <= high for value in ticks)
    assert len(set(ticks.values())) == len(ticks)


def test_shortened_labels_stay_apart():
    texts = [f"the same long start, then {word}, and the same long end" for word in ("cat", "dog")]
    first, second = short_labels(texts, 20)
    assert ("cat" in first, "dog" in second, len(first)) == (True, True, 20)


def test_a_shortened_label_does_not_read_as_another():
    texts = [f"{use} wind {kind}" for use in ("build", "vehic") for kind in ("float", "non-float")]
    assert short_labels(texts, 16)[:2] == ["build wind float", "build wind non-…"]


@given(
    st.lists(
        st.lists(st.sampled_from(["non-", "float ", "window ", "a"]), max_size=7).map("".join)
    ),
    st.integers(6, 24),
)
def test_a_shortened_label_fits_only_its_own_text(texts, limit):
    texts = list(dict.fromkeys(text.strip() for text in texts))
    shortened = short_labels(texts, limit)
    assert len(set(shortened)) == len(texts)
    for text, short in zip(texts, shortened, strict=True):
        assert len(short) <= limit
        if "#" not in short:
            assert [t for t in texts if re.fullmatch(short.replace("…", ".*"), t)] == [text]


@pytest.mark.parametrize("datasets", [1, 3, 12])
@pytest.mark.parametrize("extra", [0, 3])
def test_an_experiments_tables_have_whole_names_and_every_mean(datasets, extra):
    learners = [*LEARNERS, *(f"IBk -K {k}" for k in range(extra))]
    analysis = experiment(learners, datasets)
    text = analysis.text("text").split("v significantly")[0]
    latex = "".join(re.findall(r"\\hline.*\\hline", analysis.text("latex"), re.S))
    assert max(map(len, text.splitlines())) <= 120
    for table in (text, latex):
        assert "…" not in table
        assert all(word in table for name in learners for word in name.split())
        for n, d in itertools.product(range(len(learners)), range(datasets)):
            assert f"{100_000 + 1000 * n + 2 * (n + d)}.00" in table
