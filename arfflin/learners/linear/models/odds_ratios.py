"""The tables of a logistic regression: its Wald tests, and its odds ratios with intervals."""

import math
from dataclasses import asdict
from typing import Any

from arfflin import Floats, Record, format_statistic, format_table
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.estimates import INTERCEPT, Estimate, estimate_rows
from arfflin.linear.statistics.significance import DEFAULT_CONFIDENCE, Significance
from arfflin.linear.statistics.significance_text import (
    ROW_LENGTH,
    coefficient_table,
    headings,
    remarks,
    statistics_text,
)

Table = dict[str, dict[str, dict[str, float]]]
"""Statistics by class, then by term, then by their own names."""


class OddsRatios(Record, stored_as="WaldTests"):
    """A logistic regression's coefficients with their standard errors.

    Attributes:
        labels: The class labels. The last is the reference.
        names: The names of the terms, and last of the intercept.
        estimates: Their coefficients, of shape (classes - 1, names).
        errors: Their standard errors, of the same shape, with NaN where undefined.
        remark: What is said of how far the tests can be trusted.
        confidence: The level of the intervals, or None if the text is to show none.
        df: The degrees of freedom of the tests.
    """

    labels: tuple[str, ...]
    names: tuple[str, ...]
    estimates: Floats
    errors: Floats
    remark: str
    confidence: float | None = None
    df: float = math.inf

    @classmethod
    def of(cls, tests: Significance, labels: tuple[str, ...]) -> "OddsRatios":
        """Return the tables of `tests`, which compare each of `labels` with the last."""
        found, shape = tests.estimates, (len(labels) - 1, -1)
        return cls(
            labels=labels,
            names=tuple(found.names),
            estimates=found.values.reshape(shape),
            errors=found.standard_errors.reshape(shape),
            remark=" ".join(remarks(tests)),
            confidence=tests.confidence,
            df=tests.inference.test_df,
        )

    @property
    def level(self) -> float:
        """The level of the intervals, unless a caller names another."""
        return self.confidence or DEFAULT_CONFIDENCE

    def _rows(self, confidence: float | None = None) -> dict[str, dict[str, Estimate]]:
        level = self.level if confidence is None else confidence
        return {
            label: dict(zip(self.names, estimate_rows(values, errors, self.df, level), strict=True))
            for label, values, errors in zip(self.labels, self.estimates, self.errors, strict=False)
        }

    def odds_ratios(self, confidence: float | None = None) -> Table:
        """Return `odds_ratio`, `lower` and `upper` by class, and by term except the intercept."""
        keys = "odds_ratio", "lower", "upper"
        return {
            label: {
                name: dict(zip(keys, row.ratios, strict=True))
                for name, row in rows.items()
                if name != INTERCEPT
            }
            for label, rows in self._rows(confidence).items()
        }

    def as_dict(self) -> dict[str, Any]:
        """Return each class's tests and intervals for JSON."""
        classes = {
            label: {name: _row_document(row) for name, row in rows.items()}
            for label, rows in self._rows().items()
        }
        return {"classes": classes, "confidence": self.level, "exact": False, "remark": self.remark}

    def text(self, tests: Significance | None) -> str:
        """Return the tables, and below them the statistics of any `tests` that they are from."""
        columns = headings(tests)[:4] if tests else ["Estimate", "Std. error", "z", "p"]
        errors, ratios = ["Standard errors..."], ["Odds ratios with confidence intervals..."]
        classes = len(self.estimates)
        for label, rows in self._rows().items():
            title = f"{label} against {self.labels[-1]}"
            errors.append(coefficient_table(title, rows, columns, classes))
            *slopes, _ = rows.values()
            shown = largest_terms(self.names[:-1], [row.t for row in slopes], ROW_LENGTH * classes)[
                0
            ]
            cells = [[name, *map(format_statistic, slopes[i].ratios)] for i, name in shown.items()]
            heading = [title, "Odds ratio", f"{100 * self.level:g}% from", "to"]
            ratios.append(format_table([heading, *cells]))
        tables = [] if len(columns) == 1 else [*errors, *(ratios if self.confidence else [])]
        return "\n\n".join([*tables, statistics_text(tests) if tests else self.remark])


def _row_document(row: Estimate) -> dict[str, float]:
    cells = {"z" if key == "t" else key: value for key, value in asdict(row).items()}
    keys = "odds_ratio", "odds_ratio_lower", "odds_ratio_upper"
    return cells | dict(zip(keys, row.ratios, strict=True))
