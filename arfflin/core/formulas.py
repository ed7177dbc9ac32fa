"""A learner's `formula`: the class and the columns that it names, and the learner behind it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from arfflin.common.errors import UsageError, quote_list
from arfflin.common.parallel import release_blas_threads
from arfflin.core.capabilities import FORWARDS_FORMULA, TAKES_OFFSET, read_places
from arfflin.core.component import Component, children, inherited_option, nested
from arfflin.core.incomplete import Gaps, Needs
from arfflin.data.dataset import Dataset
from arfflin.data.roles import Role
from arfflin.data.rows import Rows, with_roles
from arfflin.formula.design import FittedFormula

if TYPE_CHECKING:
    from arfflin.formula.terms import Plan

C = TypeVar("C", bound=Component)
R = TypeVar("R", bound=Rows)


def plan_for(formula: str, data: Dataset) -> "Plan":
    """Return the terms of `formula` for `data`. The parser is imported only for a formula."""
    from arfflin.formula import terms

    return terms.plan_for(formula, data)


def own_formula(learner: Component) -> str | None:
    """Return the learner's formula, unless its class has an option of that name for its own use."""
    return inherited_option(learner, "formula")


def _inner_learners(learner: Component) -> list[Component]:
    return [part for part in children(learner, Component) if part.registry is learner.registry]


def outermost_formulas(learner: Component) -> list[str]:
    """Return the learner's formula, or else those of the learners inside it."""
    if formula := own_formula(learner):
        return [formula]
    return [text for inner in _inner_learners(learner) for text in outermost_formulas(inner)]


def raw_formula(learner: Component) -> str | None:
    """Return the formula that is all the learner sees of its data, if there is one."""
    if FORWARDS_FORMULA not in getattr(learner, "handles", ()):
        return own_formula(learner)
    formulas = set(map(raw_formula, _inner_learners(learner)))
    return formulas.pop() if len(formulas) == 1 else None


def forwarded_formula(learner: Component) -> dict[str, Any]:
    """Return the option values by which the learner's formula moves to the learners inside it."""
    formula = learner.option_values()["formula"]
    return {"formula": None} | _changed_inner(learner, lambda c: c.with_options(formula=formula))


def handed_down(learner: Component) -> dict[str, Any]:
    """Return the option values by which the learners inside get `incomplete` and `smearing`."""
    values = {"incomplete": inherited_option(learner, "incomplete")}
    if FORWARDS_FORMULA in getattr(learner, "handles", ()):
        values["smearing"] = inherited_option(learner, "smearing")
    if not (values := {name: value for name, value in values.items() if value}):
        return {}
    return _changed_inner(learner, lambda inner: inner.with_options(**values))


def _changed_inner(learner: Component, change: Callable[[Any], Any]) -> dict[str, Any]:
    """Return each option that holds learners, with `change` applied to them."""

    def is_learner(value: Any) -> bool:
        return isinstance(value, Component) and value.registry is learner.registry

    return {
        name: change(value) if is_learner(value) else tuple(map(change, value))
        for name, value in learner.option_values().items()
        if is_learner(value) or (isinstance(value, tuple) and any(map(is_learner, value)))
    }


def with_formula_class(learner: Component, rows: R, is_chosen: bool = False) -> R:
    """Return `rows` with the class that the learner's formula names, if it names one.

    If the user has chosen the class of `rows` already, another one is an error.
    """
    if not (texts := outermost_formulas(learner)):
        return rows
    from arfflin.formula.terms import class_conflict_error, class_named_by

    header = rows.header
    named = {class_named_by(text, header) for text in texts}
    indices = sorted(index for index in named if index is not None)
    if len(indices) > 1:
        names = quote_list([header.names[index] for index in indices])
        raise UsageError(f"the formulas of one learner must predict one class, not {names}")
    if not indices or indices == [header.target_index]:
        return rows
    if is_chosen:
        raise class_conflict_error(header.names[indices[0]], header.target.name, header.source)
    return cast(R, rows.with_target(indices[0]))


def has_factor_class(learner: Component, header: Dataset) -> bool:
    """Tell whether a formula of the learner asks for the class as labels, with `factor()`."""
    if not (texts := outermost_formulas(learner)):
        return False
    from arfflin.formula.terms import names_factor_class

    return any(names_factor_class(text, header) for text in texts)


def mark_omitted(learner: Component, rows: R) -> R:
    """Return `rows` with just those predictors marked as omitted that the formula leaves out."""
    former = [name for name, role in rows.header.roles.items() if role is Role.OMITTED]
    rows = with_roles(rows, dict.fromkeys(former))  # Those were another formula's.
    if isinstance(rows, Dataset) and outermost_formulas(learner):
        rows = cast(R, with_row_numbers(rows))
    if not (formula := raw_formula(learner)):
        return rows
    header = rows.header
    omitted = set(header.used_places) - plan_for(formula, header).used
    return with_roles(rows, {header.names[index]: Role.OMITTED for index in sorted(omitted)})


def without_omitted(data: Dataset) -> Dataset:
    """Return `data` without the columns that a formula omits."""
    kept = read_places(data.names, data.unused)
    return data if len(kept) == len(data.attributes) else data.select(kept)


def with_row_numbers(data: Dataset, start: int = 0) -> Dataset:
    """Return `data` with its rows' indices from `start`, unless it knows them already.

    An error inside a fold or a block can then name the row as the user has it.
    """
    if data.origin.rows is not None and not start:
        return data
    return replace(data, origin=replace(data.origin, rows=start + np.arange(len(data))))


def bare_learner(learner: C, plan: "Plan") -> C:
    """Return the learner that is fitted to the columns of `plan`, its own formula's."""
    changes: dict[str, Any] = {"formula": None}
    if inherited_option(learner, "smearing"):
        changes["smearing"] = False
    if cast(Any, learner).drops_incomplete != "never":
        changes["incomplete"] = "fill"  # The rows are chosen before the columns are made.
    bare = learner.with_options(**changes)
    return bare if plan.has_intercept else _without_intercept(bare)


def formula_gaps(learner: Component, rows: Rows) -> Gaps:
    """Return which of `rows` lack a variable, or the offset, of the learner's own formula."""
    plan = plan_for(learner.option_values()["formula"], rows.header)
    sources = [*(variable.source for variable in plan.variables), *filter(None, [plan.offset])]
    return Gaps.find(rows, Needs.of_formula(sources))


def check_offset(learner: Component, header: Dataset) -> None:
    """Refuse an offset in the learner's own formula, unless it can be honoured."""
    takers = [part for part in nested(learner) if TAKES_OFFSET in getattr(part, "handles", ())]
    name = type(learner).__name__
    if takers and takers[0] is not learner:
        inner = type(takers[0]).__name__
        raise UsageError(
            f"{name} cannot pass an offset() on to {inner}; give the formula to {inner}, after --"
        )
    if not takers and header.target.is_nominal:
        raise UsageError("offset() needs a numeric class; make its column a term like the others")


@dataclass(frozen=True)
class AppliedFormula:
    """A formula, the rows that were `given`, and the same rows as they were `kept` for the fit."""

    formula: FittedFormula
    given: Rows
    kept: Rows

    @classmethod
    def of(cls, learner: Component, rows: Rows, kept: Rows) -> "AppliedFormula":
        """Fit the learner's own formula to `rows`, of which incomplete ones may not be `kept`."""
        from arfflin.formula.fitting import fit_formula

        plan = plan_for(learner.option_values()["formula"], rows.header)
        return cls(fit_formula(plan, kept, **coding_for(bare_learner(learner, plan))), rows, kept)

    @cached_property
    def rows(self) -> Rows:
        """The formula's columns. Those of a stream are built whenever a block is read."""
        rows = self.kept.mapped(self.formula.apply_to_training)
        release_blas_threads(len(rows), len(rows.header.attributes))
        return rows

    def final_formula(self) -> FittedFormula:
        """Return the formula of a final model, or refuse rows that have too few values for it."""
        from arfflin.formula.fitting import as_final

        return as_final(self.formula, self.given)


def coding_for(bare: Component) -> dict[str, bool]:
    """Return all that a formula's columns depend on in the learner that they are for."""
    return {
        "has_intercept": _has_intercept(bare),
        "keeps_text": cast(Any, bare).uses("string"),
        "passes_offset": TAKES_OFFSET in cast(Any, bare).handles,
    }


def _has_intercept(learner: Component) -> bool:
    """Tell whether no option of the learner, or of one inside it, takes the intercept away."""
    return all(part.option_values().get("intercept") is not False for part in nested(learner))


def _without_intercept(learner: C) -> C:
    if isinstance(learner.option_values().get("intercept"), bool):
        return learner.with_options(intercept=False)
    if not (inner := _changed_inner(learner, _without_intercept)):
        raise UsageError(
            f"{type(learner).__name__} cannot go without an intercept; take the - 1 or + 0 out of "
            "the formula, or use LeastSquares"
        )
    return learner.with_options(**inner)
