"""Weka's AddNoise."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import numpy as np

from arfflin import DataError, Dataset, Integers, JavaRandom, option, register
from arfflin.filters.columns import WEKA_PACKAGE, is_offered, one_column
from arfflin.filters.sampling import RandomRows


class _CyclingRandom(JavaRandom):
    """A generator whose shuffle is Sattolo's, which swaps no row with itself."""

    def below(self, bounds: Integers) -> Any:
        return (self.uniforms(len(bounds)) * (bounds - 1)).astype(np.int32)


@register
class AddNoise(RandomRows):
    """Changes a share of a nominal column's labels at random, in the training rows only."""

    weka_name = WEKA_PACKAGE + "AddNoise"
    example = "-C colour"

    column: str = option("-C", "The nominal column to change.", default="last", metavar="COLUMN")
    use_missing: bool = option("-M", "Treat a missing value as one more label.", default=False)
    percent: int = option(
        "-P", "The percentage of each label's rows to change.", default=10, minimum=0, maximum=100
    )
    seed: int = option("-S", "The random seed.", default=1)

    def choose(self, data: Dataset) -> Dataset:
        """Return `data` with other labels in some rows."""
        attribute = data.attributes[index := one_column(data, self.column)]
        if not is_offered(data, index, is_named=True):
            return data
        count = len(attribute.labels)
        if not attribute.is_nominal or count + self.use_missing < 2:
            fault = "has only one" if attribute.is_nominal else f"is {attribute.kind}"
            cause = f"AddNoise needs two labels or more, and it {fault}; choose another with -C"
            raise DataError(cause, data.source, attribute=attribute.name)
        codes = np.nan_to_num(data.column(index), nan=count).astype(np.intp)
        rows = self._rows(codes, count)
        codes[rows] = self._other_codes(codes[rows], count)
        return data.with_columns({index: [(attribute, np.where(codes < count, codes, np.nan))]})

    def _rows(self, codes: Integers, missing: int) -> Integers:
        """Return the first rows of each label in a random order, until it has its share."""
        order = _CyclingRandom(self.seed).shuffle(len(codes))
        sizes = np.bincount(codes, minlength=missing + 1)
        shares = np.floor(sizes / 100 * self.percent + 0.5)  # This order rounds as Weka does.
        shares[missing] *= self.use_missing
        places = np.empty(len(codes), dtype=np.intp)
        places[np.argsort(codes[order], kind="stable")] = np.arange(len(codes))
        return order[places < (np.cumsum(sizes) - sizes + shares)[codes[order]]]

    def _other_codes(self, codes: Integers, count: int) -> Integers:
        """Return for each of `codes` the next random one that differs from it."""
        others, is_drawn = 1 - codes, (codes == count) | (count != 2)  # Two labels just swap.
        blocks = map(JavaRandom(self.seed).uniforms, repeat(len(codes)))
        choices = count + self.use_missing
        draws: Iterator[int] = chain.from_iterable(
            (block * choices).astype(int).tolist() for block in blocks
        )
        # Each rejected draw shifts all later ones, so Weka's labels can only be found in turn.
        others[is_drawn] = [next(filter(code.__ne__, draws)) for code in codes[is_drawn].tolist()]
        return others
