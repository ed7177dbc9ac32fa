"""A ready-made model for plugins that learn one slope for each column of `data.X`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arfflin.common.arrays import Floats
from arfflin.core.model import Model
from arfflin.core.view import LinearView
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.design import Term
from arfflin.linear.statistics.equation_text import format_equation


class Equation(Model):
    """It prints as Weka's linear models do, and gives JSON its coefficients and intercept."""

    title: str
    target: str
    coefficients: dict[str, float]
    intercept: float

    @classmethod
    def of(cls, data: Dataset, slopes: ArrayLike, intercept: float, title: str) -> "Equation":
        """Build it from `slopes`, of shape (predictors,), for the columns of `data.X`."""
        names = (attribute.name for attribute in data.predictors)
        coefficients = dict(zip(names, np.asarray(slopes, dtype=float).tolist(), strict=True))
        return cls(
            title=title,
            target=data.target.name,
            coefficients=coefficients,
            intercept=float(intercept),
        )

    def predict(self, data: Dataset) -> Floats:
        return data.X @ np.array(list(self.coefficients.values())) + self.intercept

    def view(self, data: Dataset) -> LinearView | None:
        if any(attribute.is_nominal for attribute in data.predictors) or np.isnan(data.X).any():
            return None
        pairs = zip(self.coefficients, data.predictor_places, strict=True)
        terms = tuple(Term(name=n, attribute=i, mean=0.0, deviation=np.nan) for n, i in pairs)
        return LinearView(data, terms, np.array([*self.coefficients.values()]), self.intercept)

    def details(self) -> dict[str, Any]:
        return {"coefficients": self.coefficients, "intercept": self.intercept}

    def __str__(self) -> str:
        return f"{self.title}\n\n{format_equation(self.target, self.coefficients, self.intercept)}"
