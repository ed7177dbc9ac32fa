"""Tests between nested models, as R's `anova` and `waldtest` give, or the reason for none."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import quote, quote_list
from arfflin.diagnostics.compared import ComparedModel
from arfflin.diagnostics.nesting import TOLERANCE, restrictions
from arfflin.linear.statistics.estimates import Estimates, JointTest
from arfflin.linear.statistics.inference import SHRUNK
from arfflin.numerics.distributions import f_tail


@dataclass(frozen=True)
class NestedTest:
    """The test between two neighbouring models.

    Attributes:
        first, second: Their names.
        test: "F", "likelihood ratio", "Wald F" or "Wald chi-squared".
        df, statistic, p: As in `JointTest`.
        denominator_df: The second degrees of freedom of an F.
        reason: Why there is no test, if there is none.
        caveats: The reasons why the test is approximate.
    """

    first: str
    second: str
    test: str | None = None
    df: int | None = None
    denominator_df: float | None = None
    statistic: float | None = None
    p: float | None = None
    reason: str | None = None
    caveats: tuple[str, ...] = ()


def nested_tests(models: Sequence[ComparedModel]) -> list[NestedTest]:
    """Return the test of each model against the one before it, whichever is the larger."""
    return [_test(first, second, models) for first, second in itertools.pairwise(models)]


def _estimates(model: ComparedModel) -> Estimates:
    assert model.significance is not None
    return model.significance.estimates


def _rank(model: ComparedModel) -> int:
    return _estimates(model).inference.rank


def _test(first: ComparedModel, second: ComparedModel, all_: Sequence[ComparedModel]) -> NestedTest:
    names = first.name, second.name
    if reason := _obstacle(first, second):
        return NestedTest(*names, reason=reason)
    small, large = sorted((first, second), key=_rank)
    if (matrix := _restrictions(small, large)) is None:
        cause = "neither was found to have all the terms of the other"
        return NestedTest(
            *names, reason=f"{cause}; compare their AIC, or fit a model with both sets"
        )
    if not (df := _rank(large) - _rank(small)):
        return NestedTest(*names, reason="their terms give the same fit, so none is left to test")
    estimates, inner = _estimates(large), _estimates(small).inference
    outer = estimates.inference
    gain = max(inner.deviance - outer.deviance, 0.0)
    if outer.robust_cov_factor is not None:
        found = estimates.test_restrictions(matrix / estimates.units)
        found = replace(found, test="Wald F") if found.test == "F" else found
    elif outer.family:
        found = estimates.likelihood_ratio(gain, df)
    else:
        outer = _estimates(_largest_around(large, all_)).inference
        f = gain / df / outer.dispersion
        found = JointTest("F", df, f, f_tail(f, df, outer.test_df))
    if not math.isfinite(found.p):
        assert large.significance is not None
        cause = large.significance.undefined_because or "the added terms have no full covariance"
        return NestedTest(*names, reason=f"{cause}; test fewer terms, or choose other errors")
    caveats = [*inner.caveats, *estimates.inference.all_caveats, *outer.caveats]
    if inner.errors.allows_dependence and not outer.errors.role:
        caveats.append(f"only the smaller model has errors that are {inner.errors}")
    return NestedTest(
        *names,
        **asdict(found),
        denominator_df=None if outer.family else outer.test_df,
        caveats=tuple(dict.fromkeys(caveats)),
    )


def _restrictions(small: ComparedModel, large: ComparedModel) -> Floats | None:
    return restrictions(_estimates(small), _estimates(large), (small.model, large.model))


def _largest_around(model: ComparedModel, models: Sequence[ComparedModel]) -> ComparedModel:
    """Return the largest model that contains `model`. As in R, its variance is F's denominator."""
    larger = [m for m in models if not _obstacle(model, m) and _rank(m) > _rank(model)]
    plain = (m for m in larger if _estimates(m).inference.robust_cov_factor is None)
    return max((m for m in plain if _restrictions(model, m) is not None), key=_rank, default=model)


def _obstacle(first: ComparedModel, second: ComparedModel) -> str:
    """Return why two models cannot be tested whatever their terms, or ""."""
    for model in (first, second):
        name, remedy = quote(model.name), "fit LeastSquares, Logistic or GLM"
        if model.significance is None:
            return f"{name} has only estimates; {remedy}, without a penalty"
        if SHRUNK in model.significance.inference.caveats:
            return f"a ridge shrinks the coefficients of {name}; {remedy} with -R 0"
        if cause := model.significance.inference.why_undefined:
            return f"{name} has no tests, because {cause}"
    if cause := other_data(first, second):
        return cause
    if _estimates(first).inference.family != _estimates(second).inference.family:
        return "they are of different families; fit both with one learner and family"
    if first.offset != second.offset:
        return "they have different offsets; give both the same offset()"
    return ""


def other_data(first: ComparedModel, second: ComparedModel) -> str:
    """Return how the responses or rows of two models with tests differ, or "" if they do not.

    The hash of the data would not tell, as it covers columns that neither model uses.
    """
    a, b = _estimates(first), _estimates(second)
    one, other = a.inference, b.inference
    if first.response != second.response:
        responses = f"{quote(first.response)} and {quote(second.response)}"
        return f"their responses are {responses}; give both the same one"
    if set(a.labels) != set(b.labels):
        return "they set different classes against each other; give both the same positive class"
    histories = first.model.training_history, second.model.training_history
    remedy = "fit both to the same rows of one file, with the same filters"
    if lacking := sorted(set(histories[0].lacking) ^ set(histories[1].lacking)):
        remedy = f"only one left out the rows that lack {quote_list(lacking)}; remove those first"
    if one.rows != other.rows:
        return f"they were fitted to {one.rows} and {other.rows} rows; {remedy}"
    if _differ(one.weight, other.weight) or (
        one.family == other.family and _differ(one.log_weight, other.log_weight, one.rows)
    ):
        return "their rows have different weights; give both the same weights"
    is_alike = one.family == other.family and first.offset == second.offset
    if is_alike and _differ(*_null_deviances(a, b)):
        return f"the response has other values in their rows; {remedy}"
    shared = {term.name: term for term in a.terms}
    for term in b.terms if one.family == other.family else ():
        twin = shared.get(term.name, term)
        if _differ(term.mean, twin.mean, term.deviation) or _differ(term.deviation, twin.deviation):
            return f"{quote(term.name)} has other values in their rows; {remedy}"
    return ""


def _null_deviances(*pair: Estimates) -> list[float]:
    """Return the null deviances, which are both about 0 if either model has no intercept."""
    deviances = [each.inference.null_deviance for each in pair]
    for index, each in enumerate(pair):
        inference, is_alone = each.inference, not pair[1 - index].inference.has_intercept
        if inference.has_intercept and is_alone and not inference.family:
            mean = float(each.coefficients @ np.r_[inference.centre, 1])
            deviances[index] += inference.weight * mean**2
    return deviances


def _differ(a: float, b: float, scale: float = 0.0) -> bool:
    """Tell whether two known figures differ by more than rounding."""
    return abs(a - b) > TOLERANCE / 100 * max(abs(a), abs(b), scale)
