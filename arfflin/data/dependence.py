"""How rows belong together: in groups, or in an order of time. Folds and errors respect that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask, integer_codes
from arfflin.common.errors import DataError, pluralize, quote
from arfflin.data.roles import Role


@dataclass(frozen=True, eq=False)
class Dependence:
    """Each row's group or time. It lies beside the rows, whatever becomes of its column.

    Attributes:
        role: `Role.GROUP` or `Role.TIME`.
        name: The name of the column that it came from.
        source: The file of that column, for messages.
        values: Numbers, or indices into `labels`, of shape (rows,). NaN is missing.
        labels: The texts that the values index, if the column had texts.
    """

    role: Role
    name: str
    source: str
    values: Floats
    labels: Sequence[str] = ()

    def __getstate__(self) -> dict[str, object]:
        """Pickle no cached values, which another thread may be adding meanwhile."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def is_time(self) -> bool:
        """Whether the rows are a series in time, and not groups."""
        return self.role is Role.TIME

    def take(self, rows: Integers | Mask | slice) -> "Dependence":
        """Return the groups or times of the rows that indices, a mask or a slice select."""
        return replace(self, values=self.values[rows])

    @cached_property
    def codes(self) -> Integers:
        """Each row's group, or the rank of its time, counted from 0 and of shape (rows,).

        Groups are numbered as they first appear. Rows that lack a group are one group.
        """
        if self.is_time:
            return self.ranks
        return np.unique(self.ranks, return_index=True)[1].argsort().argsort()[self.ranks]

    @cached_property
    def ranks(self) -> Integers:
        """Like `codes`, but groups are numbered by their values, whatever the order of the rows."""
        if self.is_time and (missing := np.count_nonzero(np.isnan(self.values))):
            remedy = f"fill it in, or leave such rows out with --where {quote(f'{self.name}!=?')}"
            cause = f"the time is missing in {pluralize(int(missing), 'row')}; {remedy}"
            raise DataError(cause, self.source, attribute=self.name)
        values = self.values
        if self.labels:
            order = self._time_order() if self.is_time else _text_order(self.labels)
            values = np.r_[order, np.nan][integer_codes(values)]
        return np.unique(values, return_inverse=True)[1]

    def _time_order(self) -> Any:
        """Return a number for each label that sorts it in time, as for 7 or 2021-Q3."""
        texts = self.labels
        try:
            return np.array(texts, dtype=float)
        except ValueError:
            shapes = {re.sub(r"\d+", "0", text) for text in texts}
        if len(shapes) > 1 or not all(re.match(r"\D*\d{4}", text) for text in texts):
            cause = "--time needs numbers or dates, or labels such as 2024-Q3, not "
            cause += f"{quote(texts[0])}; for dates, give --date and --date-format"
            raise DataError(cause, self.source, attribute=self.name)
        fields = np.array([re.findall(r"\d+", text) for text in texts], dtype=float)
        return np.unique(fields, axis=0, return_inverse=True)[1].ravel()


def _text_order(texts: Sequence[str]) -> Integers:
    """Return the rank of each text, of shape (texts,). Equal texts share theirs."""
    return np.unique(np.array(texts, dtype=object), return_inverse=True)[1]


def concatenate_dependences(parts: Sequence[Dependence | None]) -> Dependence | None:
    """Return the groups or times of consecutive blocks, each of which may have its own labels."""
    if not (known := [part for part in parts if part is not None]):
        return None
    if all(part.labels is known[0].labels for part in known):
        return replace(known[0], values=np.concatenate([part.values for part in known]))
    indices: dict[str, int] = {}
    columns = []
    for part in known:
        table = [indices.setdefault(label, len(indices)) for label in part.labels]
        columns.append(np.r_[table, np.nan][integer_codes(part.values)] if table else part.values)
    return replace(known[0], values=np.concatenate(columns), labels=tuple(indices))


def cut_between_codes(codes: Integers, wanted: Any) -> Integers:
    """Return positions among the rows sorted by `codes`, near those `wanted` but between codes."""
    starts, steps = np.cumsum(np.bincount(codes))[:-1], np.arange(len(wanted))
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, wanted)
    # Each cut lies past the one before, and leaves room for those after it.
    spare = np.minimum(np.maximum.accumulate(nearest - steps), len(starts) - len(wanted))
    return starts[spare + steps]
