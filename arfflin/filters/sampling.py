"""Weka's filters that shuffle, sample or reweigh the training rows."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from arfflin import (
    MAX_DENSE_CELLS,
    DataError,
    Dataset,
    Filter,
    Integers,
    JavaRandom,
    UsageError,
    note,
    option,
    options_of,
    record_departure,
    register,
)
from arfflin.filters.rows import SUPERVISED, UNSUPERVISED, RowFilter

UNLABELLED = "rows without a class were not counted as rows of the first class"


class RandomRows(RowFilter):
    """A row filter with an option `seed`. Subclasses declare it, in Weka's order of options."""

    def reseeded(self, seed: Callable[[], int]) -> Filter:
        """Return the filter with the new seed, unless the user gave it one, which Weka ignores."""
        [default] = (spec.default for spec in options_of(type(self)) if spec.name == "seed")
        own = self.option_values()["seed"]
        if self.as_weka or own == default:
            return self.with_options(seed=seed())
        if own != seed():
            record_departure(f"{type(self).__name__} kept its own seed, which Weka would replace")
        return self


def _seed_option(default: int = 1) -> int:
    return option("-S", "The random seed.", default=default)


def _size_option() -> float:
    return option(
        "-Z", "The size of the sample, as a percentage of the rows.", default=100.0, minimum=0
    )


def _replacement_option() -> bool:
    return option("-no-replacement", "Sample without replacement.", default=True)


def _invert_option() -> bool:
    return option("-V", "With -no-replacement, output the rows that were not drawn.", default=False)


def _require_nominal_class(data: Dataset, filter_: Filter) -> None:
    if not data.target.is_nominal:
        cause = f"{type(filter_).__name__} needs a nominal class; choose one with -c"
        raise DataError(cause, data.source, attribute=data.target.name)


def _rows_by_class(data: Dataset, filter_: Filter, unlabelled_first: bool) -> list[Integers]:
    """Return the indices of each class's rows, and last of the rows without a class."""
    _require_nominal_class(data, filter_)
    count = len(data.target.labels)
    classes = np.where(data.y < 0, 0 if unlabelled_first else count, data.y)
    ends = np.cumsum(np.bincount(classes, minlength=count + 1))
    return np.split(np.argsort(classes, kind="stable"), ends[:-1])


@register
class Randomize(RandomRows):
    """Shuffles the rows."""

    weka_name = UNSUPERVISED + "Randomize"

    seed: int = _seed_option(42)

    def choose(self, data: Dataset) -> Dataset:
        """Return the rows of `data` in a random order."""
        return data.take(JavaRandom(self.seed).shuffle(len(data)))


class Sample(RandomRows):
    """What both kinds of Resample share. Subclasses declare the options that it reads."""

    def validate(self) -> None:
        """Refuse -V where rows are drawn with replacement."""
        options = self.option_values()
        if options["invert"] and options["replacement"]:
            raise UsageError("-V gives the rows that were not drawn, and needs -no-replacement")

    def _draw(self, data: Dataset, count: int, size: int, random: JavaRandom) -> Integers:
        """Return the positions of a sample of `size` among `count` rows of `data`."""
        options = self.option_values()
        if options["replacement"]:
            if size * (1 if data.is_sparse else len(data.attributes)) > MAX_DENSE_CELLS:
                raise UsageError(f"a sample of {size:,} rows would not fit in memory; lower -Z")
            return random.below(np.full(size if count else 0, count))
        if size > count:
            note("without replacement there are too few rows for the sample, so it is smaller")
            size = count
        order = random.shuffle_tail(count, size)
        return order[: count - size] if options["invert"] else order[count - size :]


@register
class Resample(Sample):
    """Draws a random sample of the rows."""

    weka_name = UNSUPERVISED + "Resample"

    seed: int = _seed_option()
    percentage: float = _size_option()
    replacement: bool = _replacement_option()
    invert: bool = _invert_option()

    def choose(self, data: Dataset) -> Dataset:
        """Return the sample."""
        size = int(len(data) * self.percentage / 100)
        return data.take(self._draw(data, len(data), size, JavaRandom(self.seed)))


@register
class SupervisedResample(Sample):
    """Draws a random sample from each class, and can even out their sizes."""

    weka_name = SUPERVISED + "Resample"
    targets = {"nominal"}
    is_supervised = True

    bias: float = option(
        "-B",
        "The bias toward equal class sizes: 0 keeps the class distribution, and 1 makes it "
        "uniform.",
        default=0.0,
        minimum=0,
        maximum=1,
    )
    seed: int = _seed_option()
    percentage: float = _size_option()
    replacement: bool = _replacement_option()
    invert: bool = _invert_option()

    def choose(self, data: Dataset) -> Dataset:
        """Return the classes' samples, one after another."""
        *groups, unlabelled = _rows_by_class(data, self, self.as_weka)
        groups = [group for group in groups if len(group)]
        labelled, share, bias = len(data) - len(unlabelled), self.percentage / 100, self.bias
        sizes = [share * ((1 - bias) * len(g) + bias * labelled / len(groups)) for g in groups]
        if len(unlabelled):
            record_departure(UNLABELLED)
        random = JavaRandom(self.seed)
        pairs = zip([*groups, unlabelled], [*sizes, share * len(unlabelled)], strict=True)
        drawn = [group[self._draw(data, len(group), int(size), random)] for group, size in pairs]
        return data.take(np.concatenate(drawn))


@register
class SpreadSubsample(RandomRows):
    """Undersamples the large classes. Rows with a missing class are left out."""

    weka_name = SUPERVISED + "SpreadSubsample"
    targets = {"nominal"}
    is_supervised = True

    spread: float = option(
        "-M",
        "The maximum size of a class, as a multiple of the smallest class. 0 means no limit.",
        default=0.0,
        minimum=0,
    )
    most: float = option(
        "-X", "The maximum number of rows of a class. 0 means no limit.", default=0.0, minimum=0
    )
    seed: int = _seed_option()
    adjust_weights: bool = option(
        "-W", "Adjust the rows' weights so that each class keeps its total weight.", default=False
    )

    def choose(self, data: Dataset) -> Dataset:
        """Return the classes' samples, one after another."""
        *groups, unlabelled = _rows_by_class(data, self, False)
        if not (groups := [group for group in groups if len(group)]):
            return data.take(slice(0))
        random, sizes = JavaRandom(self.seed), self._sizes(np.array(list(map(len, groups))))
        totals = np.array([data.weights[group].sum() for group in groups])
        if self.as_weka:
            groups[-1] = np.r_[groups[-1], unlabelled]
        elif len(unlabelled):
            record_departure("rows without a class were not drawn as rows of the last class")
        pairs = zip(groups, sizes.tolist(), strict=True)
        drawn = data.take(np.concatenate([g[_distinct(random, len(g), size)] for g, size in pairs]))
        if not self.adjust_weights:
            return drawn
        return replace(drawn, weights=np.repeat(totals / np.maximum(sizes, 1), sizes))

    def _sizes(self, counts: Integers) -> Integers:
        """Return how many rows to draw from classes of these sizes, of shape (classes,)."""
        sizes = np.minimum(counts, counts.min() * self.spread if self.spread else np.inf)
        sizes[counts.argmin()] = counts.min()
        return np.minimum(sizes, self.most if self.most >= 1 else np.inf).astype(np.intp)


def _distinct(random: JavaRandom, count: int, size: int) -> Integers:
    """Return the first `size` different numbers that `random` draws below `count`."""
    found, is_seen = [np.zeros(0, dtype=np.int32)], np.zeros(count, dtype=bool)
    while size:
        # A copy looks ahead, so that `random` stops right after the last draw that is needed.
        draws = copy.copy(random).below(np.full(max(count, 64), count))
        fresh = np.flatnonzero(~is_seen[draws])
        firsts = fresh[np.sort(np.unique(draws[fresh], return_index=True)[1])][:size]
        found.append(draws[firsts])
        is_seen[found[-1]] = True
        size -= len(firsts)
        random.below(np.full(len(draws) if size else firsts[-1] + 1, count))
    return np.concatenate(found)


@register
class ClassBalancer(RowFilter):
    """Reweights the rows so that every class has the same total weight."""

    weka_name = SUPERVISED + "ClassBalancer"
    exemptions = {"weights": "it gives every class the same weight"}
    is_supervised = True

    intervals: int = option(
        "-num-intervals",
        "The number of equal-width intervals into which a numeric class is divided.",
        default=10,
        minimum=1,
        maximum=1_000_000,
    )

    def choose(self, data: Dataset) -> Dataset:
        """Return all rows, with new weights of the same sum."""
        classes, count = self._classes(data)
        if self.as_weka:
            classes = np.maximum(classes, 0)
        if not (known := classes >= 0).all():
            record_departure(UNLABELLED)
        totals, weights = (
            np.bincount(classes[known], data.weights[known], count),
            data.weights.copy(),
        )
        if totals.any() and not (totals.all() or self.as_weka):
            record_departure("classes without rows got no share of the weight")
        each = totals.sum() / (count if self.as_weka else max(np.count_nonzero(totals), 1))
        weights[known] = each * weights[known] / np.where(totals > 0, totals, 1)[classes[known]]
        return replace(data, weights=weights)

    def _classes(self, data: Dataset) -> tuple[Integers, int]:
        """Return each row's class or interval (rows,), with -1 for none, and how many there are."""
        if not data.target.is_number:
            _require_nominal_class(data, self)
            return data.y, len(data.target.labels)
        values = data.column(data.class_index)
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        cuts = (
            low + (high - low) / self.intervals * np.arange(1, self.intervals) if low < high else []
        )
        return np.where(np.isnan(values), -1, np.searchsorted(cuts, values)), len(cuts) + 1
