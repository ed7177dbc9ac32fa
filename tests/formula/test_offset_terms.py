"""What a plan makes of `offset()`. The terms are those of R's `terms`."""

import pytest

import arfflin
from arfflin.common.errors import UsageError
from arfflin.formula.terms import plan_for


@pytest.fixture
def data(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b,c,y\n1,2,3,4\n2,5,1,7\n")
    return arfflin.load(tmp_path / "rows.csv").with_target(3)


@pytest.mark.parametrize(
    ("right", "names", "offset"),
    [
        ("a + offset(2 * b) + offset(c)", ["a"], [7, 11]),
        ("a + offset(b) + offset(b)", ["a"], [2, 5]),
        (". + offset(b)", ["a", "b", "c"], [2, 5]),
        (". - b + offset(b)", ["a", "c"], [2, 5]),
        ("a * offset(b) - offset(b)", ["a"], [2, 5]),
    ],
)
def test_offsets_are_summed_and_are_no_predictors(data, right, names, offset):
    plan = plan_for(f"y ~ {right}", data)
    assert [variable.name for variable in plan.variables] == names
    assert len(plan.terms) == len(names)
    assert plan.offset.values(data).tolist() == offset
    assert 1 in plan.used


def test_an_offset_may_learn_but_not_have_the_class(data):
    assert plan_for("y ~ a + offset(scale(b))", data).learns_values
    with pytest.raises(UsageError, match="also on the right side"):
        plan_for("y ~ a + offset(log(y))", data)
