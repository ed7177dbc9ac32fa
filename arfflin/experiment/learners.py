"""The learners of an experiment, with grids spelt out."""

import itertools
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arfflin.common.errors import UsageError
from arfflin.core.component import flags_of, with_option_at
from arfflin.core.documents import to_document
from arfflin.core.learner import Learner
from arfflin.experiment.code import code_digest


@dataclass(frozen=True)
class LearnerSpec:
    name: str
    learner: Learner

    @cached_property
    def code(self) -> str:
        return code_digest(self.learner)

    @cached_property
    def identity(self) -> str:
        return f"{self.code}:{to_document(self.learner)}"

    @cached_property
    def keys(self) -> dict[str, str]:
        """How Weka's result files name a learner."""
        return {
            "Key_Scheme": self.learner.weka_name or type(self.learner).__name__,
            "Key_Scheme_options": shlex.join(flags_of(self.learner, defaults=True)),
            "Key_Scheme_version_ID": str(int(self.code[:12], 16)),
        }


def specs_of(item: Any, as_weka: bool) -> Iterator[LearnerSpec]:
    """What one item of the key `learners` stands for."""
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
    """`base.ridge` is an option of the learner in the option `base`."""
    if not isinstance(grid, Mapping):
        raise UsageError("grid is a table of lists, as in grid = { ridge = [0.1, 1] }")
    for key, values in grid.items():
        if isinstance(values, Mapping):
            yield from _axes(values, f"{prefix}{key}.")
        elif isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise UsageError(f"grid.{prefix}{key} must be a list of values, as in [0.1, 1]")
        else:
            yield prefix + key, list(values)
