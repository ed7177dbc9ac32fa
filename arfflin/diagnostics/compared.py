"""One of several models that are set side by side: its coefficients, and the facts of its fit."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arfflin.common.errors import UsageError, quote
from arfflin.core.model import Model
from arfflin.core.model_summary import significance_of
from arfflin.core.training import require_training
from arfflin.diagnostics.nesting import trainings_of
from arfflin.formula.design import FittedFormula
from arfflin.linear.statistics.estimates import INTERCEPT, MILLISECONDS_A_DAY, Estimate
from arfflin.linear.statistics.significance import Significance

Coefficients = dict[tuple[str, str], Estimate]
"""By class and term. The class is "" if there is one equation."""


@dataclass(frozen=True, eq=False)
class ComparedModel:
    """A model under the name of its column."""

    name: str
    model: Model

    @cached_property
    def significance(self) -> Significance | None:
        """Its coefficient table, or None if it has only estimates."""
        return significance_of(self.model)

    @cached_property
    def _formulas(self) -> list[FittedFormula]:
        return [formula for training in trainings_of(self.model) for formula in training.formulas]

    @cached_property
    def _details(self) -> dict[str, Any]:
        return self.model.details()

    @property
    def response(self) -> str:
        """The class, or the function of it that a formula names."""
        texts = [f.response.text for f in self._formulas if not f.response.is_column]
        return texts[-1] if texts else self.model.schema.target.title

    @property
    def offset(self) -> str:
        """The offset of its formula, or "" if it has none."""
        found = (f.variables[f.offset].name for f in self._formulas if f.offset is not None)
        return " + ".join(found)

    @cached_property
    def dates(self) -> set[str]:
        """The names of the terms whose slopes are given for a day."""
        if not self.significance:
            return {a.name for a in self.model.schema.predictors if a.date_format}
        found = self.significance.estimates
        return {name for name, unit in zip(found.names, found.units, strict=True) if unit > 1}

    @cached_property
    def coefficients(self) -> Coefficients:
        """Its estimates. A model without an equation is refused."""
        if self.significance:
            labels = self.significance.estimates.labels or ("",)
            equations = dict(zip(labels, self.significance.equations, strict=False))
            reference = labels[-1]
        else:
            equations, reference = self._bare_equations(), self._details.get("reference_class", "")
        against = f" against {reference}" if reference else ""
        return {
            (label + against if len(equations) > 1 else "", term): row
            for label, rows in equations.items()
            for term, row in rows.items()
        }

    def _bare_equations(self) -> dict[str, dict[str, Estimate]]:
        classes, equations = self._details.get("classes"), {}
        for label, found in (classes if isinstance(classes, dict) else {"": self._details}).items():
            if not (isinstance(found, dict) and isinstance(found.get("coefficients"), dict)):
                raise UsageError(
                    f"{quote(self.name)} is a model of {self.learner}, which has no equation to "
                    "set beside others; an experiment compares any learners by their errors"
                )
            slopes = found["coefficients"].items()
            values = {n: v * (MILLISECONDS_A_DAY if n in self.dates else 1) for n, v in slopes}
            values |= {INTERCEPT: found["intercept"]} if "intercept" in found else {}
            equations[label] = {n: Estimate(v, *[math.nan] * 5) for n, v in values.items()}
        return equations

    @property
    def learner(self) -> str:
        """The name of the learner, inside any wrappers that hold one model."""
        return type([*trainings_of(self.model)][-1].learner).__name__

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """What the model is and how well it fits. What it does not have is absent."""
        training = require_training(self.model)
        found: dict[str, Any] = {"response": self.response, "learner": self.learner}
        found |= {"offset": self.offset} if self.offset else {}
        if not self.significance:
            positive = self._details.get("positive_class")
            found |= {"positive_class": positive} if positive else {}
            return found | {"rows": training.provenance.rows - training.history.left_out}
        inference, labels = self.significance.inference, self.significance.estimates.labels
        found |= {"positive_class": labels[0]} if len(labels) == 2 else {}
        found |= {"family": inference.family.name} if inference.family and not labels else {}
        found |= {} if inference.why_undefined else {"errors": inference.errors.kind}
        fit = ("deviance",) if inference.family else ("r2", "adjusted_r2")
        names = ("rows", *fit, "log_likelihood", "aic", "bic")
        return found | {name: getattr(inference, name) for name in names}
