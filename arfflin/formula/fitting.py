"""Learning from training rows what a formula needs: labels, knots, means and the coding."""

from functools import partial
from itertools import compress

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, pluralize
from arfflin.data.attribute import Kind
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.data.rows import Rows
from arfflin.formula.calls import unknown_reference_error
from arfflin.formula.design import FittedFormula, FittedTerm, counted_rows
from arfflin.formula.expressions import Expression, row_number
from arfflin.formula.terms import MAX_PRODUCTS, Plan, full_codings
from arfflin.formula.variables import Factor, Variable
from arfflin.formula.whole_columns import whole_columns


def require_defined(plan: Plan, rows: Rows) -> None:
    """Refuse `rows` if the response or a variable is undefined in any, and name the row."""
    sources = plan.response, *(variable.source for variable in plan.variables), plan.offset
    expressions = [expression for expression in sources if expression and expression.operands]
    if expressions and not isinstance(rows, Dataset):
        doubts = rows.map_blocks(partial(_are_doubtful, expressions), what="scanning")
        expressions = list(compress(expressions, np.any(list(doubts), axis=0)))
    data = whole_columns(rows, expressions)
    for expression in expressions:
        try:
            expression.fitted(data).values(data)
        except DataError as error:
            if expression is not plan.offset:
                raise
            # Shifting an exposure would invent some.
            cause = f"{error.cause.rpartition('; ')[0]}; leave such rows out with --where"
            raise DataError(cause, error.file, attribute=error.attribute) from None
    if _has_power(plan.response):
        data = whole_columns(rows, [plan.response])
        _require_reversible(plan.response.fitted(data), data)


def _are_doubtful(expressions: list[Expression], block: Dataset) -> list[bool]:
    """Tell of each expression whether it takes more than `block` to know that it is defined."""
    return [each.learns_values or _is_undefined(each, block) for each in expressions]


def _is_undefined(expression: Expression, block: Dataset) -> bool:
    try:
        expression.values(block)
    except DataError:
        return True
    return False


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
    plan: Plan, rows: Rows, *, has_intercept: bool, keeps_text: bool, passes_offset: bool
) -> FittedFormula:
    """Return the transform of `plan` that is learned from the training `rows`, as for a fold.

    Parameters:
        has_intercept: Whether the model will have an intercept, which decides how labels are coded.
        keeps_text: Whether the learner takes a string attribute, which otherwise is a factor.
        passes_offset: Whether the learner takes an offset, which otherwise comes off the response.
    """
    crossed = {index for term in plan.terms if len(term) > 1 for index in term}
    terms: list[FittedTerm | int] = []
    for term, codings in zip(plan.terms, full_codings(plan, has_intercept), strict=True):
        if len(term) == 1:
            is_coded = term[0] in crossed or not has_intercept
            if (whole := _uncoded(plan, term[0], rows.header, is_coded, keeps_text)) is not None:
                terms.append(whole)
                continue
        skips = tuple(int(not is_full) for is_full in codings)
        terms.append(FittedTerm(variables=term, skips=skips))
    needed = {index for term in terms if not isinstance(term, int) for index in term.variables}
    wanted, offset = {index: plan.variables[index] for index in sorted(needed)}, None
    if plan.offset:  # Like a variable of an interaction, it needs a mean for rows that lack it.
        crossed.add(offset := len(plan.variables))
        wanted[offset] = Variable(name=plan.offset.text, source=plan.offset)
    learning = [variable.source for variable in wanted.values() if _learns(variable)]
    data = whole_columns(rows, [*learning, *[plan.response] * plan.response.learns_values])
    counted = counted_rows(data)
    variables = {index: variable.fitted(data, counted) for index, variable in wanted.items()}
    fitted = FittedFormula(
        text=plan.text,
        response=plan.response.fitted(data),
        variables=variables,
        terms=tuple(terms),
        means={},
        is_final=False,
        offset=offset,
        passes_offset=passes_offset and offset is not None,
    )
    _require_room(fitted, rows)
    indices = sorted(crossed)
    found = dict(zip(indices, _means([variables[index] for index in indices], rows), strict=True))
    return fitted.changed(
        means={index: means for index, (means, _) in found.items()},
        filled=tuple(variables[index].name for index, (_, lacks) in found.items() if lacks),
    )


def _learns(variable: Variable) -> bool:
    return isinstance(variable, Factor) or variable.learns_values


def as_final(fitted: FittedFormula, rows: Rows) -> FittedFormula:
    """Return `fitted` for a final model, whose `rows`, unlike a fold's, must have enough values."""
    for variable in fitted.variables.values():
        variable.require_distinct(rows)
        if isinstance(variable, Factor) and variable.reference not in (None, *variable.labels[:1]):
            reference, source = str(variable.reference), rows.header.source
            raise unknown_reference_error(variable.name, reference, variable.labels, source)
    return fitted.changed(is_final=True)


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
    if variable.source.is_column and (attribute.is_nominal or is_text):
        return index
    return FittedTerm(variables=(position,), skips=(0,), is_nominal=True)


def _require_room(fitted: FittedFormula, rows: Rows) -> None:
    """Refuse too many columns before any is made, and name the term that is most to blame."""
    widths = {term: fitted.width(term) for term in fitted.terms if not isinstance(term, int)}
    total = sum(widths.values())
    held = max(len(rows.header), 1)  # A stream has its columns built block by block.
    if total <= (limit := min(MAX_PRODUCTS, MAX_DENSE_CELLS // held)):
        return
    count = pluralize(len(rows), "row")
    cause = f"the formula gives {total:,} columns, and the limit for {count} is {limit:,}"
    widest, remedy = max(widths, key=widths.__getitem__), "cross fewer columns"
    if widths[widest] > total / 4:
        name = ":".join(fitted.variables[index].name for index in widest.variables)
        remedy = f"leave out {name}, which has {widths[widest]:,}"
    raise DataError(f"{cause}; {remedy}", rows.header.source)


def _means(variables: list[Variable], rows: Rows) -> list[tuple[Floats, bool]]:
    """Return the means of each variable's columns, and whether a counted row lacks it."""
    blocks = rows.map_blocks(partial(_block_means, variables), what="scanning") if variables else ()
    found = []
    for parts in zip(*blocks, strict=True):
        weights, means, lacks = map(np.array, zip(*parts, strict=True))
        with np.errstate(over="ignore", invalid="ignore"):
            found.append(((weights / (weights.sum() or 1)) @ means, bool(lacks.any())))
    return found


def _block_means(variables: list[Variable], block: Dataset) -> list[tuple[float, Floats, bool]]:
    """Return what `_means` does for one block, after the weight of the rows that were averaged."""
    counted, found = counted_rows(block), []
    for variable in variables:
        missing = variable.is_missing(block)
        weights = block.weights * (counted & ~missing)
        with np.errstate(over="ignore", invalid="ignore"):
            means = variable.means(block, weights / (weights.sum() or 1))
        found.append((float(weights.sum()), means, bool((counted & missing).any())))
    return found
