"""The record of all diagnostic statistics of one linear regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from arfflin.diagnostics import statistics
from arfflin.diagnostics.fit import Fit
from arfflin.diagnostics.statistics import Test
from arfflin.linear.statistics.families import Binomial, Poisson
from arfflin.linear.statistics.significance import Significance
from arfflin.numerics.scaling import root_mean_square

ROWS_LISTED = 5


@dataclass(frozen=True)
class Influence:
    """The influence statistics of one row.

    Attributes:
        row: The row's number in the data, from 1.
        leverage: Its diagonal element of the hat matrix.
        studentised_residual: Its externally studentised residual.
        cooks_distance: Its Cook's distance.
    """

    row: int
    leverage: float
    studentised_residual: float
    cooks_distance: float


@dataclass(frozen=True)
class DiagnosticSummary:
    """The diagnostic statistics of a linear regression. An undefined one is NaN.

    Attributes:
        fit: The regression, with `leverage`, `studentised` and `cooks_distance` of shape (rows,).
        inference: The coefficient table and the F test.
        vif: The variance inflation factor of each term, by name.
        condition_number: The condition number of the design matrix.
        scaled_condition_number: The same, with the columns scaled to unit length.
        jarque_bera: The test that the residuals are normal.
        skewness, kurtosis: The moments of the residuals that this test uses.
        breusch_pagan: The test that the residuals have constant variance.
        overdispersion: For counts, their dispersion and the test that it is at most 1.
        hosmer_lemeshow: For two classes, the test that the probabilities are right.
        durbin_watson: The statistic for first-order autocorrelation of the residuals.
        series_length: The number of rows, or of distinct times, that it is of.
        influential: The rows with the largest Cook's distances, among those that have one.
        leverage_one_rows: The numbers of the rows of leverage 1, which have no Cook's distance.
        leave_one_out_rmse: The root mean square of the leave-one-out residuals.
    """

    fit: Fit
    inference: Significance
    vif: dict[str, float]
    condition_number: float
    scaled_condition_number: float
    jarque_bera: Test
    skewness: float
    kurtosis: float
    breusch_pagan: Test
    overdispersion: Test
    hosmer_lemeshow: Test
    durbin_watson: float
    series_length: int
    influential: tuple[Influence, ...]
    leverage_one_rows: tuple[int, ...]
    leave_one_out_rmse: float

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """Compute and return all the statistics of `fit`."""
        family = fit.view.family
        normality, skewness, kurtosis = statistics.jarque_bera(fit.scaled_residuals)
        autocorrelation, series_length = statistics.durbin_watson(fit)
        raw, scaled = statistics.condition_numbers(fit)
        inflation = statistics.variance_inflation(fit).tolist()
        return cls(
            fit=fit,
            inference=fit.significance,
            vif=dict(zip(fit.view.coefficients, inflation, strict=True)),
            condition_number=raw,
            scaled_condition_number=scaled,
            jarque_bera=Test() if family else normality,
            skewness=skewness,
            kurtosis=kurtosis,
            breusch_pagan=statistics.breusch_pagan(fit)
            if fit.has_errors and not family
            else Test(),
            overdispersion=statistics.overdispersion(fit)
            if isinstance(family, Poisson)
            else Test(),
            hosmer_lemeshow=statistics.hosmer_lemeshow(fit)
            if isinstance(family, Binomial)
            else Test(),
            durbin_watson=autocorrelation,
            series_length=series_length,
            influential=_most_influential(fit),
            leverage_one_rows=tuple(fit.rows[fit.has_leverage_one].tolist()),
            leave_one_out_rmse=np.nan
            if family
            else root_mean_square(fit.left_out_residuals, fit.weights),
        )

    @property
    def leave_one_out_mse(self) -> float:
        """The weighted mean square of the leave-one-out residuals."""
        return self.leave_one_out_rmse * self.leave_one_out_rmse


def _most_influential(fit: Fit) -> tuple[Influence, ...]:
    if not fit.has_errors:
        return ()
    defined = np.flatnonzero(~np.isnan(fit.cooks_distance))
    if len(defined) > ROWS_LISTED:  # Only the largest need sorting.
        distances = fit.cooks_distance[defined]
        defined = defined[distances >= np.partition(distances, -ROWS_LISTED)[-ROWS_LISTED]]
    order = defined[np.argsort(-fit.cooks_distance[defined], kind="stable")[:ROWS_LISTED]]
    columns = fit.rows, fit.leverage, fit.studentised, fit.cooks_distance
    return tuple(map(Influence, *(column[order].tolist() for column in columns)))
