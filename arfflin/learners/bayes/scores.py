"""Counting a node's labels by those of its parents, and scoring the counts.

The Bayes score is that of Cooper and Herskovits (1992).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from arfflin import DataError, Dataset, Floats, Integers, quote

Score = Literal["BAYES", "BDeu", "MDL", "ENTROPY", "AIC"]
SEARCH_PRIOR = 0.5
"""The prior count of each cell in the search's Bayes score, whatever the estimator's is."""
MAX_CELLS = 20_000_000


@dataclass(frozen=True)
class Counter:
    """The complete, nominal rows of a network.

    Attributes:
        names, sizes: Each node's name and number of labels.
        codes: Each node's label indices, of shape (rows,).
        weights: The rows' weights, of shape (rows,), or None if each counts once.
    """

    names: Sequence[str]
    sizes: Sequence[int]
    codes: Sequence[Integers]
    weights: Floats | None

    @classmethod
    def of(cls, data: Dataset) -> "Counter":
        """Return the rows of `data`, in which each attribute is a node."""
        sizes = [len(attribute.labels) for attribute in data.attributes]
        codes = [data.column(i).astype(np.min_scalar_type(size)) for i, size in enumerate(sizes)]
        return cls(data.names, sizes, codes, data.weights if data.is_weighted else None)

    def _cells(self, node: int, parents: Sequence[int]) -> tuple[Integers, int]:
        """Return each row's cell (rows,) in the node's table, and the number of its lines."""
        cells = np.zeros(len(self.codes[node]), dtype=np.intp)
        for member in (*parents, node):
            cells *= self.sizes[member]
            cells += self.codes[member]
        return cells, math.prod(self.sizes[parent] for parent in parents)

    def require_room(self, node: int, parents: Sequence[int]) -> None:
        """Refuse a family whose table would not fit in memory."""
        if math.prod(self.sizes[member] for member in (node, *parents)) > MAX_CELLS:
            raise DataError(
                f"the table of {quote(self.names[node])} would have over {MAX_CELLS:,} cells; "
                "allow fewer parents with -P"
            )

    def table(self, node: int, parents: Sequence[int]) -> Floats:
        """Return the counts, of shape (combinations of the parents' labels, the node's labels)."""
        self.require_room(node, parents)
        cells, lines = self._cells(node, parents)
        counts = np.bincount(cells, self.weights, lines * self.sizes[node])
        return counts.reshape(lines, -1).astype(float)

    def score(self, node: int, parents: Sequence[int], kind: Score) -> float:
        """Return a family's share of the network's score. Only cells with rows add to it."""
        (cells, lines), size = self._cells(node, parents), self.sizes[node]
        if lines * size > 4 * len(cells) + 1000:
            cells = np.unique(cells // size, return_inverse=True)[1] * size + cells % size
        counts = np.bincount(cells, self.weights).astype(float)
        totals = np.add.reduceat(counts, np.arange(0, len(counts), size))
        counts, totals = counts[counts > 0], totals[totals > 0]
        if kind in ("BAYES", "BDeu"):
            prior = SEARCH_PRIOR if kind == "BAYES" else 1 / (size * lines)
            return _log_gammas(counts + prior, prior) - _log_gammas(
                totals + size * prior, size * prior
            )
        fit = float(counts @ np.log(counts) - totals @ np.log(totals))
        return fit - _penalty(kind, lines * (size - 1), totals.sum())


def _log_gammas(values: Floats, base: float) -> float:
    """Return the sum of log Γ(value) − log Γ(base) over `values`. Γ(0) counts as 1."""
    positive = values[values > 0].tolist()
    return math.fsum(map(math.lgamma, positive)) - (values.size * math.lgamma(base) if base else 0)


def _penalty(kind: Score, parameters: int, rows: float) -> float:
    return parameters * {"MDL": math.log(rows) / 2, "AIC": 1}.get(kind, 0)


def network_score(tables: Sequence[Floats], prior: float, rows: int, kind: Score) -> float:
    """Return the score that Weka prints, from `tables` of counts that include the `prior`."""
    return sum(_table_score(table, prior, rows, kind) for table in tables)


def _table_score(table: Floats, prior: float, rows: int, kind: Score) -> float:
    (lines, size), totals = table.shape, table.sum(axis=1)
    if kind in ("BAYES", "BDeu"):
        base = prior if kind == "BAYES" else 1 / table.size
        return _log_gammas(table, base) - _log_gammas(totals, size * base)
    counts, totals = table[table > 0], totals[totals > 0]
    fit = float(counts @ np.log(counts) - totals @ np.log(totals))
    return fit - _penalty(kind, lines * (size - 1), rows)
