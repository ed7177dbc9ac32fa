"""What a formula may say, and the one line that anything else gets."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import dataset

import arfflin
from arfflin import ArfflinError

HOMES = dataset("homes.csv")


def terms(formula, data=HOMES):
    return list(arfflin.learner("LeastSquares", formula=formula).fit(data).coefficients)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("`floor area`", "floor area"),
        ("'floor area'", "floor area"),
        ("floor area", "floor area"),
        ("floor.area", "floor area"),
        ('Q("floor area")', "floor area"),
        ('log("floor area")', "log(floor area)"),
        ("np.log(FLOOR.AREA)", "np.log(floor area)"),
        ("Sepal.Length", "Sepal.Length"),
        ("I(Sepal.Length^2)", "I(Sepal.Length^2)"),
        ("1stFloor", "1stFloor"),
        ("sqrt(class)", "sqrt(class)"),
        ("`net-gain`", "net-gain"),
        ("`a~b (%)`", "a~b (%)"),
        ("log(log)", "log(log)"),
        ("log(price_dot)", "log(price_dot)"),
        ("_n0", "_n0"),
        ("कीमत", "कीमत"),
        ("`2020`", "2020"),
    ],
)
def test_names_as_people_write_them(written, name):
    names = "floor area,Sepal.Length,1stFloor,class,net-gain,a~b (%),log,price_dot,_n0,कीमत,2020,y"
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (9, 12)), columns=names.split(","))
    assert terms(f"y ~ {written}", frame) == [name]


def test_terms_come_in_the_order_of_r():
    assert terms("price ~ district:rooms + area + rooms + district") == [
        "area", "rooms", "district=suburb", "district=harbour",
        "district=suburb:rooms", "district=harbour:rooms",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("right", "as_in_r"),
    [
        ("area * age %in% rooms", "area age:rooms area:age:rooms"),
        ("area %in% age * rooms", "rooms area:age area:age:rooms"),
        ("area / age %in% rooms", "area area:age:rooms"),
        ("area:(age + rooms)^2", "area:age area:rooms area:age:rooms"),
        ("-area + age", "age"),
        ("I( (area + age) ) - - rooms", "I(area+age)"),
    ],
)
def test_operators_bind_as_in_r(right, as_in_r):
    assert [name.replace(" ", "") for name in terms(f"price ~ {right}")] == as_in_r.split()


def test_a_reference_label_also_holds_for_the_dot():
    found = terms('price ~ . + relevel(district, ref="suburb")')
    assert [name for name in found if "district" in name] == ["district=centre", "district=harbour"]


def test_a_long_sum_is_no_deep_recursion():
    frame = pd.DataFrame(np.eye(1501)[:5]).add_prefix("x")
    formula = "x0 ~ " + " + ".join(frame.columns[1:])
    model = arfflin.learner("ZeroR", formula=formula).fit(frame)
    assert len(model.schema.predictors) == 1500


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("price ~ aera", "names 'aera', which is no column; did you mean 'area'?"),
        ("prize ~ area", "did you mean 'price'?"),
        ("price ~ . - heatng", "did you mean 'heating'?"),
        ("price = area", "there must be one ~"),
        ("price ~", "nothing follows the ~"),
        (" ", "the formula is empty"),
        ("price ~ (area", "brackets do not pair up"),
        ("price ~ area +", "an operator or a name is missing"),
        pytest.param(f"price ~ {'(age + ' * 900}area{')' * 900}", "out of place", id="deep"),
        ("price ~ `area", "is never closed"),
        ("price ~ area | district", "put the condition in I()"),
        ("price ~ area + (1 | district)", "or a group after group="),
        ("price ~ area + age > 9", "put the condition in I()"),
        ("price ~ area ; age", "';' has no meaning"),
        ("price ~ 1 / area", "a / has no term before it"),
        ("price ~ I(district == 'harbor')", "did you mean 'harbour'?"),
        ("price ~ I(district %in% c('centre', 'subrub'))", "did you mean 'suburb'?"),
        ("price ~ I(district == heating)", "compares two columns"),
        ("price ~ cut(age, 1)", "a whole number from 2 to 1000"),
        ("price ~ cut(age, c(1, 1, 9))", "breaks that all differ"),
        ("price ~ cut(age, 3, labels=c('a', 'b'))", "needs 3 different labels"),
        ("price ~ cut(age, seq(0, 9, 0))", "must reach its end"),
        ("price ~ ns(age, df=4, knots=9)", "df or knots, not both"),
        ("price ~ ns(age, 3, Boundary.knots=9)", "must be two numbers"),
        ("price ~ pmin(age)", "does not fit pmin(x, y, ...)"),
        pytest.param(f"price ~ I({'age + ' * 2000}1)", "operations in a row", id="long"),
        ("price ~ tan(area)", "there is no function 'tan'; a formula has columns, numbers"),
        ("price ~ area^2", "write I(area^2) or poly(area, 2)"),
        ("price ~ 2 * area", "calculate in I()"),
        ("price ~ 0", "no term is left"),
        ("price ~ log(district)", "it is nominal"),
        ("price ~ log(poly(age, 2))", "must be outermost"),
        ("price ~ poly(age, 2.5)", "a whole number from 1 to 50"),
        ("price ~ poly(rooms, 9)", "rooms has 8 distinct values"),
        ("price ~ bs(age, span=3)", "does not fit bs(x, df, knots, degree)"),
        ("price ~ bs(age, knots=c(500))", "not between 0 and 109"),
        ("price ~ C(district, Sum)", "the only contrast is a reference"),
        ("price ~ relevel(district, ref='harbor')", "did you mean 'harbour'?"),
        ("price ~ relevel(factor(rooms), ref=77)", "no row has the reference label '77'"),
        ("price ~ area + price", "also on the right side"),
        ("log(price) ~ area:sqrt(price)", "also on the right side"),
        ("~ I(heating > 1)", "it is nominal"),
        ("~ area + heating", "also on the right side"),
        ("price / area ~ rooms", "one column in it"),
        ("abs(price) ~ area", "cannot be undone"),
        ("(price - 200000)^2 ~ area", "cannot be undone in data row 1,"),
        ("factor(rooms) ~ area", "take factor() off the left side"),
        ("price ~ log(garden)", "where garden is 0; use log1p(garden)"),
        ("price ~ sqrt(age - 1)", "where age - 1 is -1; shift it"),
        ("price ~ I(area / garden)", "where garden is 0"),
        ("price ~ I(area^100):I(age^100)", "too large for a number"),
        ("price ~ factor(area):factor(age)", "leave out area:age, which has 13,589"),
    ],
)
def test_a_fault_gets_one_line(formula, message):
    with pytest.raises(ArfflinError) as caught:
        terms(formula)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_name_with_a_sign_in_it_gets_advice():
    frame = pd.DataFrame({"net-gain": [1.0, 2, 4], "y": [1.0, 2, 3]})
    with pytest.raises(ArfflinError, match="write 'net-gain' in quotes"):
        terms("y ~ net-gain", frame)


@pytest.mark.parametrize("right", [".^3", ".^99999999", ".*.*.*.", "(.:.):(.:.)"])
def test_huge_interactions_are_refused_before_they_are_listed(right):
    with pytest.raises(ArfflinError, match="over 8,000 interactions"):
        terms(f"x0 ~ {right}", pd.DataFrame(np.eye(100)).add_prefix("x"))


@pytest.mark.parametrize(
    "call",
    ["open('made', 'w')", "I(open('made', 'w'))", "{open('made', 'w')}", "C(age, open('made'))"],
)
def test_a_formula_runs_no_code(call, workdir):
    with pytest.raises(ArfflinError):
        terms(f"price ~ {call}")
    assert not (workdir / "made").exists()


WORDS = (
    "area age district . + - * : / ^ ( ) ( ) , = 0 1 2 .5 log( I( poly( bs( C( relevel( scale( "
    "c( df ref 'centre' %in% { } > TRUE & | ! == ns( cut( pmin( offset( seq( pi Inf"
).split()


@pytest.mark.slow
@settings(max_examples=400)
@given(st.sampled_from(["price", "log(price)", ""]), st.lists(st.sampled_from(WORDS), max_size=7))
def test_any_text_is_fitted_or_refused_without_blaming_a_plugin(left, words):
    try:
        terms(f"{left} ~ {' '.join(words)}", HOMES.take(slice(40)).with_target("price"))
    except ArfflinError as error:
        assert not isinstance(error, arfflin.PluginError)
