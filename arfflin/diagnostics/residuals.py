"""The residuals of a model's training rows, for Python."""

from typing import TYPE_CHECKING

import numpy as np

from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.data.origin import pandas_index
from arfflin.diagnostics.diagnose import training_fit
from arfflin.evaluation.result import Result

if TYPE_CHECKING:
    import pandas as pd


def residuals(fitted: Result | Model, data: Dataset | None = None) -> "pd.DataFrame":
    """Return the fitted value, the residuals and the influence of each row that was fitted.

    The columns are `fitted`, `residual`, `pearson`, `deviance`, `studentised`, `leverage` and
    `cooks_distance`. As in R, they are on the scale of a formula's left side. The index is that of
    a DataFrame, or else counts the rows from 0.

    Parameters:
        fitted: A result of `evaluate`, or a fitted linear or generalised linear model.
        data: With a model, the Dataset or DataFrame that it was fitted on.
    """
    import pandas as pd

    fit = training_fit(fitted, data)
    means = fit.view.family.mean(fit.fitted) if fit.view.family else fit.fitted
    columns = {
        "fitted": means,
        "residual": fit.y - means,
        "pearson": fit.residuals * np.sqrt(fit.weights),
        "deviance": fit.deviance_residuals,
        "studentised": fit.studentised,
        "leverage": fit.leverage,
        "cooks_distance": fit.cooks_distance,
    }
    index = fitted.data.origin.index if isinstance(fitted, Result) else pandas_index(data)
    return pd.DataFrame(columns, index=fit.indices if index is None else index[fit.indices])
