"""Weka's StringToWordVector."""

import math
from typing import Annotated

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    Integers,
    Kind,
    NamesFiles,
    Transform,
    note,
    option,
    quote_list,
    record_departure,
    register,
)
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    columns_option,
    explicit_indices,
    invert_option,
    named_column_error,
    named_indices,
)
from arfflin.filters.corpus import Corpus, count_words, row_counts, stop_mask
from arfflin.filters.tokenizers import StopWords, Tokenizer, stemmer_algorithm
from arfflin.filters.word_columns import WordVectors, row_lengths

MANY_LABELS = 100
"""With so many labels, a column of several words a cell is text, however often they repeat."""


def _is_prose(attribute: Attribute, rows: int) -> bool:
    """Tell whether labels are many and mostly have several words, as a table's texts do."""
    labels = attribute.labels[:MANY_LABELS]
    is_varied = len(labels) == MANY_LABELS or 2 * len(labels) > rows
    return is_varied and 2 * sum(" " in label.strip() for label in labels) > len(labels)


def _has_text_class(data: Dataset) -> bool:
    if data.target_index is None:
        return False
    return data.target.kind is Kind.STRING or _is_prose(data.target, len(data))


def _stop_word_files(vectorizer: "StringToWordVector") -> list[str]:
    return [StopWords.parse(vectorizer.stop_words)[1]]


@register
class StringToWordVector(Filter):
    """Turns text into a bag of words, with a sparse column for each frequent word."""

    weka_name = WEKA_PACKAGE + "StringToWordVector"
    unsupported_flags = {
        "-dictionary": "saving the dictionary; the header of the output lists the words",
        "-binary-dict": "saving the dictionary as a Java object",
    }

    columns: str = columns_option()
    invert: bool = invert_option()
    prefix: str | None = option("-P", "The prefix of the new columns' names.", default=None)
    words: int = option(
        "-W",
        "The number of words to keep for each class. Words tied with the last are kept too.",
        default=1000,
        minimum=1,
    )
    prune_rate: float = option(
        "-prune-rate",
        "Each time this percentage of the rows has been read, drop the words rarer than -M.",
        default=-1.0,
    )
    counts: bool = option("-C", "Output word counts instead of 0 or 1 for presence.", default=False)
    log_counts: bool = option(
        "-T", "Apply the TF transform, which turns each value x into log(1 + x).", default=False
    )
    idf: bool = option(
        "-I",
        "Apply the IDF transform, which multiplies by log(documents / documents with the word).",
        default=False,
    )
    normalize: int = option(
        "-N",
        "With 1 or 2, scale each row to the mean Euclidean length of the training rows.",
        default=0,
        minimum=0,
        maximum=2,
    )
    lower_case: bool = option("-L", "Convert words to lower case.", default=False)
    stemmer: str = option(
        "-stemmer",
        'The stemmer: NullStemmer, which changes nothing, or "SnowballStemmer -S NAME", where the '
        "name is porter by default, or a language such as english.",
        default="weka.core.stemmers.NullStemmer",
    )
    stop_words: Annotated[str, NamesFiles(_stop_word_files)] = option(
        "-stopwords-handler",
        'The stop words to leave out: "WordsFromFile -stopwords FILE" or "RegExpFromFile '
        '-stopwords FILE".',
        default="weka.core.stopwords.Null",
    )
    min_count: int = option(
        "-M", "Keep only the words that occur at least this many times in a class.", default=1
    )
    over_all_classes: bool = option(
        "-O", "Apply -W and -M to all rows together instead of to each class.", default=False
    )
    tokenizer: str = option(
        "-tokenizer",
        'The tokenizer: WordTokenizer, "NGramTokenizer -min 1 -max 3", CharacterNGramTokenizer or '
        "AlphabeticTokenizer. The first two take -delimiters.",
        default="WordTokenizer",
    )

    def validate(self) -> None:
        """Refuse a stemmer, a tokenizer or a stop word handler that is not here."""
        stemmer_algorithm(self.stemmer)
        Tokenizer.parse(self.tokenizer).splitter()
        StopWords.parse(self.stop_words)

    def for_data(self, data: Dataset) -> Filter:
        """Return the filter with the numbers of the columns of text, and its whole tokenizer."""
        numbers = ",".join(str(index + 1) for index in self._text_indices(data))
        changes = {"columns": numbers} if numbers and not self.invert else {}
        return self.with_options(tokenizer=str(Tokenizer.parse(self.tokenizer)), **changes)

    def fit(self, data: Dataset) -> Transform:
        """Return the transform with the words, and any scaling, that the rows of `data` give."""
        if not (indices := self._text_indices(data)):
            return self._without_text(data)
        names, tokenizer = tuple(data.names[i] for i in indices), Tokenizer.parse(self.tokenizer)
        labelled = [data.names[index] for index in indices if data.attributes[index].is_nominal]
        if labelled and not data.has_open_labels:
            record_departure(f"the labels of {quote_list(labelled)} were read as text")
        stemmer = stemmer_algorithm(self.stemmer)
        corpus, texts = count_words(data, names, tokenizer, self.lower_case, stemmer)
        groups = self._groups(data)
        chosen, frequencies = self._dictionary(corpus, texts, groups)
        step = WordVectors(
            columns=names,
            tokenizer=str(tokenizer),
            lower_case=self.lower_case,
            words=tuple(corpus.words[index] for index in chosen),
            prefix=self.prefix or "",
            counts=self.counts,
            log_counts=self.log_counts,
            factors=np.log(sum(map(len, groups)) / frequencies[chosen]) if self.idf else None,
            stemmer=stemmer,
        )
        if self.normalize and len(data):
            return step.changed(length=float(row_lengths(step.vectors(data)).mean()))
        return step

    def _text_indices(self, data: Dataset) -> list[int]:
        """Return the strings that -R covers, and the nominal columns that hold text."""
        covered = [
            i for i in named_indices(data, self.columns, self.invert) if i != data.target_index
        ]
        covered = [index for index in covered if not data.role(index).divides_rows]
        strings = [index for index in covered if data.attributes[index].kind is Kind.STRING]
        is_open = data.has_open_labels
        if not is_open and (strings or self.as_weka):
            return strings
        nominal = [index for index in covered if data.attributes[index].is_nominal]
        named = explicit_indices(data, self.with_options(as_weka=False))
        texts = [i for i in nominal if i in named or _is_prose(data.attributes[i], len(data))]
        is_alone = is_open and len(data.predictor_places) == 1 and not _has_text_class(data)
        return sorted(strings + (nominal if is_alone else texts))

    def _without_text(self, data: Dataset) -> Transform:
        """Refuse to pass over a column that was meant as text, or else change nothing."""
        named = explicit_indices(data, self)
        if _has_text_class(data) or data.target_index in named:
            fault = "is the class; choose another class with -c"
            raise named_column_error(data, data.class_index, self, fault)
        if named:
            raise named_column_error(data, named[0], self, f"is {data.attributes[named[0]].kind}")
        note("StringToWordVector found no column of text, and changes nothing; name one with -R")
        return Transform()

    def learns_from_class(self, kind: str) -> bool:
        """Tell whether each class chooses its own words."""
        return kind == "nominal" and not self.over_all_classes

    def _groups(self, data: Dataset) -> list[Integers]:
        """Return the indices of the rows that choose words together: each class, or all rows."""
        if self.over_all_classes or data.target_index is None or not data.target.is_nominal:
            return [np.arange(len(data))]
        return [np.flatnonzero(data.y == label) for label in range(len(data.target.labels))]

    def _dictionary(
        self, corpus: Corpus, texts: list[Integers], groups: list[Integers]
    ) -> tuple[list[int], Floats]:
        """Return the chosen words' indices in order, and each word's count of texts (words + 1,).

        As in Weka, a word's texts count only in the groups that chose it.
        """
        stop_words = StopWords.read(self.stop_words, self.as_weka)
        if (stemmer := stemmer_algorithm(self.stemmer)) and not self.as_weka:
            stop_words = stop_words.stemmed(stemmer)
        chosen, frequencies = dict[int, None](), np.zeros(corpus.counts.shape[1])
        period = math.floor(self.prune_rate / 100 * len(texts[0]) + 0.5)
        counted = np.sort(np.concatenate(groups))
        prunings = (
            counted[period - 1 :: period] if period > 0 and self.min_count > 1 else counted[:0]
        )
        for rows in groups:
            totals, holders = self._tally(corpus, texts, rows, prunings)
            if stop_words.entries:
                totals[stop_mask(corpus, stop_words)] = 0
            found = totals[totals > 0]
            least = np.partition(found, -self.words)[-self.words] if len(found) > self.words else 1
            kept = np.flatnonzero(totals >= max(least, self.min_count))
            frequencies[kept] += holders[kept]
            # Java sorts texts by their UTF-16 units.
            keys = {i: corpus.words[i].encode("utf-16-be", "surrogatepass") for i in kept.tolist()}
            chosen |= dict.fromkeys(sorted(keys, key=keys.__getitem__))
        return list(chosen), frequencies

    def _tally(
        self, corpus: Corpus, texts: list[Integers], rows: Integers, prunings: Integers
    ) -> tuple[Floats, Floats]:
        """Return how often each word occurs in `rows`, and in how many of them (words + 1,).

        After each row of `prunings`, the words that are still too rare are forgotten.
        """
        totals, holders = np.zeros((2, corpus.counts.shape[1]))
        for number, part in enumerate(np.split(rows, np.searchsorted(rows, prunings, "right"))):
            cells = row_counts(corpus.counts, [each[part] for each in texts])
            totals += np.bincount(cells.indices, cells.data, len(totals))
            if self.idf:
                holders += np.bincount(cells.indices, minlength=len(totals))
            if number < len(prunings):
                is_rare = totals < self.min_count
                holders[is_rare] = totals[is_rare] = 0
        return totals, holders
