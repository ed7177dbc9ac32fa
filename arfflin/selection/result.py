"""The outcome of a selection, and Weka's report of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.text import format_number
from arfflin.data.attribute import Attribute
from arfflin.data.transform import Chain, Keep, Transform
from arfflin.numerics.sorting import quicksort_order


@dataclass(frozen=True, repr=False)
class Selection:
    """The attributes that were chosen. `str` gives Weka's report.

    Attributes:
        attributes, class_index: The columns of the data, and which is the class.
        indices: The chosen columns, from 0, in the order that they are to have.
        merit: The merit of the best subset, if subsets were compared.
        ranking: The merit of each ranked column by its index, in their order, or None.
        method: The report's lines on the search and the evaluator.
        folds, seed: The selection on each fold's training rows, if any, and the folds' seed.
        carried: The columns that came as no predictors, such as identifiers.
        making: The step that makes the `attributes`, if they are not the data's own.
        suffix: What Weka then adds to the name of the relation.
    """

    attributes: tuple[Attribute, ...]
    class_index: int | None
    indices: tuple[int, ...]
    merit: float | None
    ranking: dict[int, float] | None
    method: str
    folds: tuple["Selection", ...] = ()
    seed: int = 1
    carried: tuple[int, ...] = ()
    making: Transform | None = None
    suffix: str = ""

    @property
    def names(self) -> list[str]:
        """The names of the chosen columns."""
        return [self.attributes[index].name for index in self.indices]

    @property
    def transform(self) -> Transform:
        """The step that gives the chosen columns, any carried ones, and the class."""
        target = () if self.class_index is None else (self.class_index,)
        keep = Keep(indices=(*self.indices, *self.carried, *target))
        return keep if self.making is None else Chain(steps=(self.making, keep))

    @property
    def _target(self) -> Attribute | None:
        return None if self.class_index is None else self.attributes[self.class_index]

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for JSON, in which columns are numbered from 1."""
        document: dict[str, Any] = {
            "class": self._target and self._target.name,
            "selected": [self._entry(index) for index in self.indices],
        }
        if self.merit is not None:
            document["merit"] = self.merit
        if self.ranking is not None:
            document["ranking"] = [self._entry(i, merit=m) for i, m in self.ranking.items()]
        if self.folds:
            rows = [self._entry(index, **values) for index, values in self._by_fold().items()]
            document["cross_validation"] = {
                "folds": len(self.folds),
                "seed": self.seed,
                "attributes": rows,
            }
        return document

    def _entry(self, index: int, **values: float) -> dict[str, Any]:
        return {"number": index + 1, "name": self.attributes[index].name, **values}

    def _by_fold(self) -> dict[int, dict[str, float]]:
        """Return by column how often it was chosen, or else its mean merit and rank, best first."""
        shape = (len(self.folds), len(self.attributes))
        counts, merits, ranks = np.zeros(shape[1], dtype=int), np.zeros(shape), np.zeros(shape)
        for number, fold in enumerate(self.folds):
            counts[list(fold.indices)] += 1
            if fold.ranking:
                merits[number, list(fold.ranking)] = list(fold.ranking.values())
                ranks[number, list(fold.ranking)] = np.arange(len(fold.ranking)) + 1
        if self.ranking is None:
            return {i: {"folds": n} for i, n in enumerate(counts.tolist()) if i != self.class_index}
        columns = {
            "merit": merits.mean(axis=0).tolist(),
            "merit_sd": merits.std(axis=0).tolist(),
            "rank": ranks.mean(axis=0).tolist(),
            "rank_sd": ranks.std(axis=0).tolist(),
        }
        order = [index for index in quicksort_order(columns["rank"]) if columns["rank"][index]]
        return {index: {name: column[index] for name, column in columns.items()} for index in order}

    def __repr__(self) -> str:
        count = len(self.attributes) - (self.class_index is not None)
        return f"<Selection of {len(self.indices)} of {count} attributes>"

    def __str__(self) -> str:
        text = f"\n\n=== Attribute Selection on all input data ===\n\n{self.method}\n"
        numbers = ",".join(str(index + 1) for index in self.indices)
        chosen = "Selected attributes: " + (f"{numbers} : {len(self.indices)}\n" if numbers else "")
        if self.ranking is None:
            text += chosen + "".join(f"{'':21}{name}\n" for name in self.names)
        else:
            merits = [self.ranking[index] for index in self.indices]
            whole, decimals = _digits(merits)
            lines = (
                f"{format_number(merit, decimals, whole + decimals + 1)} {self._label(index)}\n"
                for index, merit in zip(self.indices, merits, strict=True)
            )
            text += f"Ranked attributes:\n{''.join(lines)}\n{chosen}"
        return text + (self._folds_text() if self.folds else "")

    @property
    def _width(self) -> int:
        return int(math.log(len(self.attributes)) + 1)

    def _label(self, index: int) -> str:
        return f"{index + 1:{self._width}} {self.attributes[index].name}"

    def _folds_text(self) -> str:
        count, is_nominal = len(self.folds), self._target and self._target.is_nominal
        title = f"{count} fold cross-validation {'(stratified), ' if is_nominal else ''}"
        lines = [f"\n\n=== Attribute selection {title}seed: {self.seed} ===\n"]
        if self.ranking is None:
            lines.append("number of folds (%)  attribute")
        else:
            lines.append("average merit      average rank  attribute")
        for index, row in self._by_fold().items():
            if self.ranking is None:
                cells = f"{row['folds']:12}({format_number(row['folds'] / count * 100, 0, 3)} %)"
            else:
                cells = (
                    f"{format_number(row['merit'], 3, 6)} +-{format_number(row['merit_sd'], 3, 6)}"
                    f"   {format_number(row['rank'], 1, self._width + 2)}"
                    f" +-{format_number(row['rank_sd'], 2, 5)}"
                )
            lines.append(f"{cells}  {self._label(index)}")
        return "\n".join(lines) + "\n"


def _digits(merits: Iterable[float]) -> tuple[int, int]:
    """Return Weka's room before and after the point, where each fraction shows three digits."""
    whole = decimals = 0
    for merit in merits:
        if fraction := abs(merit) % 1:
            decimals = max(decimals, int(abs(math.log(fraction) / math.log(10)) + 3))
        if abs(merit) < 1:
            whole = max(whole, 2)
        elif merit > 0:
            whole = max(whole, int(math.log(merit) / math.log(10)) + 1)
    return whole, decimals
