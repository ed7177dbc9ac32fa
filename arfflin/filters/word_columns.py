"""Turning texts into sparse columns of words that were chosen before."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from arfflin import Attribute, Dataset, Floats, Transform, unique_name
from arfflin.filters.corpus import count_words, row_counts
from arfflin.filters.tokenizers import Tokenizer


class WordVectors(Transform):
    """A transform that replaces columns of text by a sparse column for each word.

    Attributes:
        columns: The names of the columns of text.
        tokenizer: The tokenizer, in Weka's spelling.
        lower_case: Whether words are put in lower case.
        words: The words that get a column.
        prefix: What the columns' names start with.
        counts: Whether a cell is the word's count, and not 1 where it occurs.
        log_counts: Whether a cell x becomes log(1 + x).
        factors: The inverse document frequencies, of shape (words,), if cells are scaled by them.
        length: The Euclidean length that each row's words are scaled to, if any.
        stemmer: The name of the Snowball stemmer, if any.
    """

    columns: tuple[str, ...]
    tokenizer: str
    lower_case: bool
    words: tuple[str, ...]
    prefix: str
    counts: bool
    log_counts: bool
    factors: Floats | None = None
    length: float | None = None
    stemmer: str = ""

    def text_columns(self) -> set[str]:
        """Return the names of the columns of text."""
        return set(self.columns)

    def apply(self, data: Dataset) -> Dataset:
        """Return the other columns of `data`, and then the words, as sparse rows."""
        from scipy import sparse

        others = data.select([i for i, name in enumerate(data.names) if name not in self.columns])
        values = sparse.hstack([sparse.csc_array(others.values), self.vectors(data)], format="csc")
        attributes = self._attributes
        if clashes := self._names.intersection(others.names):
            taken = {*self._names, *others.names}
            attributes = tuple(
                Attribute(unique_name(a.name, taken)) if a.name in clashes else a
                for a in attributes
            )
        pools = {name: pool for name, pool in data.pools.items() if name not in self.columns}
        return replace(
            others, attributes=others.attributes + attributes, values=values, pools=pools
        )

    @cached_property
    def _attributes(self) -> tuple[Attribute, ...]:
        return tuple(Attribute(self.prefix + word) for word in self.words)

    @cached_property
    def _names(self) -> set[str]:
        return {attribute.name for attribute in self._attributes}

    def vectors(self, data: Dataset) -> Any:
        """Return the words' columns for `data`, as a CSC array of shape (rows, words)."""
        corpus, texts = count_words(
            data, self.columns, Tokenizer.parse(self.tokenizer), self.lower_case, self.stemmer
        )
        unknown = len(corpus.words)
        chosen = np.array([corpus.indices.get(word, unknown) for word in self.words], dtype=np.intp)
        cells = row_counts(corpus.counts, texts)[:, chosen].tocsc()
        cells.data = cells.data.astype(float) if self.counts else np.ones(cells.nnz)
        if self.log_counts:
            cells.data = np.log(cells.data + 1)
        if self.factors is not None:
            cells.data *= np.repeat(self.factors, np.diff(cells.indptr))
            cells.eliminate_zeros()
        if self.length is not None:
            cells.data = cells.data * self.length / row_lengths(cells)[cells.indices]
        return cells


def row_lengths(cells: Any) -> Floats:
    """Return the Euclidean length of each row of a CSC array, of shape (rows,)."""
    return np.sqrt(np.bincount(cells.indices, cells.data**2, cells.shape[0]))
