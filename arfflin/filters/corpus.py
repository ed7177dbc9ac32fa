"""Counting the words of each distinct text once, for all the folds that share the texts."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from typing import Any

import numpy as np

from arfflin import Dataset, Integers, Mask
from arfflin.filters.tokenizers import Split, StopWords, Tokenizer, stems

BLOCK_TEXTS = 500
_counting = threading.Lock()


@dataclass(frozen=True, eq=False)
class Corpus:
    """The words of some texts.

    Attributes:
        words: Every word that occurs.
        indices: The index of each in `words`.
        counts: A CSR array of shape (texts + 1, words + 1). The last row stands for a missing text
            and the last column for an unknown word, so both are empty.
    """

    words: list[str]
    indices: dict[str, int]
    counts: Any


def count_words(
    data: Dataset, names: tuple[str, ...], tokenizer: Tokenizer, lower_case: bool, stemmer: str
) -> tuple[Corpus, list[Integers]]:
    """Return the corpus of the named columns, and for each its rows' texts there, of shape (rows,).

    Folds share their columns' pools of texts, and so the corpus. No fold learns from it but through
    its own rows.
    """
    attributes = [data.attributes[data.index(name)] for name in names]
    pools = [a.labels if a.is_nominal else data.pools[a.name] for a in attributes]
    with _counting:
        corpus = _corpus(tuple(chain.from_iterable(pools)), tokenizer, lower_case, stemmer)
    starts = np.cumsum([0, *map(len, pools)])
    codes = [data.column(name) + start for name, start in zip(names, starts, strict=False)]
    return corpus, [np.nan_to_num(code, nan=starts[-1]).astype(np.intp) for code in codes]


def row_counts(counts: Any, texts: list[Integers]) -> Any:
    """Return the sum of the rows of `counts` at each of `texts`, as a CSR array (rows, words)."""
    return sum((counts[rows] for rows in texts[1:]), counts[texts[0]])


@lru_cache(maxsize=2)
def stop_mask(corpus: Corpus, stop_words: StopWords) -> Mask:
    """Return whether each column of the corpus's counts is a stop word, of shape (words + 1,)."""
    return np.array([*stop_words.matches(corpus.words), False])


@lru_cache(maxsize=2)  # One for training texts, and one for a test set.
def _corpus(texts: tuple[str, ...], tokenizer: Tokenizer, lower_case: bool, stemmer: str) -> Corpus:
    from scipy import sparse

    words, tokens, sizes = _tokens(texts, tokenizer.splitter())
    ends = np.cumsum([0, *sizes, 0])
    if lower_case:
        words, tokens = _merged([word.lower() for word in words], tokens)
    if stemmer:
        words, tokens = _merged(stems(words, stemmer), tokens)
    # The first word is the empty one, which stands between two delimiters.
    is_word = tokens > 0
    ends = np.r_[0, np.cumsum(is_word)][ends].astype(np.int32 if len(tokens) < 2**31 else np.int64)
    cells = np.ones(ends[-1], dtype=np.int32), tokens[is_word] - 1, ends
    counts = sparse.csr_array(cells, shape=(len(texts) + 1, len(words))).tocsc()
    counts.sum_duplicates()  # Turning has sorted the cells, faster than sorting each row would.
    return Corpus(words[1:], dict(zip(words[1:], count(), strict=False)), counts.tocsr())


def _merged(words: list[str], tokens: Integers) -> tuple[list[str], Integers]:
    """Return the distinct `words`, and the `tokens` as indices of those."""
    indices = defaultdict[str, int](count().__next__)
    places = np.array([indices[word] for word in words], dtype=np.int32)
    return list(indices), places[tokens]


def _tokens(texts: tuple[str, ...], split: Split) -> tuple[list[str], Integers, list[int]]:
    """Return the distinct tokens, each token's index among them, and each text's count of them."""
    indices = defaultdict[str, int](count(1).__next__, {"": 0})
    blocks, sizes = [np.zeros(0, dtype=np.int32)], list[int]()
    for start in range(0, len(texts), BLOCK_TEXTS):
        tokens = list(map(split, texts[start : start + BLOCK_TEXTS]))
        sizes += map(len, tokens)
        blocks.append(np.fromiter(map(indices.__getitem__, chain.from_iterable(tokens)), np.int32))
    return list(indices), np.concatenate(blocks), sizes
