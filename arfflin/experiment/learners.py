"""The learners of an experiment, with grids spelt out."""

import itertools
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arfflin.common.errors import UsageError
from arfflin.core.component import flags_of, with_option_at
from arfflin.core.learner import Learner
from arfflin.experiment.code import identity_of


@dataclass(frozen=True)
class LearnerSpec:
    """A learner, with the name that the results show for it."""

    name: str
    learner: Learner

    @cached_property
    def identity(self) -> str:
        """A text that changes with the learner's code and options."""
        return identity_of(self.learner)

    @cached_property
    def keys(self) -> dict[str, str]:
        """The columns by which Weka's result files name a learner."""
        return {
            "Key_Scheme": self.learner.weka_name or type(self.learner).__name__,
            "Key_Scheme_options": shlex.join(flags_of(self.learner, defaults=True)),
            "Key_Scheme_version_ID": str(int(self.identity[:12], 16)),
        }


def specs_of(item: Any, as_weka: bool) -> Iterator[LearnerSpec]:
    """Yield the learners of one item of the key `learners`, one for each point of its grid."""
    for found in _specs(item):
        yield (
            LearnerSpec(found.name, found.learner.with_options(as_weka=True)) if as_weka else found
        )


def _specs(item: Any) -> Iterator[LearnerSpec]:
    if not isinstance(item, Mapping):
        learner = Learner.from_spec(item)
        yield LearnerSpec(str(learner), learner)
        return
    values = dict(item)
    label, grid = values.pop("label", None), values.pop("grid", {})
    if not isinstance(values.get("name"), str):
        raise UsageError('a learner\'s table needs its name, as in { name = "LinearRegression" }')
    axes = dict(_axes(grid))
    for point in itertools.product(*axes.values()):
        chosen = dict(zip(axes, point, strict=True))
        learner = Learner.from_spec(values | {k: v for k, v in chosen.items() if "." not in k})
        for path in filter(lambda key: "." in key, chosen):
            learner = with_option_at(learner, path, chosen[path])
        suffix = "".join(f" {key}={value}" for key, value in chosen.items())
        yield LearnerSpec(f"{label}{suffix}" if label else str(learner), learner)


def _axes(grid: Any, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yield each option of a grid with its values. Nested tables give names like `base.ridge`."""
    if not isinstance(grid, Mapping):
        raise UsageError("grid is a table of lists, as in grid = { ridge = [0.1, 1] }")
    for key, values in grid.items():
        if isinstance(values, Mapping):
            yield from _axes(values, f"{prefix}{key}.")
        elif isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise UsageError(f"grid.{prefix}{key} must be a list of values, as in [0.1, 1]")
        else:
            yield prefix + key, list(values)
