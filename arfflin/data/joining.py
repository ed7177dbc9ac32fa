"""Concatenating blocks of rows into one dataset, without holding them twice."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from arfflin.common.parallel import thread_map
from arfflin.data.attribute import Pools
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.data.dependence import concatenate_dependences
from arfflin.data.origin import concatenate_origins


def collect(parts: Iterable[Dataset], expected_rows: int) -> Dataset:
    """Concatenate `parts` as they arrive, so that each one's memory can be reused for the next.

    Memory is allocated for `expected_rows`. What is not used is never touched, and costs nothing.
    """
    remaining = iter(parts)
    first = next(remaining)
    width = len(first.attributes)
    is_plain = not (first.pools or first.is_sparse or first.origin.exact)
    if not is_plain or not len(first) or expected_rows * width < BLOCK_CELLS:
        return concatenate([first, *remaining])
    values = np.empty((expected_rows, width), order="F")
    weights, filled = np.empty(expected_rows), 0
    rest = []
    for part in itertools.chain([first], remaining):
        if part.is_sparse or part.origin.exact or filled + len(part) > expected_rows:
            rest = [part, *remaining]
            break
        rows = slice(filled, filled + len(part))
        values[rows], weights[rows], filled = part.values, part.weights, rows.stop
    return concatenate([replace(first, values=values[:filled], weights=weights[:filled]), *rest])


def concatenate(parts: list[Dataset]) -> Dataset:
    """Return the rows of all `parts` as one dataset. The list is consumed, to free its memory."""
    if len(parts) == 1:
        return parts.pop()
    first = replace(parts[0].take(np.arange(0)), pools={})
    weights = np.concatenate([part.weights for part in parts])
    origin = concatenate_origins([part.origin for part in parts], list(map(len, parts)))
    dependence = concatenate_dependences([part.dependence for part in parts])
    pools = _merge_pools(parts)
    if any(part.is_sparse for part in parts):
        from scipy import sparse

        values = sparse.vstack([sparse.csc_array(part.values) for part in parts], format="csc")
    else:
        values = np.empty((len(weights), len(first.attributes)), order="F")
        ends = np.cumsum(list(map(len, parts))).tolist()

        def copy_part(number: int) -> None:
            part, parts[number] = parts[number], first
            values[ends[number] - len(part) : ends[number]] = part.values

        list((thread_map if values.size > BLOCK_CELLS else map)(copy_part, range(len(parts))))
    return replace(
        first, values=values, weights=weights, pools=pools, origin=origin, dependence=dependence
    )


def _merge_pools(parts: list[Dataset]) -> Pools:
    """Join the parts' pools, and renumber their cells in `parts` to match."""
    if all(part.pools is parts[0].pools for part in parts):
        return parts[0].pools
    pooled = {p: a for p, a in enumerate(parts[0].attributes) if a.is_pooled}
    pools: dict[str, list[Any]] = {attribute.name: [] for attribute in pooled.values()}
    for position, part in enumerate(parts):
        parts[position] = part.with_columns(
            {p: [(a, part.column(p) + len(pools[a.name]))] for p, a in pooled.items()}
        )
        for name, pool in pools.items():
            pool.extend(part.pools[name])
    return pools
