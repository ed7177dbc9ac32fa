"""The two kinds of plugin that select attributes, and what passes between them."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import PluginError
from arfflin.common.options import option
from arfflin.core.component import Component, as_weka_option
from arfflin.core.weka_flags import READING_FLAGS
from arfflin.data.attribute import find_columns
from arfflin.data.dataset import Dataset
from arfflin.data.transform import Transform
from arfflin.registry.lookup import Registry

WEKA_PACKAGE = "weka.attributeSelection."
SELECT_FLAGS = READING_FLAGS | frozenset(
    "-i --input -c --class --target -s --search -x --folds -n --seed --format".split()
)
"""The flags of `arfflin select`, which no evaluator may take."""


class Scorer:
    """The merits of subsets of some data's predictors, which are numbered from 0."""

    def merit(self, subset: Sequence[int]) -> float:
        """Return the merit of the predictors in `subset`. Higher is better."""
        raise NotImplementedError

    def neighbours(self, subset: Sequence[int], changes: Integers) -> Floats:
        """Return the merits (changes,) of `subset` with each of `changes` added or removed."""
        return np.array([self.merit(sorted({*subset} ^ {change})) for change in changes.tolist()])

    def complete(self, subset: Sequence[int]) -> list[int]:
        """Return the predictors to keep, given the subset that a search found."""
        return list(subset)


class CachedScorer(Scorer):
    """Scores each subset once, by a function of its columns and the class."""

    def __init__(self, data: Dataset, score: Callable[[Dataset], float]) -> None:
        self._data, self._score, self._known = data, score, dict[tuple[int, ...], float]()

    def merit(self, subset: Sequence[int]) -> float:
        if (key := tuple(sorted(subset))) not in self._known:
            self._known[key] = float(self._score(self._data.select([*key, self._data.class_index])))
        return self._known[key]


class SingleScorer(Scorer):
    """Scores a subset by the sum of its predictors' `merits`."""

    def __init__(self, merits: Floats) -> None:
        self._merits = merits

    def merit(self, subset: Sequence[int]) -> float:
        return float(self._merits[list(subset)].sum())

    def neighbours(self, subset: Sequence[int], changes: Integers) -> Floats:
        return super().neighbours(subset, changes) if subset else self._merits[changes]


class Evaluator(Component):
    """Scores predictors. Subclass `AttributeEvaluator` or `SubsetEvaluator`.

    Its data has numeric and nominal predictors with missing values, and the class comes last.
    """

    registry: ClassVar[Registry[Any]] = Registry("evaluator", reserved_flags=SELECT_FLAGS)
    targets: ClassVar[Set[str]] = frozenset({"numeric", "nominal"})
    """The kinds of class that it scores predictors for."""
    takes_unlabelled: ClassVar[bool] = False
    """Whether it also gets the rows without a class."""
    makes_columns: ClassVar[bool] = False
    """Whether the search chooses among its `new_columns`. It then needs no class."""

    as_weka: bool = as_weka_option()
    keep_identifiers: bool = option(
        "", "Also score identifier columns, which are otherwise left out.", default=False
    )

    def scorer(self, data: Dataset) -> Scorer:
        """Return what a search asks for the merits of the predictors of `data`."""
        raise NotImplementedError

    def new_columns(self, data: Dataset) -> tuple[Transform, Floats, str, str]:
        """Return a step that puts new columns in place of the predictors, if it `makes_columns`.

        With it come their merits, of shape (new columns,), its lines in the report, and what Weka
        adds to the name of the relation.
        """
        raise PluginError(f"{type(self).__name__} has no new_columns method")

    def describe(self, data: Dataset) -> str:
        """Return its lines in the report."""
        return f"\t{self}\n"


class AttributeEvaluator(Evaluator):
    """Scores each predictor alone, for `Ranker`. Write `merits`."""

    def merits(self, data: Dataset) -> Floats:
        """Return the merit of each predictor, of shape (predictors,). Higher is better."""
        raise PluginError(f"{type(self).__name__} has no merits method")

    def scorer(self, data: Dataset) -> Scorer:
        merits = np.asarray(self.merits(data), dtype=float)
        if merits.shape != (len(data.attributes) - 1,) or not np.isfinite(merits).all():
            name = type(self).__name__
            raise PluginError(f"{name}.merits must return one finite number for each predictor")
        return SingleScorer(merits)


class SubsetEvaluator(Evaluator):
    """Scores predictors together. Write `merit`, or for speed a `scorer`."""

    def merit(self, data: Dataset) -> float:
        """Return the merit of all the predictors of `data`, which may be none. Higher is better."""
        raise PluginError(f"{type(self).__name__} has no merit method")

    def scorer(self, data: Dataset) -> Scorer:
        return CachedScorer(data, self.merit)


@dataclass(frozen=True)
class Candidates:
    """The predictors that a search chooses from: those of `data` at the indices `places`."""

    data: Dataset
    places: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.places)

    def named(self, columns: str | None) -> list[int]:
        """Return the candidates among some columns of the file: names, numbers or ranges."""
        wanted = set(find_columns(self.data.names, columns, self.data.source) if columns else ())
        return [number for number, place in enumerate(self.places) if place in wanted]

    def numbers(self, subset: Sequence[int]) -> str:
        """Return the numbers from 1 that these candidates have in the file, apart by commas."""
        return ",".join(str(self.places[number] + 1) for number in subset)


@dataclass(frozen=True)
class Found:
    """What a search found.

    Attributes:
        chosen: The candidates to keep, in the order that their columns are to have.
        text: The search's lines in the report.
        merit: The merit of the best subset, if subsets were compared.
        ranking: The merit of each ranked candidate, in their order, if there is a ranking.
    """

    chosen: Sequence[int]
    text: str = ""
    merit: float | None = None
    ranking: dict[int, float] | None = None


class Search(Component):
    """Chooses among predictors by their merits. Write `search`."""

    registry: ClassVar[Registry[Any]] = Registry("searcher")
    evaluates: ClassVar[type[Evaluator]] = SubsetEvaluator
    """The kind of evaluator that it works with."""

    as_weka: bool = as_weka_option()

    def search(self, scorer: Scorer, candidates: Candidates) -> Found:
        """Return the best of the `candidates`, which `scorer` numbers from 0."""
        raise PluginError(f"{type(self).__name__} has no search method")
