"""Weka's InputMappedClassifier. Every model here matches columns and labels by name already.

What is left to do is to take a column that the test rows lack as missing, and to print the mapping.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.errors import DataError, UsageError, note, quote_list
from arfflin.common.flags import split_words, take_flags
from arfflin.common.options import Options, option, options_of
from arfflin.core.component import split_shared
from arfflin.core.weka_flags import without_harmless
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts
from arfflin.registry.weka_classes import classes_called

NAME = "weka.classifiers.misc.InputMappedClassifier"


class MappingOptions(Options):
    """InputMappedClassifier: a learner or a saved model, on test rows with other columns."""

    base: str = option(
        "-W", "The learner to fit to the training file.", default="ZeroR", metavar="LEARNER"
    )
    model_file: str | None = option(
        "-L",
        "Use this saved model instead of fitting the learner of -W.",
        default=None,
        metavar="FILE",
    )
    quiet: bool = option(
        "-M", "Do not print how the test columns map to the training columns.", default=False
    )
    ignore_case: bool = option(
        "-I", "Ignore case in names. This is done even without the flag.", default=False
    )
    trim: bool = option(
        "-trim", "Ignore spaces around names. This is done even without the flag.", default=False
    )


@dataclass(frozen=True)
class InputMapping:
    """The options of InputMappedClassifier, and the words that name the learner inside it."""

    options: MappingOptions
    learner: list[str]

    @staticmethod
    def is_named(words: Sequence[str]) -> bool:
        """Tell whether a learner's name and flags are those of InputMappedClassifier."""
        return bool(words) and classes_called(words[0]) == [NAME]

    @classmethod
    def parse(cls, words: list[str]) -> "InputMapping":
        """Read the flags of InputMappedClassifier."""
        end = words.index("--") if "--" in words else len(words)
        values, rest = take_flags(options_of(MappingOptions), words[:end])
        shared, rest = split_shared(rest)
        if unknown := without_harmless(rest):
            cause = f"InputMappedClassifier has no option {unknown[0]}"
            raise UsageError(f"{cause}; the options of the learner after -W go after --")
        options = MappingOptions.create(values)
        return cls(options, [*shared, *split_words(options.base), *words[end + 1 :]])

    @property
    def model_file(self) -> str | None:
        """The path after -L, in which Weka allows environment variables."""
        return self.options.model_file and os.path.expandvars(self.options.model_file)

    def table(self, wanted: Sequence[Attribute], given: Sequence[Attribute]) -> str:
        """Return Weka's table of where each `wanted` column is in `given`, unless -M is on."""
        if self.options.quiet:
            return ""
        left = [f"({a.kind}) {a.name}" for a in wanted]
        width = max(len("Model attributes"), *(len(a.name) + 12 for a in wanted))
        lines = [
            "Attribute mappings:\n",
            f"{'Model attributes':{width}}\t    Incoming attributes",
            f"{'-' * width}\t    {'-' * 16}",
        ]
        for text, index in zip(left, _places(wanted, given), strict=True):
            found = "- missing (no match)"
            if index is not None:
                found = f"{index + 1} ({given[index].kind}) {given[index].name}"
            lines.append(f"{text:{width}}\t--> {found}")
        return "\n".join(lines) + "\n\n"

    def model_text(self, text: str, attributes: Sequence[Attribute]) -> str:
        """Return a model's `text` as InputMappedClassifier prints it."""
        source = f"Model sourced from: {self.model_file}\n\n" if self.model_file else ""
        table = self.table(attributes, attributes)
        return f"InputMappedClassifier:\n\n{source}{text}" + (table and f"\n{table[:-1]}")


def _places(wanted: Sequence[Attribute], given: Sequence[Attribute]) -> list[int | None]:
    return match_texts([a.name for a in wanted], [a.name for a in given])


def with_absent_columns(data: Dataset, wanted: Sequence[Attribute]) -> Dataset:
    """Return `data` with a column of missing values for each `wanted` one that it lacks."""
    places = _places(wanted, data.attributes)
    absent = [a for a, index in zip(wanted, places, strict=True) if index is None]
    if not absent:
        return data
    if len(absent) == len(wanted):
        raise DataError("it has none of the model's columns; name them alike", data.source)
    note(f"{data.source} lacks {quote_list([a.name for a in absent])}; those values are missing")
    last, gap = len(data.names) - 1, np.full(len(data), np.nan)
    added = [(Attribute(a.name), gap) for a in absent]
    return data.with_columns({last: [(data.attributes[last], data.column(last)), *added]})
