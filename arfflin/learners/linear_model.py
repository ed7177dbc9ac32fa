"""The model that every linear regression shares: an intercept plus weighted terms."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import listed
from arfflin.common.records import fields_of
from arfflin.common.text import equation_text, format_number
from arfflin.data.dataset import Dataset
from arfflin.linear.design import Design, Term
from arfflin.linear.inference import Inference
from arfflin.linear.least_squares import Solution
from arfflin.plugin.model import Model

CONSTANT = "constant in the training rows, so no flag keeps it"
NEGLIGIBLE = 1e-9
"""A term that contributes less than this share of the largest one really is 0."""


class LinearModel(Model):
    target: str
    terms: tuple[Term, ...]
    slopes: Floats
    intercept: float
    inference: Inference
    dropped: dict[str, str]
    """Why each term that is not in the model was left out."""
    decimals: int = 4

    @property
    def coefficients(self) -> dict[str, float]:
        return dict(zip((term.name for term in self.terms), self.slopes.tolist(), strict=True))

    def predict(self, data: Dataset) -> Floats:
        total = np.zeros(len(data))
        for term, slope in zip(self.terms, self.slopes, strict=True):
            total += slope * term.values(data)
        return total + self.intercept

    def details(self) -> dict[str, Any]:
        return {
            "coefficients": self.coefficients,
            "intercept": self.intercept,
            "dropped": self.dropped,
        }

    def notes(self) -> list[str]:
        return [*self.dropped_notes(), *self.rounding_notes()]

    def dropped_notes(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for name, reason in self.dropped.items():
            names.setdefault(reason, []).append(name)
        return [f"dropped {listed(group, len(group))}: {why}" for why, group in names.items()]

    def rounding_notes(self) -> list[str]:
        shares = np.abs(self.slopes) * [term.deviation for term in self.terms]
        return [
            f"the coefficient of {listed([term.name])} prints as 0 only through rounding: it is "
            f"{slope:.4g}; -num-decimal-places {3 - int(np.floor(np.log10(abs(slope))))} shows it"
            for term, slope, share in zip(self.terms, self.slopes, shares, strict=True)
            if share > NEGLIGIBLE * shares.max() and not float(format_number(slope, self.decimals))
        ]

    def complement(self) -> Self:
        """The model of 1 minus the response."""
        changes: dict[str, Any] = {"slopes": -self.slopes, "intercept": 1 - self.intercept}
        return type(self)(**fields_of(self) | changes)

    def equation(self, response: str = "") -> str:
        return equation_text(
            response or self.target, self.coefficients, self.intercept, self.decimals
        )


def solution_fields(design: Design, solution: Solution) -> dict[str, Any]:
    """The fields of a `LinearModel` that follow from solving a design."""
    return {
        "target": design.summary.layout.target.name,
        "terms": tuple(design.terms[place] for place in solution.columns),
        "slopes": solution.coefficients,
        "intercept": float(solution.intercept),
        "inference": solution.inference,
    }


def reasons(design: Design, places: Iterable[int], reason: str) -> dict[str, str]:
    return {design.terms[place].name: reason for place in places}


def constants(design: Design, places: Iterable[int]) -> dict[str, str]:
    """The constant terms among `places`, and the attributes that have too few labels for one."""
    layout = design.summary.layout
    single = [
        attribute.name
        for place, attribute in enumerate(layout.attributes)
        if attribute.is_nominal and len(attribute.labels) < 2 and place != layout.target_index
    ]
    constant = [place for place in places if design.is_constant[place]]
    return reasons(design, constant, CONSTANT) | dict.fromkeys(single, CONSTANT)
