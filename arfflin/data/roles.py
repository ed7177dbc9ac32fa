"""What a column is for."""

from collections.abc import Mapping
from enum import StrEnum


class Role(StrEnum):
    """The use of a column. A dataset keeps these by name, so a filter cannot lose one."""

    PREDICTOR = "predictor"
    CLASS = "class"
    IDENTIFIER = "identifier"
    """The column only names its rows."""
    OMITTED = "omitted"
    """The learner's formula does not use the column."""
    GROUP = "group"
    """The rows' groups came from the column; see `Dependence`."""
    TIME = "time"
    """The rows' times came from the column."""

    @property
    def divides_rows(self) -> bool:
        """Whether it is the role of a group or a time, which only a formula makes a predictor."""
        return self in (Role.GROUP, Role.TIME)


Roles = Mapping[str, Role]
"""The roles that have been decided, by the columns' names."""
