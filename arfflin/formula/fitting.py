"""Learning from training rows what a formula needs: labels, knots, means and the coding."""

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, pluralize
from arfflin.data.attribute import Kind
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.formula.calls import unknown_reference_error
from arfflin.formula.design import FittedFormula, FittedTerm
from arfflin.formula.expressions import Expression, row_number
from arfflin.formula.terms import MAX_PRODUCTS, Plan, full_codings
from arfflin.formula.variables import Factor, Variable


def require_defined(plan: Plan, data: Dataset) -> None:
    """Refuse `data` if the response or a variable is undefined in any row, and name the row."""
    for expression in (plan.response, *(variable.source for variable in plan.variables)):
        if expression.operands:
            expression.fitted(data).values(data)
    if _has_power(plan.response):
        _require_reversible(plan.response.fitted(data), data)


def _has_power(expression: Expression) -> bool:
    return expression.operator == "^" or any(map(_has_power, expression.operands))


def _require_reversible(response: Expression, data: Dataset) -> None:
    """A power loses the sign of its base, which its inverse takes to be positive."""
    y = data.y
    if (lost := np.abs(response.inverse(response.values(data)) - y) > 1e-6 * (1 + abs(y))).any():
        row = int(lost.argmax())
        cause = f"{response.text} cannot be undone in data row {row_number(data, row)}"
        remedy = "raise only positive numbers to a power"
        raise DataError(f"{cause}, which has {y[row]:g}; {remedy}", data.source)


def fit_formula(
    plan: Plan, data: Dataset, *, has_intercept: bool, keeps_text: bool, is_final: bool
) -> FittedFormula:
    """Return the transform of `plan` that is learned from the training rows `data`.

    Parameters:
        has_intercept: Whether the model will have an intercept, which decides how labels are coded.
        keeps_text: Whether the learner takes a string attribute, which otherwise is a factor.
        is_final: False for the rows of a fold, which may lack a label or some distinct values.
    """
    counted = ~np.isnan(data.column(data.class_index)) & (data.weights > 0)
    crossed = {index for term in plan.terms if len(term) > 1 for index in term}
    terms: list[FittedTerm | int] = []
    for term, codings in zip(plan.terms, full_codings(plan, has_intercept), strict=True):
        if len(term) == 1:
            is_coded = term[0] in crossed or not has_intercept
            if (whole := _uncoded(plan, term[0], data, is_coded, keeps_text)) is not None:
                terms.append(whole)
                continue
        skips = tuple(int(not is_full) for is_full in codings)
        terms.append(FittedTerm(variables=term, skips=skips))
    needed = {index for term in terms if not isinstance(term, int) for index in term.variables}
    variables = {index: plan.variables[index].fitted(data, counted) for index in sorted(needed)}
    for variable in variables.values() if is_final else ():
        _require_enough(variable, data)
    fitted = FittedFormula(
        text=plan.text,
        response=plan.response.fitted(data),
        variables=variables,
        terms=tuple(terms),
        means={},
        is_final=is_final,
    )
    _require_room(fitted, data)
    found = {index: _means(variables[index], data, counted) for index in sorted(crossed)}
    return fitted.changed(
        means={index: means for index, (means, _) in found.items()},
        filled=tuple(variables[index].name for index, (_, lacks) in found.items() if lacks),
    )


def _uncoded(
    plan: Plan, position: int, data: Dataset, is_coded: bool, keeps_text: bool
) -> FittedTerm | int | None:
    """Return a variable's main effect as one attribute, or None if it needs columns of numbers.

    A factor stays one nominal attribute, which suits trees and lets each learner code it in its
    own way, unless `is_coded` or a reference label calls for one certain way.
    """
    variable = plan.variables[position]
    index = variable.source.indices[0]
    attribute = data.attributes[index]
    if not isinstance(variable, Factor):
        return index if variable.name == attribute.name else None
    if is_coded or variable.reference is not None:
        return None
    is_text = attribute.kind is Kind.STRING and (keeps_text or index not in plan.named)
    if attribute.is_nominal or is_text:
        return index
    return FittedTerm(variables=(position,), skips=(0,), is_nominal=True)


def _require_enough(variable: Variable, data: Dataset) -> None:
    variable.require_distinct(data)
    if isinstance(variable, Factor) and variable.reference not in (None, *variable.labels[:1]):
        reference = str(variable.reference)
        raise unknown_reference_error(variable.name, reference, variable.labels, data.source)


def _require_room(fitted: FittedFormula, data: Dataset) -> None:
    """Refuse too many columns before any is made, and name the term that is most to blame."""
    widths = {term: fitted.width(term) for term in fitted.terms if not isinstance(term, int)}
    total = sum(widths.values())
    if total <= MAX_PRODUCTS and total * len(data) <= MAX_DENSE_CELLS:
        return
    limit, rows = min(MAX_PRODUCTS, MAX_DENSE_CELLS // len(data)), pluralize(len(data), "row")
    cause = f"the formula gives {total:,} columns, and the limit for {rows} is {limit:,}"
    widest, remedy = max(widths, key=widths.__getitem__), "cross fewer columns"
    if widths[widest] > total / 4:
        name = ":".join(fitted.variables[index].name for index in widest.variables)
        remedy = f"leave out {name}, which has {widths[widest]:,}"
    raise DataError(f"{cause}; {remedy}", data.source)


def _means(variable: Variable, data: Dataset, counted: Mask) -> tuple[Floats, bool]:
    """Return the weighted mean of each column of `variable`, and whether a counted row lacks it."""
    missing = variable.is_missing(data)
    weights = data.weights * (counted & ~missing)
    with np.errstate(over="ignore", invalid="ignore"):
        return variable.means(data, weights / (weights.sum() or 1)), bool((counted & missing).any())
