"""The standard errors and tests of `Logistic` and `GLM`, from the optimum of their likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin import Dataset, Floats, Integers, Term, UsageError
from arfflin.learners.linear.models.coding import Coding
from arfflin.learners.linear.options import TestOptions
from arfflin.linear.designs.terms import linear_values
from arfflin.linear.logistic.softmax import log_probabilities
from arfflin.linear.statistics.errors import QUASI, StandardErrors
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.families import Family, Poisson
from arfflin.linear.statistics.inference import SHRUNK
from arfflin.linear.statistics.likelihood import LikelihoodInference, covariance_factor
from arfflin.linear.statistics.sandwich import BUDGET, with_sandwich
from arfflin.linear.summaries.layout import Context
from arfflin.numerics.scaling import column_norms


@dataclass(frozen=True)
class Optimum:
    """The best coefficients of a likelihood, with one equation or with one for each class.

    Attributes:
        family: The distribution of the class. Labels count as 1 in their own equation.
        data: The training rows, whose columns `coding` refers to.
        coding: Their terms.
        columns: The indices of the columns of the standard design that were fitted.
        coefficients: Theirs, of shape (equations, len(columns)).
        information, penalty: The Hessians of the likelihood and of any ridge, in all of those.
        deviance: That of the fit.
        refit: It gives the least deviance on some columns of the design.
        offset: The column that is added to the linear predictor, if there is one.
    """

    family: Family
    data: Dataset
    coding: Coding
    columns: Integers
    coefficients: Floats
    information: Floats
    penalty: Floats | float
    deviance: float
    refit: Callable[[Integers], float]
    offset: Term | None = None

    @cached_property
    def _terms(self) -> tuple[Term, ...]:
        return tuple(self.coding.columns.take(self.coding.kept))

    @cached_property
    def _contrasts(self) -> Floats:
        return self.coding.contrasts()[:, self.columns]

    @cached_property
    def _values(self) -> Floats:
        """The slopes and last the intercept, of shape (equations, terms + 1)."""
        centred = self.coefficients @ self._contrasts.T
        means = self.coding.columns.means[self.coding.kept]
        return np.c_[centred[:, 1:], centred[:, 0] - centred[:, 1:] @ means]

    def _working(self, rows: Dataset) -> tuple[Floats, Floats]:
        """Return what `with_sandwich` needs. Several equations have no working weights."""
        eta = np.array([linear_values(self._terms, v[:-1], rows) + v[-1] for v in self._values])
        if len(eta) > 1:
            is_class = rows.y[:, None] == np.arange(len(eta))
            return rows.weights, is_class - np.exp(log_probabilities(eta.T))[:, :-1]
        y = 1.0 * (rows.y == 0) if rows.target.is_nominal else rows.y
        offset = self.offset.values(rows) if self.offset else 0
        weights, residuals = self.family.working(y, eta[0] + offset)
        return weights * rows.weights, residuals

    def _inference(self) -> LikelihoodInference:
        data, equations = self.data, len(self.coefficients)
        weights, residuals = self._working(data)
        contrasts = np.kron(np.eye(equations), self._contrasts)
        role, column, products = Context.of(data)
        return LikelihoodInference(
            rows=int(np.count_nonzero(data.weights)),
            weight=float(data.weights.sum()),
            rank=len(contrasts),
            has_intercept=True,
            centre=self.coding.columns.means[self.coding.kept],
            cov_factor=covariance_factor(self.information, self.penalty, contrasts),
            residual_norm=float(column_norms(np.ravel(residuals.T * np.sqrt(weights)))),
            total_norm=float(column_norms(np.sqrt(weights))),
            caveats=(SHRUNK,) if np.any(self.penalty) else (),
            errors=StandardErrors(role=role, column=column),
            products=dict(products),
            family_name=self.family.name,
            deviances=(self.deviance, self.refit(np.zeros(1, dtype=np.intp))),
            maximum=self.family.log_likelihood(data.y, data.weights, self.deviance),
        )

    def _with_errors(self, plain: LikelihoodInference, asked: str | None) -> LikelihoodInference:
        """Return the inference under the errors that were `asked` for, or else under safe ones."""
        errors = plain.errors.chosen(
            asked, "hc3" if isinstance(self.family, Poisson) else "classical"
        )
        if errors.kind == "hc3" and len(self.coefficients) > 1:
            raise UsageError("HC3 errors are for two classes; choose one with --positive")
        may_decline = errors.kind == "hc3" and asked is None
        if not (may_decline and plain.rows * plain.rank**2 > BUDGET / 10):
            inference = plain.changed(errors=errors)
            inference = with_sandwich(inference, self._terms, self._working, self.data.map_blocks)
            if not (may_decline and inference.why_undefined):
                return inference
        # HC3 would take long, or a row has the leverage 1. Overdispersion still counts.
        return plain.changed(errors=errors.changed(kind=QUASI))

    def estimates(self, options: TestOptions) -> Estimates:
        """Return the coefficients with the errors and the tests that `options` ask for."""
        inference = self._with_errors(self._inference(), options.error_kind)
        labels = self.data.target.labels
        found = Estimates(
            terms=self._terms, coefficients=self._values, inference=inference, labels=labels
        )
        for text in options.hypothesis:
            found.hypothesis(text)  # A wrong name is refused now.
        if not (options.anova and inference.tests_by_likelihood):
            return found
        used = self.coding.in_design
        gains = found.deviance_gains(lambda out: self.refit(np.delete(used, [1 + i for i in out])))
        return found.changed(inference=inference.changed(deviance_gains=gains))
