"""The kinds of standard error, and which of them some rows call for."""

from typing import Literal

from arfflin.common.errors import UsageError, pluralize, quote
from arfflin.common.records import Record
from arfflin.data.roles import Role

ErrorKind = Literal["classical", "hc3", "cluster", "newey-west"]
QUASI = "quasi"
"""Classical errors of counts, scaled by their dispersion. No option asks for these."""
FEW_GROUPS = 30


class StandardErrors(Record):
    """How the covariance of a model's coefficients was estimated.

    Attributes:
        kind: One of `ErrorKind`, or `QUASI`.
        role: "group" or "time" if the training rows had one, and else "".
        column: The name of the column of those groups or times.
        units: The number of groups or of distinct times, under errors that allow for them.
        lags: How many times apart Newey-West errors let rows be related.
    """

    kind: str = "classical"
    role: str = ""
    column: str = ""
    units: int = 0
    lags: int = 0

    def chosen(self, asked: str | None, default: str = "classical") -> "StandardErrors":
        """Return the kind that was `asked` for, or else that of the rows' role, or `default`."""
        if asked == "cluster" and not self.role:
            raise UsageError("--errors cluster needs the groups; name their column with --group")
        if asked == "newey-west" and self.role == Role.GROUP:
            raise UsageError("--errors newey-west is for a series; give --time in place of --group")
        by_role = {Role.GROUP.value: "cluster", Role.TIME.value: "newey-west"}
        return self.changed(kind=asked or by_role.get(self.role, default))

    @property
    def allows_dependence(self) -> bool:
        """Whether the errors hold for rows that are related within groups or over time."""
        return self.kind in ("cluster", "newey-west")

    @property
    def caveats(self) -> tuple[str, ...]:
        """The reasons why these errors may not suit the rows."""
        if self.role and not self.allows_dependence:
            column = quote(self.column)
            return (f"the rows have the {self.role} {column}, yet count as independent",)
        if self.allows_dependence and 1 < self.units < FEW_GROUPS:
            return (f"with only {self._counted_units} the errors tend to be too small",)
        return ()

    @property
    def _counted_units(self) -> str:
        return pluralize(self.units, "group" if self.kind == "cluster" else "time")

    def __str__(self) -> str:
        if self.kind == "cluster":
            return f"clustered by {quote(self.column)} ({self._counted_units})"
        if self.kind == "newey-west":
            order = quote(self.column) if self.role else "the rows"
            return f"Newey-West, in the order of {order} ({pluralize(self.lags, 'lag')})"
        names = {"hc3": "robust to unequal variance (HC3)", QUASI: "scaled by the dispersion"}
        return names.get(self.kind, self.kind)
