"""A linear model's coefficients as one effect for each number and each label.

Weka codes a nominal attribute as nested sets of labels, whose names are long and whose coefficients
mean little alone. A label's effect is the sum over the sets that hold it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import integer_codes
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.diagnostics.fit import Fit
from arfflin.linear.statistics.estimates import Estimate
from arfflin.numerics.scaling import column_norms

MAX_REFERENCES = 10
"""More labels without an effect than this would crowd out those that have one."""


@dataclass(frozen=True)
class Effect:
    """The slope of a number, or how far a label lies from its attribute's reference labels.

    Attributes:
        name: The name of the term, or `attribute=label`.
        terms: The indices of the terms whose coefficients add up to it; none for a reference.
        deviation: The training deviation of the number, or of the label's indicator.
        is_term: Whether it is one of the model's own terms, and so has a VIF.
        estimate: Its value, test and interval, or None for a reference.
    """

    name: str
    terms: tuple[int, ...]
    deviation: float
    is_term: bool
    estimate: Estimate | None = None


def effects_of(diagnostics: Diagnostics) -> list[Effect]:
    """Return the effects of a regression, in the order of its terms."""
    fit, tests = diagnostics.fit, diagnostics.inference
    effects, own = list(_effects(fit)), list(tests.coefficients.values())
    sums = _estimate_sums(fit, [e.terms for e in effects if len(e.terms) > 1], tests.confidence)
    estimates = {(index,): estimate for index, estimate in enumerate(own)} | sums
    return [replace(effect, estimate=estimates.get(effect.terms)) for effect in effects]


def _effects(fit: Fit) -> Iterator[Effect]:
    """Yield the effects without their estimates."""
    terms, indicators = fit.view.terms, defaultdict(list)
    centred = fit.factor_about(np.array([term.mean for term in terms]))
    deviations = column_norms(centred) / np.sqrt(fit.weights.sum())
    deviations /= fit.significance.estimates.units[:-1]
    for index, term in enumerate(terms):
        if term.labels is not None:
            indicators[term.attribute].append(index)
    for index, term in enumerate(terms):
        if term.labels is None:
            yield Effect(term.name, (index,), float(deviations[index]), is_term=True)
        elif index == indicators[term.attribute][0]:
            yield from _label_effects(fit, term.attribute, indicators[term.attribute])


def _label_effects(fit: Fit, column: int, indices: list[int]) -> Iterator[Effect]:
    """Yield an effect for each label of `column` that occurs. Its terms are at `indices`."""
    terms, attribute = fit.view.terms, fit.view.data.attributes[column]
    holders: list[list[int]] = [[] for _ in attribute.labels]
    for index in indices:
        for label in terms[index].labels or ():
            holders[label].append(index)
    codes = integer_codes(fit.view.data.column(column)[fit.indices])
    weights = np.bincount(codes + 1, fit.weights, len(holders) + 1)[1:]
    shares = weights / (weights.sum() or 1)
    labels = sorted(np.flatnonzero(weights).tolist(), key=lambda label: len(holders[label]))
    if (references := sum(not holders[label] for label in labels)) > MAX_REFERENCES:
        yield Effect(f"{attribute.name}: {references:,} other labels", (), 0.0, is_term=False)
        labels = labels[references:]
    for label in labels:
        held = holders[label]
        is_term = len(held) == 1 and terms[held[0]].labels == (label,)
        name = terms[held[0]].name if is_term else f"{attribute.name}={attribute.labels[label]}"
        yield Effect(name, tuple(held), (shares[label] * (1 - shares[label])) ** 0.5, is_term)


def _estimate_sums(
    fit: Fit, sums: list[tuple[int, ...]], confidence: float
) -> dict[tuple[int, ...], Estimate]:
    """Return the estimate of each sum of coefficients, by the indices of its terms."""
    if not (sums := list(dict.fromkeys(sums))):
        return {}
    estimates = fit.significance.estimates
    contrasts = np.zeros((len(sums), len(estimates.values)))
    for row, indices in zip(contrasts, sums, strict=True):
        row[list(indices)] = 1
    return dict(zip(sums, estimates.combined_rows(contrasts, confidence), strict=True))
