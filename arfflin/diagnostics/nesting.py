"""Whether the columns of one linear model lie in the span of another's.

A model keeps no training rows. So terms are matched by name, or else evaluated on made-up rows.
"""

from collections.abc import Iterator

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, capture_notes
from arfflin.core.model import Model
from arfflin.core.training import Training, training_of
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.formula.variables import Factor
from arfflin.linear.designs.terms import term_matrix
from arfflin.linear.statistics.estimates import Estimates
from arfflin.numerics.scaling import column_norms

TOLERANCE = 1e-7
"""A relative difference below this is rounding."""
MAX_TERMS = 1000
"""The terms of a larger model are matched by name alone."""


def trainings_of(model: object) -> Iterator[Training]:
    """Yield how `model` was fitted, and then how the one model inside each wrapper was."""
    while model is not None:
        if training := training_of(model):
            yield training
        model = getattr(model, "model", None)


def restrictions(small: Estimates, large: Estimates, models: tuple[Model, Model]) -> Floats | None:
    """Return R (restrictions, coefficients) such that R·β = 0 makes `large` into `small`.

    Both were fitted to the same rows, and belong to `models`. It is None if they are not known to
    be nested.
    """
    inner, outer = _estimated(small), _estimated(large)
    kept = {small.names[index] for index in inner}
    identity = np.eye(len(large.names))
    if kept <= {large.names[index] for index in outer}:
        return identity[[index for index in outer if large.names[index] not in kept]]
    if len(outer) > MAX_TERMS or (designs := _designs(models, 500 + 15 * len(outer))) is None:
        return None
    means = [np.r_[[term.mean for term in each.terms], 1] for each in (small, large)]
    # A row of the training means exposes terms that agree in the made-up rows, but not in the real.
    narrow, wide = (np.vstack(pair) for pair in zip(designs, means, strict=True))
    found = _complement(narrow[:, inner], wide[:, outer])
    return None if found is None else found @ identity[outer]


def _estimated(estimates: Estimates) -> list[int]:
    """Return the indices of the slopes and of any intercept."""
    return list(range(len(estimates.terms) + estimates.inference.has_intercept))


def _complement(narrow: Floats, wide: Floats) -> Floats | None:
    """Return the restrictions (k - j, k) that leave of `wide` (rows, k) the span of `narrow`.

    It is None unless `wide` spans `narrow` (rows, j), and the rows tell all columns apart.
    """
    scale, own_scale = column_norms(wide), column_norms(narrow)
    if not (np.isfinite([*scale, *own_scale]).all() and scale.all() and own_scale.all()):
        return None
    narrow, wide = narrow / own_scale, wide / scale
    mapping, _, rank, _ = np.linalg.lstsq(wide, narrow, rcond=1e-11)
    allowed = TOLERANCE * narrow.std(axis=0) + 1e-13
    if rank < len(scale) or (np.abs(narrow - wide @ mapping) > allowed).any():
        return None
    if np.linalg.matrix_rank(narrow) < len(own_scale):
        return None
    basis = np.linalg.svd(mapping)[0][:, len(own_scale) :].T
    return np.asarray(np.where(np.abs(basis) > 1e-12, basis, 0) * scale)


def _designs(models: tuple[Model, Model], rows: int) -> list[Floats] | None:
    """Return each model's terms and a last column of ones, in the same made-up rows."""
    if (data := _made_up(models, rows)) is None:
        return None
    try:
        with capture_notes():
            views = [view for model in models if (view := model.view(data))]
    except ArfflinError:  # A term such as log(a - b) may be undefined there.
        return None
    designs = [np.c_[term_matrix(view.terms, view.data), np.ones(rows)] for view in views]
    return designs if len(designs) == len(models) else None


def _made_up(models: tuple[Model, Model], rows: int) -> Dataset | None:
    """Return rows within the ranges and labels of the models' predictors, if those are known."""
    random = np.random.default_rng(0)
    attributes: dict[str, Attribute] = {}
    columns: dict[str, Floats] = {}
    for model in models:
        training, predictors = next(trainings_of(model)), set(model.schema.predictors)
        for index, attribute in enumerate(model.schema.attributes):
            name = attribute.name
            if attribute not in predictors or (name in attributes and not attribute.is_nominal):
                continue
            if attribute.is_nominal and attribute.labels:
                columns[name] = random.integers(len(attribute.labels), size=rows).astype(float)
            elif training.ranges is not None and attribute.is_number:
                low, high = training.ranges[:, index]
                columns[name] = low + (high - low) * _shares(random, rows)
            else:
                return None
            attributes[name] = attribute
    for name, numbers in (pair for model in models for pair in _factor_numbers(model)):
        if name in attributes and attributes[name].is_number:
            columns[name] = random.choice(numbers, rows)
    return Dataset.from_columns([*attributes.values()], [*columns.values()]) if columns else None


def _shares(random: np.random.Generator, rows: int) -> Floats:
    """Return places from 0 to 1. Half crowd toward 0, as the knots of a skewed column do."""
    shares = random.random(rows) ** random.choice([1, 8], rows)
    return np.asarray(random.permutation(np.r_[0, 1, shares[2:]]), dtype=float)


def _factor_numbers(model: Model) -> Iterator[tuple[str, Floats]]:
    """Yield the name and the values of each numeric column that a formula takes as labels."""
    for training in trainings_of(model):
        for variable in training.first_formula.variables.values() if training.first_formula else ():
            if type(variable) is Factor and variable.source.is_column:
                name = training.schema.attributes[int(variable.source.value)].name
                if variable.numbers is not None:
                    yield name, variable.numbers
