"""Standard errors of a logistic regression."""

import math
from typing import Any

import numpy as np

from arfflin import Dataset, Record, format_p_value, format_statistic, format_table
from arfflin.linear.softmax import Softmax


class WaldTests(Record):
    """The Wald tests of a logistic regression's coefficients.

    Attributes:
        labels: The class labels. The last is the reference.
        names: The names of the contrasts that are tested.
        estimates: Their estimates, of shape (classes - 1, names).
        errors: Their standard errors, of the same shape, with NaN where undefined.
        remark: A sentence on how far the tests can be trusted.
    """

    labels: tuple[str, ...]
    names: tuple[str, ...]
    estimates: np.ndarray
    errors: np.ndarray
    remark: str

    def as_dict(self) -> dict[str, Any]:
        """Return each class's estimates, standard errors, z and p for JSON."""
        classes = {}
        for label, estimates, errors in zip(self.labels, self.estimates, self.errors, strict=False):
            classes[label] = {
                name: {
                    "estimate": b,
                    "standard_error": s,
                    "z": b / s,
                    "p": math.erfc(abs(b / s) / 2**0.5),
                }
                for name, b, s in zip(self.names, estimates.tolist(), errors.tolist(), strict=True)
            }
        return {"classes": classes, "exact": False, "remark": self.remark}

    def __str__(self) -> str:
        parts = []
        for label, terms in self.as_dict()["classes"].items():
            rows = [
                [
                    name,
                    format_statistic(t["estimate"]),
                    format_statistic(t["standard_error"]),
                    format_statistic(t["z"], 4),
                    format_p_value(t["p"]),
                ]
                for name, t in terms.items()
            ]
            heading = [f"{label} against {self.labels[-1]}", "Estimate", "Std. error", "z", "p"]
            parts.append(format_table([heading, *rows]))
        return "\n\n".join(["Standard errors...", *parts, self.remark])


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
        is_separable: Whether some rows are perfectly separated, so that errors are undefined.
    """
    unstandardise = np.diag(np.r_[1, 1 / scale])
    unstandardise[0, 1:] = -centre / scale
    contrasts = {name: row @ unstandardise for name, row in _contrasts(data, names).items()}
    rows = np.array(list(contrasts.values()))
    errors = np.full((len(coefficients), len(rows)), np.nan)
    if not is_separable and coefficients.size:
        covariance = np.linalg.pinv(
            problem.hessian(coefficients.ravel()), rcond=1e-13, hermitian=True
        )
        blocks = covariance.reshape(*coefficients.shape, *coefficients.shape)
        errors = np.sqrt(np.einsum("ti,cicj,tj->ct", rows, blocks, rows, optimize=True))
        errors[(errors == 0) | ~_is_estimable(rows, problem.design)] = np.nan
    return WaldTests(
        labels=data.target.labels,
        names=tuple(contrasts),
        estimates=coefficients @ rows.T,
        errors=errors,
        remark=_remark(ridge, is_separable),
    )


def _contrasts(data: Dataset, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Return the contrasts to test by name, each of shape (1 + columns,).

    With a column for every label, only differences between labels can be estimated.
    """
    identity, start = np.eye(len(names) + 1), 1
    intercept, contrasts = identity[0].copy(), {}
    for attribute in data.predictors:
        count = len(attribute.labels)
        if count <= 2:
            contrasts[names[start - 1]] = identity[start]
        else:
            intercept += identity[start]
            for index in range(start + 1, start + count):
                contrasts[f"{names[index - 1]} (from {attribute.labels[0]})"] = (
                    identity[index] - identity[start]
                )
        start += count if count > 2 else 1
    return contrasts | {"(intercept)": intercept}


def _is_estimable(rows: np.ndarray, design: np.ndarray) -> np.ndarray:
    eigenvalues, eigenvectors = np.linalg.eigh(design.T @ design)
    null_space = eigenvectors[:, eigenvalues < 1e-12 * eigenvalues.max()]
    return np.asarray(
        np.linalg.norm(rows @ null_space, axis=1) < 1e-6 * np.linalg.norm(rows, axis=1)
    )


def _remark(ridge: float, is_separable: bool) -> str:
    if is_separable:
        return "The errors are undefined because some rows can be separated perfectly."
    shrunk = ", and the ridge shrinks the estimates toward 0" if ridge > 1e-8 else ""
    return f"These are large-sample (Wald) tests, so p is approximate{shrunk}."
