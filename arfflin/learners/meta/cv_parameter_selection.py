"""Weka's CVParameterSelection."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np

from arfflin import (
    CrossValidation,
    Dataset,
    Integers,
    JavaRandom,
    Learner,
    LinearView,
    Measure,
    MetaLearner,
    Model,
    NamesFiles,
    Option,
    Resampler,
    TreeView,
    UsageError,
    check_attributes,
    format_option,
    format_shortest,
    full_precision,
    option,
    options_of,
    register,
    require_measurable,
    weka_text,
    with_option_at,
)
from arfflin.numerics.scaling import stable_argmin

MAX_STEPS = 10_000
_FORMS = '-P takes "R 1 10 5" (from, to, steps), "R 0.01 100 5 log" or "R 0.1,1,10"'


@dataclass(frozen=True)
class ParameterGrid:
    """The values to try for one option.

    Attributes:
        name: The option as the user named it.
        path: Its keyword, with dots for an option of a nested learner.
        values: The values to try.
        description: Weka's words for them in the model's text.
    """

    name: str
    path: str
    values: list[Any]
    description: str

    @classmethod
    def parse(cls, text: str, base: Learner, attributes: int, rows: int) -> "ParameterGrid":
        """Return the grid that `text`, a value of -P, describes for the learner `base`.

        `attributes` and `rows` are the numbers that the upper limits A and I stand for.
        """
        name, *rest = text.split() or [""]
        spec = _find_option(name, base)
        path = spec.name if spec else name
        if len(rest) == 1:
            return cls(name, path, rest[0].split(","), f"'-{name}' took the values {rest[0]}")
        try:
            upper = {"A": attributes, "I": rows}.get(rest[1], rest[1])
            low, high, steps = float(rest[0]), float(upper), int(float(rest[2]))
            spaces: dict[tuple[str, ...], Callable[..., Any]] = {
                (): np.linspace,
                ("log",): np.geomspace,
                ("R",): lambda *ends: np.floor(np.linspace(*ends) + 0.5),
            }
            if not 0 < steps <= MAX_STEPS:  # Before any memory is taken for them.
                raise OverflowError
            with np.errstate(all="ignore"):
                values = spaces[tuple(rest[3:])](low, high, steps)
        except OverflowError:
            raise UsageError(f"-P takes from 1 to {MAX_STEPS:,} steps, not {text!r}") from None
        except (LookupError, ValueError):
            raise UsageError(f"{_FORMS}, not {text!r}") from None
        if not np.isfinite(values).all():
            raise UsageError(f"{_FORMS}, not {text!r}")
        is_whole = (spec and spec.item_type is int) or (not spec and not (values % 1).any())
        exact = [int(v + 0.5) if is_whole else float(f"{v:.12g}") for v in values]
        ends = f"from {full_precision(low)} to {full_precision(high)}"
        return cls(
            name, path, list(dict.fromkeys(exact)), f"'-{name}' ranged {ends} with {steps}.0 steps"
        )

    def is_at_edge(self, value: Any) -> bool:
        """Tell whether `value` ends the range and is no natural limit, such as 0 or 1."""
        is_limit = format_option(value) in ("0", "0.0", "1")
        return len(self.values) > 2 and value in (self.values[0], self.values[-1]) and not is_limit


def _find_option(name: str, base: Learner) -> Option | None:
    """Return the option of `base` with this flag or keyword, or None, as for `base.ridge`."""
    for spec in options_of(type(base)):
        if name == spec.name or {f"-{name}", f"--{name}", name} & set(spec.flags):
            return spec
    return None


class TunedModel(Model):
    """A model that was refitted on all rows with the best options.

    Attributes:
        heading: Weka's description of the search.
        chosen: The best value of each tuned option, by keyword.
        edges: The chosen flags whose values end their range.
        model: The refitted model.
    """

    heading: str
    chosen: dict[str, Any]
    edges: tuple[str, ...]
    model: Model

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the refitted model's predictions, of shape (rows,) or (rows, classes)."""
        return self.model.predict(data)

    def view(self, data: Dataset) -> LinearView | None:
        """Return the refitted model's view of `data`, if it has one."""
        return self.model.view(data)

    def tree_view(self) -> TreeView | None:
        """Return the inner model's tree, if it has one."""
        return self.model.tree_view()

    def notes(self) -> list[str]:
        """Return a note for each value that ends its range, and the refitted model's notes."""
        edges = [
            f"{edge} is at the end of its range, so a value beyond may be better"
            for edge in self.edges
        ]
        return [*edges, *self.model.notes()]

    def details(self) -> dict[str, Any]:
        """Return the refitted model's details and the chosen options for JSON."""
        return self.model.details() | {"chosen": self.chosen}

    def __str__(self) -> str:
        return f"{self.heading}\n\n{self.model}"


def _listed_learners(tuner: "CVParameterSelection") -> list[Learner]:
    """Return the base learner with each value that -P lists as text, which may be a file's name."""
    return [
        with_option_at(tuner.base, grid.path, value)
        for grid in tuner._grids(attributes=1, rows=1)
        for value in grid.values
        if isinstance(value, str)
    ]


@register
class CVParameterSelection(MetaLearner):
    """Picks a learner's options by cross-validation inside the training rows.

    The options with the best score are chosen. In a tie, the first that were tried win.
    """

    weka_name = "weka.classifiers.meta.CVParameterSelection"
    targets = {"numeric", "nominal"}
    handles = MetaLearner.handles | {"formula"}  # So it is fitted inside each inner fold too.
    example = "-P 'K 1 5 3' -X 3 -W IBk"

    parameters: Annotated[tuple[str, ...], NamesFiles(_listed_learners)] = option(
        "-P",
        f"An option to tune. Repeat the flag for more. {_FORMS}.",
        default=(),
        metavar="SWEEP",
    )
    inner_folds: int = option(
        "-X", "The number of folds of the inner cross-validation.", default=10, minimum=2
    )
    inner_seed: int = option("-S", "The random seed of the inner cross-validation.", default=1)
    inner_repeats: int = option(
        "", "The number of times to repeat the inner cross-validation.", default=1, minimum=1
    )
    measure: Measure | None = option(
        "-E",
        "The measure to optimise. Default: the error rate, or rmse for a numeric class.",
        default=None,
        metavar="MEASURE",
    )
    base: Learner = option("-W", "The learner to tune.", default="ZeroR", metavar="LEARNER")

    def validate(self) -> None:
        """Refuse a grid that is malformed or repeated, or that the base learner cannot take."""
        grids = self._grids(attributes=1, rows=1)
        if len({grid.path for grid in grids}) < len(grids):
            raise UsageError("two -P name the same option; join their values in one list")
        for grid in grids:
            with_option_at(self.base, grid.path, grid.values[0])

    def _grids(self, attributes: int, rows: int) -> list[ParameterGrid]:
        return [ParameterGrid.parse(text, self.base, attributes, rows) for text in self.parameters]

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner or the measure cannot take it."""
        check_attributes(self.base, data)
        if self.measure:
            require_measurable(self.measure, data.target)

    def fit(self, data: Dataset) -> TunedModel:
        """Cross-validate every combination on `data`, and return the best one, refitted."""
        rows = data.labelled()
        folds = min(self.inner_folds, len(rows))
        grids = self._grids(len(data.attributes), len(rows) - -(-len(rows) // folds))
        points = list(itertools.product(*(grid.values for grid in grids)))
        best, rows = points[0], rows.with_history(is_selected=len(points) > 1)
        resampler = None
        if folds > 1 and grids:
            learners = [self._learner_at(grids, point) for point in points]
            losses = np.zeros(len(points))
            for seed in range(self.inner_seed, self.inner_seed + self.inner_repeats):
                splits = CrossValidation.inner_splits(folds, rows, seed)
                assert splits is not None
                if not rows.dependence:
                    splits = replace(splits, trains=partial(_shuffled_alike, splits.tests))
                # Weka's IBk learns from its test rows in turn, so there their order matters.
                splits = splits if self.as_weka else splits.with_sorted_tests()
                resampler = Resampler(rows, splits, reuse=True)
                losses += [self._loss(resampler, learner) for learner in learners]
            best = points[stable_argmin(np.nan_to_num(losses, nan=np.inf), tolerance=1e-12)]
        tuned = self._learner_at(grids, best)
        return TunedModel(
            heading=self._heading(grids, best, tuned) + self._class_line(data),
            chosen={
                grid.path: getattr(tuned, grid.path, v) for grid, v in zip(grids, best, strict=True)
            },
            edges=tuple(
                f"-{grid.name} {format_option(value)}"
                for grid, value in zip(grids, best, strict=True)
                if grid.is_at_edge(value)
            ),
            model=resampler.fit(tuned) if resampler else tuned.fit(rows),
        )

    def _loss(self, resampler: Resampler, learner: Learner) -> float:
        """Return the measure's value, with the sign that makes lower better."""
        usual = "incorrect" if resampler.rows.header.target.is_nominal else "rmse"
        measure = self.measure or Measure.from_spec(f"arfflin.{usual}")
        value = resampler.score(learner, measure)
        return -value if measure.higher_is_better else value

    def _class_line(self, data: Dataset) -> str:
        """Return a further line for the heading, which names the class of a measure of one."""
        if not (self.measure and self.measure.is_per_class):
            return ""
        return f"\nTuned for: {self.measure} of {data.target.labels[data.target.positive_index]!r}"

    def _learner_at(self, grids: list[ParameterGrid], point: tuple[Any, ...]) -> Learner:
        learner = self.base
        for grid, value in zip(grids, point, strict=True):
            learner = with_option_at(learner, grid.path, value)
        return learner

    def _heading(self, grids: list[ParameterGrid], best: tuple[Any, ...], tuned: Learner) -> str:
        """Return Weka's description of the search, in which the tuned options come first."""
        name, _, options = weka_text(tuned).partition(" ")
        chosen = []
        for grid, value in zip(grids, best, strict=True):
            chosen.append(
                f"-{grid.name} {format_shortest(value) if isinstance(value, float) else value}"
            )
            spec = _find_option(grid.name, tuned)
            options = (
                re.sub(rf"(?<!\S){spec.flags[0]} \S+ ?", "", options, count=1) if spec else options
            )
        options = " ".join([*chosen, options])
        return "\n".join(
            [
                "Cross-validated Parameter selection.",
                f"Classifier: {name}",
                *(f"Cross-validation Parameter: {grid.description}" for grid in grids),
                f"Classifier Options: {options}",
            ]
        )


def _shuffled_alike(tests: Sequence[Integers]) -> Iterator[Integers]:
    """Yield each fold's training rows in Weka's order, which shuffles every one from seed 1."""
    for fold in range(len(tests)):
        train = np.concatenate([rows for other, rows in enumerate(tests) if other != fold])
        yield train[JavaRandom(1).shuffle(len(train))]
