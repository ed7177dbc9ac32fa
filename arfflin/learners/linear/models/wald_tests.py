"""Standard errors of a logistic regression, and its odds ratios with intervals."""

import math
from typing import Any

import numpy as np

from arfflin import Dataset, Record, format_p_value, format_statistic, format_table
from arfflin.linear.logistic.separation import limiting_probabilities
from arfflin.linear.logistic.softmax import Softmax
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.significance import critical_z

DEFAULT_CONFIDENCE = 0.95
INTERCEPT = "(intercept)"
Table = dict[str, dict[str, dict[str, float]]]
"""Statistics by class, then by term, then by their own names."""


class WaldTests(Record):
    """The Wald tests of a logistic regression's coefficients.

    Attributes:
        labels: The class labels. The last is the reference.
        names: The names of the contrasts that are tested.
        estimates: Their estimates, of shape (classes - 1, names).
        errors: Their standard errors, of the same shape, with NaN where undefined.
        remark: A sentence on how far the tests can be trusted.
        confidence: The level of the intervals, or None if the text is to show none.
    """

    labels: tuple[str, ...]
    names: tuple[str, ...]
    estimates: np.ndarray
    errors: np.ndarray
    remark: str
    confidence: float | None = None

    @property
    def level(self) -> float:
        """The level of the intervals, unless a caller names another."""
        return self.confidence or DEFAULT_CONFIDENCE

    def table(self, confidence: float | None = None) -> Table:
        """Return each term's test, and the intervals of its coefficient and its odds ratio."""
        margins = self.errors * critical_z(self.level if confidence is None else confidence)
        z = self.estimates / self.errors
        lower, upper = self.estimates - margins, self.estimates + margins
        with np.errstate(over="ignore"):
            columns = {
                "estimate": self.estimates,
                "standard_error": self.errors,
                "z": z,
                "p": np.vectorize(math.erfc, otypes=[float])(np.abs(z) / 2**0.5),
                "lower": lower,
                "upper": upper,
                # The size of a coefficient without an error is set by the ridge, not by the data.
                "odds_ratio": np.where(np.isnan(z), np.nan, np.exp(self.estimates)),
                "odds_ratio_lower": np.exp(lower),
                "odds_ratio_upper": np.exp(upper),
            }
        cells = np.stack(list(columns.values()), axis=-1).tolist()
        return {
            label: {
                name: dict(zip(columns, row, strict=True))
                for name, row in zip(self.names, rows, strict=True)
            }
            for label, rows in zip(self.labels[:-1], cells, strict=True)
        }

    def odds_ratios(self, confidence: float | None = None) -> Table:
        """Return `odds_ratio`, `lower` and `upper` by class, and by term except the intercept."""
        keys = {"odds_ratio": "", "lower": "_lower", "upper": "_upper"}
        return {
            label: {
                name: {key: row[f"odds_ratio{suffix}"] for key, suffix in keys.items()}
                for name, row in terms.items()
                if name != INTERCEPT
            }
            for label, terms in self.table(confidence).items()
        }

    def as_dict(self) -> dict[str, Any]:
        """Return each class's tests and intervals for JSON."""
        about = {"confidence": self.level, "exact": False, "remark": self.remark}
        return {"classes": self.table()} | about

    def __str__(self) -> str:
        tests, ratios = ["Standard errors..."], ["Odds ratios with confidence intervals..."]
        level, odds_ratios = f"{100 * self.level:g}% from", self.odds_ratios()
        z = np.nan_to_num(self.estimates / self.errors)[:, :-1]  # The intercept is always printed.
        shown, cut = largest_terms(self.names[:-1], abs(z).max(axis=0, initial=0), 4 * len(z) or 1)
        names = {self.names[index]: name for index, name in shown.items()}
        for label, terms in self.table().items():
            title = f"{label} against {self.labels[-1]}"
            rows = [[name, *_test_cells(terms[term])] for term, name in names.items()]
            rows.append([INTERCEPT, *_test_cells(terms[INTERCEPT])])
            tests.append(format_table([[title, "Estimate", "Std. error", "z", "p"], *rows]))
            rows = [
                [name, *map(format_statistic, odds_ratios[label][term].values())]
                for term, name in names.items()
            ]
            ratios.append(format_table([[title, "Odds ratio", level, "to"], *rows]))
        parts = [*tests, *(ratios if self.confidence else []), cut, self.remark]
        return "\n\n".join(filter(None, parts))


def _test_cells(row: dict[str, float]) -> list[str]:
    return [
        format_statistic(row["estimate"]),
        format_statistic(row["standard_error"]),
        format_statistic(row["z"], 4),
        format_p_value(row["p"]),
    ]


def wald_tests(
    problem: Softmax,
    coefficients: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    data: Dataset,
    names: tuple[str, ...],
    ridge: float,
    is_separable: bool,
) -> WaldTests:
    """Return the Wald tests of a fitted logistic regression, in the attributes' own units.

    Parameters:
        problem: The penalised likelihood on standardised columns.
        coefficients: Its solution, intercepts first, of shape (classes - 1, 1 + columns).
        centre, scale: What standardised the columns, each of shape (columns,).
        data: The training rows before nominal attributes were one-hot encoded.
        names: The names of the columns after that encoding.
        ridge: The penalty, which the remark mentions if it matters.
        is_separable: Whether some rows are perfectly separated, so that some errors are undefined.
    """
    contrasts = _contrasts(data, names)
    rows = np.array(list(contrasts.values()))
    rows[:, 1:] = (rows[:, 1:] - rows[:, :1] * centre) / scale
    errors = _standard_errors(problem, coefficients, rows, is_separable)
    return WaldTests(
        labels=data.target.labels,
        names=tuple(contrasts),
        estimates=coefficients @ rows.T,
        errors=errors,
        remark=_remark(ridge, is_separable, np.isnan(errors)),
    )


def _standard_errors(
    problem: Softmax, coefficients: np.ndarray, rows: np.ndarray, is_separable: bool
) -> np.ndarray:
    """Return the errors (classes - 1, contrasts) of the contrasts `rows` (contrasts, columns).

    A contrast along which the likelihood is flat gets NaN. Rows that are separated perfectly carry
    no information, so a rare label with one class leaves the other contrasts their errors.
    """
    if not coefficients.size:
        return np.zeros((0, len(rows)))
    at = limiting_probabilities if is_separable else Softmax.probabilities
    information = problem.information(at(problem, coefficients))
    covariance = np.linalg.pinv(information + problem.penalty_hessian(), 1e-13, hermitian=True)
    blocks = covariance.reshape(*problem.shape, *problem.shape)
    variances = np.einsum("ti,cicj,tj->ct", rows, blocks, rows, optimize=True)
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    null_space = eigenvectors[:, eigenvalues <= 1e-12 * eigenvalues.max()]
    overlap = np.linalg.norm(rows @ null_space.reshape(*problem.shape, -1), axis=2)
    is_estimable = (overlap < 1e-6 * np.linalg.norm(rows, axis=1)) & (variances > 0)
    return np.sqrt(np.where(is_estimable, variances, np.nan))


def _contrasts(data: Dataset, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Return the contrasts to test by name, each of shape (1 + columns,).

    With a column for every label, only differences between labels can be estimated. Each is
    compared with the first label that has rows.
    """
    identity, start = np.eye(len(names) + 1), 1
    intercept, contrasts = identity[0].copy(), {}
    for column, attribute in zip(data.predictor_places, data.predictors, strict=True):
        count = len(attribute.labels)
        if count <= 2:
            contrasts[names[start - 1]] = identity[start]
        else:
            first, *others = np.unique(data.column(column)).astype(int).tolist()
            intercept += identity[start + first]
            for label in others:
                name = f"{names[start + label - 1]} (from {attribute.labels[first]})"
                contrasts[name] = identity[start + label] - identity[start + first]
        start += count if count > 2 else 1
    return contrasts | {INTERCEPT: intercept}


def _remark(ridge: float, is_separable: bool, is_undefined: np.ndarray) -> str:
    shrunk = f", and the ridge of {ridge:g} shrinks the estimates toward 0" if ridge > 1e-8 else ""
    approximate = f"These are large-sample (Wald) results, so they are approximate{shrunk}."
    if not is_undefined.any():
        return approximate
    why = "the data cannot tell some coefficients apart"
    why = "some rows can be separated perfectly" if is_separable else why
    if is_undefined.all():
        return f"The errors are undefined because {why}."
    return f"{approximate}\nSome errors are undefined because {why}."
