"""All the diagnostics of a linear regression, each with its reading in plain words."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from arfflin.common.errors import UsageError
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import identifier_note
from arfflin.data.rows import as_dataset
from arfflin.diagnostics import readings, statistics
from arfflin.diagnostics.fit import Fit
from arfflin.diagnostics.statistics import Test
from arfflin.evaluation.result import Result
from arfflin.linear.numerics import root_mean_square
from arfflin.linear.significance import Significance, significance

ROWS_LISTED = 5


@dataclass(frozen=True)
class Influence:
    row: int
    """Its number among the rows of data, from 1."""
    leverage: float
    studentised_residual: float
    cooks_distance: float


@dataclass(frozen=True)
class Diagnostics:
    fit: Fit
    """Has `leverage`, `studentised` and `cooks_distance` for every row."""
    inference: Significance
    vif: dict[str, float]
    condition_number: float
    scaled_condition_number: float
    jarque_bera: Test
    skewness: float
    kurtosis: float
    breusch_pagan: Test
    durbin_watson: float
    influential: tuple[Influence, ...]
    """The rows with the largest Cook's distances, among those that have one."""
    leverage_one_rows: tuple[int, ...]
    """The numbers of the rows of leverage 1, which have no Cook's distance."""
    leave_one_out_rmse: float

    @classmethod
    def of(cls, fit: Fit) -> "Diagnostics":
        residuals = fit.scaled_residuals
        normality, skewness, kurtosis = statistics.jarque_bera(residuals)
        raw, scaled = statistics.condition_numbers(fit)
        inflation = statistics.variance_inflation(fit).tolist()
        return cls(
            fit=fit,
            inference=significance(
                fit.view.coefficients, fit.view.intercept, fit.inference, fit.view.confidence
            ),
            vif=dict(zip(fit.view.coefficients, inflation, strict=True)),
            condition_number=raw,
            scaled_condition_number=scaled,
            jarque_bera=normality,
            skewness=skewness,
            kurtosis=kurtosis,
            breusch_pagan=statistics.breusch_pagan(fit) if fit.has_errors else Test(),
            durbin_watson=statistics.durbin_watson(residuals),
            influential=_most_influential(fit),
            leverage_one_rows=tuple(fit.rows[fit.has_leverage_one].tolist()),
            leave_one_out_rmse=root_mean_square(fit.left_out_residuals, fit.weights),
        )

    @property
    def leave_one_out_mse(self) -> float:
        return self.leave_one_out_rmse * self.leave_one_out_rmse

    @property
    def readings(self) -> list[readings.Reading]:
        return readings.of(self)

    def as_dict(self) -> dict[str, Any]:
        shape = {"skewness": self.skewness, "kurtosis": self.kurtosis}
        return {
            "inference": self.inference.as_dict(),
            "vif": self.vif,
            "condition_number": self.condition_number,
            "scaled_condition_number": self.scaled_condition_number,
            "jarque_bera": asdict(self.jarque_bera) | shape,
            "breusch_pagan": asdict(self.breusch_pagan),
            "durbin_watson": self.durbin_watson,
            "influential": list(map(asdict, self.influential)),
            "leverage_one_rows": list(self.leverage_one_rows),
            "leave_one_out": {
                "mse": self.leave_one_out_mse,
                "rmse": self.leave_one_out_rmse,
                "exact": not self.inference.caveats,
            },
            "readings": {reading.name: reading.words for reading in self.readings},
        }

    def __str__(self) -> str:
        from arfflin.report.diagnostics import diagnostics_text

        return diagnostics_text(self)

    def __repr__(self) -> str:
        return str(self)


def _most_influential(fit: Fit) -> tuple[Influence, ...]:
    if not fit.has_errors:
        return ()
    defined = np.flatnonzero(~np.isnan(fit.cooks_distance))
    order = defined[np.argsort(-fit.cooks_distance[defined], kind="stable")[:ROWS_LISTED]]
    columns = fit.rows, fit.leverage, fit.studentised, fit.cooks_distance
    return tuple(map(Influence, *(column[order].tolist() for column in columns)))


def diagnose(fitted: Result | Model, data: Dataset | None = None) -> Diagnostics:
    """The diagnostics of a result's model, or of a model with the data that it was fitted on."""
    model, data = (fitted.model, fitted.data) if isinstance(fitted, Result) else (fitted, data)
    training, data = require_training(model), None if data is None else as_dataset(data)
    if (
        data is None
        or len(data.names) < len(model.schema.attributes)
        or model.schema.apply(data).fingerprint != training.provenance.hash
    ):
        raise UsageError(
            "diagnostics need the rows that the model was fitted on; give them with -t"
        )
    if (fit := Fit.of(model, data)) is None:
        if model.schema.identifiers and not model.schema.predictors:
            cause = f"the model is ZeroR's, since it {identifier_note(model.schema.identifiers)}"
            raise UsageError(f"--diagnostics is for linear regressions, and {cause}")
        raise UsageError(
            f"--diagnostics is for linear regressions that were fitted on the rows as they are, "
            f"which {training.learner} does not give; try LeastSquares or LinearRegression"
        )
    return Diagnostics.of(fit)
