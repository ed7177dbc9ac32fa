"""Principal component analysis, for the filter and the attribute evaluator of that name."""

from dataclasses import dataclass, replace

import numpy as np

from arfflin import (
    MAX_DENSE_CELLS,
    Attribute,
    DataError,
    Dataset,
    FillMissing,
    Floats,
    Indicators,
    Mask,
    Transform,
    format_number,
    option,
    require_finite,
    require_room,
    unique_name,
)

MAX_SIDE = 5_000
"""The most that both the rows and the columns may number. The time grows with its cube."""
WIDE = 1_000
"""With more columns than this, and than rows, no matrix of all pairs of columns is made."""
ROUNDING = 1e-14
"""A smaller share of the variance is taken for a rounding error."""


class Project(Transform):
    """A transform that replaces the predictors by linear combinations of them, which come first.

    Attributes:
        indices: The predictors.
        fill, indicators: The steps that make them complete and numeric.
        means: The training means of those numeric columns, of shape (columns,).
        coefficients: What each centred column adds to each new one, of shape (columns, new).
        names: The names of the new columns.
        suffix: What the relation's name gains.
    """

    indices: tuple[int, ...]
    fill: FillMissing
    indicators: Indicators
    means: Floats
    coefficients: Floats
    names: tuple[str, ...]
    suffix: str = "_principal components"

    def apply(self, data: Dataset) -> Dataset:
        """Return the new columns, then any that are no predictors, and last the class."""
        from scipy import sparse

        require_finite(data, self.indices)
        scores = np.vstack([self._scores(part) for _, part in data.select(self.indices).blocks()])
        others = sorted(set(data.predictor_places) - set(self.indices))
        others += [] if data.target_index is None else [data.target_index]
        kept = data.select(others)
        values = np.hstack([scores, kept.to_numpy()])
        return replace(
            kept,
            relation=data.relation + self.suffix,
            attributes=(*map(Attribute, self.names), *kept.attributes),
            values=sparse.csc_array(values) if data.is_sparse else np.asfortranarray(values),
            target_index=None if data.target_index is None else len(self.names) + len(others) - 1,
            terms=None,
        )

    def _scores(self, predictors: Dataset) -> Floats:
        cells = self.indicators.apply(self.fill.apply(predictors)).to_numpy()
        # BLAS rounds a row according to its place, which would part equal rows for learners that
        # count ties. So it gets only the products that would be slow without it.
        is_large = self.coefficients.size > 100_000
        centred = cells - self.means
        return np.einsum("ij,jk->ik", centred, self.coefficients, order="F", optimize=is_large)

    def stands_in(self, data: Dataset) -> Mask:
        """Return whether each row has a missing value that is filled in, of shape (rows,)."""
        return self.fill.stands_in(data)


@dataclass(frozen=True)
class Analysis:
    """The principal components of some data.

    Attributes:
        step: The transform to the components that are kept.
        columns: The names of the numeric columns that vary, and `varies` marks them among all.
        matrix: Their correlations or covariances (columns, columns), unless the data is wide.
        variances: The eigenvalues of the kept components (kept,), and `total` is the sum of all.
        vectors: Their eigenvectors, of shape (columns, kept).
    """

    step: Project
    columns: list[str]
    varies: Mask
    matrix: Floats | None
    variances: Floats
    total: float
    vectors: Floats


def covariance_option() -> bool:
    """Declare `-C`."""
    return option(
        "-C", "Only centre the columns, and so use covariances, not correlations.", default=False
    )


def variance_option() -> float:
    """Declare `-R`."""
    text = "Keep enough components to account for this share of the variance."
    return option("-R", text, default=0.95, minimum=0, maximum=1)


def terms_option() -> int:
    """Declare `-A`."""
    text = "The most columns to mention in a component's name, or -1 for all."
    return option("-A", text, default=5, minimum=-1)


def analyse(data: Dataset, covariance: bool, share: float, terms: int, most: int = -1) -> Analysis:
    """Return the fewest components that have `share` of the variance, or the first `most`."""
    indices = [index for index in data.used_places if not data.attributes[index].is_pooled]
    require_finite(data, indices)
    predictors = data.select(indices)
    nominal = [attribute for attribute in predictors.attributes if attribute.is_nominal]
    indicators = Indicators(names=tuple(attribute.name for attribute in nominal))
    require_room(data, nominal)
    names = indicators.names_for(predictors)
    _require_size(data, len(names))
    fill = FillMissing.learn(predictors)
    counted = predictors if data.weights.all() else predictors.take(data.weights > 0)
    cells = indicators.apply(fill.apply(counted)).to_numpy()
    if not len(cells) or not (varies := np.ptp(cells, axis=0) > 0).any():
        raise DataError("PrincipalComponents needs a predictor that varies", data.source)
    means = counted.weights @ cells / counted.weights.sum()
    cells = cells if varies.all() else cells[:, varies]
    cells -= means[varies]
    # As in Weka's variances, a weight counts as so many rows.
    total = counted.weights.sum()
    cells *= np.sqrt(counted.weights / (total - 1 if total > 1 else total))[:, None]
    units = np.ones(cells.shape[1]) if covariance else np.hypot.reduce(cells, axis=0)
    cells /= units
    matrix, variances, vectors = _decompose(cells, data.source)
    count = int((np.cumsum(variances) / variances.sum() < share - ROUNDING).sum()) + 1
    vectors = vectors[:, : min(count, most) if most > 0 else count]
    coefficients = np.zeros((len(names), vectors.shape[1]))
    coefficients[varies] = vectors / units[:, None]
    columns = [name for name, is_kept in zip(names, varies, strict=True) if is_kept]
    taken = set(data.names)
    step = Project(
        indices=tuple(indices),
        fill=fill,
        indicators=indicators,
        means=means,
        coefficients=coefficients,
        names=tuple(unique_name(_name(vector, columns, terms), taken) for vector in vectors.T),
    )
    kept = variances[: vectors.shape[1]]
    return Analysis(step, columns, varies, matrix, kept, float(variances.sum()), vectors)


def _require_size(data: Dataset, width: int) -> None:
    if min(len(data), width) > MAX_SIDE or len(data) * width > MAX_DENSE_CELLS / 2:
        cause = f"{len(data):,} rows of {width:,} columns are too many for PrincipalComponents"
        raise DataError(f"{cause}; leave columns out, or take a sample of rows", data.source)


def _decompose(cells: Floats, source: str) -> tuple[Floats | None, Floats, Floats]:
    """Return `cells.T @ cells`, its falling eigenvalues (k,) and their vectors (columns, k)."""
    from scipy import linalg

    is_wide = cells.shape[1] > max(len(cells), WIDE)
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = cells @ cells.T if is_wide else cells.T @ cells
    if not (np.isfinite(matrix).all() and matrix.any()):
        raise DataError("the covariances are out of the range of numbers; leave out -C", source)
    variances, vectors = linalg.eigh(matrix, driver="evd")
    variances, vectors = variances[::-1], vectors[:, ::-1]
    if not is_wide:
        return matrix, variances, vectors * _signs(matrix, vectors)
    is_real = variances > variances[0] * ROUNDING
    return None, variances[is_real], cells.T @ (vectors[:, is_real] / np.sqrt(variances[is_real]))


def _signs(matrix: Floats, vectors: Floats) -> Floats:
    """Return 1 or -1 for each eigenvector of `matrix`, of shape (k,).

    Weka's solver, LAPACK's dsyevr, makes the matrix tridiagonal from its last column, and aims to
    make each vector's largest entry in that basis positive. Rounding errors make it miss about one
    in ten. Following the aim gives the same signs on every machine and for any order of the rows.
    """
    from scipy import linalg

    if len(matrix) <= WIDE:
        vectors = (linalg.hessenberg(matrix[::-1, ::-1], calc_q=True)[1].T @ vectors[::-1])[::-1]
    return np.sign(vectors[np.abs(vectors).round(9).argmax(axis=0), np.arange(len(matrix))])


def _name(vector: Floats, columns: list[str], terms: int) -> str:
    """Return Weka's name of a component: its largest `terms`, or all if that is below 1."""
    order = np.argsort(-np.abs(vector).round(12), kind="stable")[: terms if terms > 0 else None]
    parts = (
        "+" * bool(place and vector[i] >= 0) + format_number(vector[i], 3, 5) + columns[i]
        for place, i in enumerate(order)
    )
    return "".join(parts) + "..." * (len(order) < len(vector))
