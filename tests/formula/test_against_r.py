"""Random formulas against R's `terms` and `lm`, as scripts/formulas_against_r.py recorded them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import arfflin
from arfflin.common.errors import capture_notes
from arfflin.formula.terms import plan_for

RECORDED = Path(__file__).parents[1] / "recorded"
DATA = arfflin.load(RECORDED / "formula-rows.csv").with_target("y")
REFUSALS = "no term is left", "has no term before it"


def plain(name):
    """Return a name without the signs in which R's spelling differs from ours."""
    return name.replace("factor", "").translate(dict.fromkeys(map(ord, " ()[]=")))


def column_key(name):
    """R has TRUE after the name of a condition's column."""
    return plain(name).replace("TRUE", "")


def compare(answer):
    """Assert that R's `answer` is ours, and return how far the two could be compared."""
    if "error" in answer:
        return "R refuses it"
    try:
        plan = plan_for(answer["formula"], DATA)
    except arfflin.UsageError as error:
        cause = next(filter(str(error).__contains__, REFUSALS), None)
        assert cause, error
        assert cause != REFUSALS[0] or answer["rank"] == 0
        return f"refused: {cause}"
    terms = [":".join(plan.variables[index].name for index in term) for term in plan.terms]
    assert list(map(plain, terms)) == list(map(plain, answer["terms"])), (terms, answer["terms"])
    assert plan.has_intercept == answer["intercept"]
    return compare_fit(answer, plan)


def compare_fit(answer, plan):
    """Assert that the fit of the complete rows is R's."""
    counted = np.ones(len(DATA), dtype=bool)
    for variable in plan.variables:
        counted &= ~np.isnan(variable.source.fitted(DATA).values(DATA))
    with capture_notes():
        model = arfflin.learner("LeastSquares", formula=answer["formula"]).fit(
            replace(DATA, weights=counted * 1.0)
        )
        fitted = model.predict(DATA)
    squares = np.sum((DATA.y - fitted)[counted] ** 2)
    if not answer["stable"]:
        assert squares <= answer["squares"] * (1 + 1e-6) + 1e-6
        return "same terms; R's fit depends on its reference labels"
    assert_allclose(squares, answer["squares"], rtol=1e-6, atol=1e-6)
    assert_allclose(fitted[answer["rows"]], answer["fitted"], rtol=1e-5, atol=1e-6)
    details = model.details()
    table = details["coefficients"] | (
        {"Intercept": details["intercept"]} if plan.has_intercept else {}
    )
    assert len(table) == answer["rank"], (len(table), answer["rank"])
    ours = {column_key(name): value for name, value in table.items()}
    names = list(map(column_key, answer["names"]))
    if not names or not ours.keys() >= set(names):
        return "same terms, rank and fit"
    assert_allclose([ours[name] for name in names], answer["estimates"], rtol=1e-5, atol=1e-6)
    return "same terms, rank, fit and coefficients"


@pytest.mark.parametrize("part", range(6))
def test_random_formulas_give_the_models_of_r(part):
    lines = (RECORDED / "formula-answers.jsonl").read_text().splitlines()[part::6]
    outcomes = [compare(json.loads(line)) for line in lines]
    assert outcomes.count("same terms, rank, fit and coefficients") > len(lines) / 2
