"""The Visualize tab: the scatter matrix, and a large plot in which a click shows the row."""

from typing import Any

import numpy as np

from arfflin.data.attribute import find_column
from arfflin.explorer import views
from arfflin.explorer.sitting import Sitting, View
from arfflin.explorer.tabs.tab import Tab

MAX_IN_MATRIX = 8
REACH = 0.03
"""A click finds a point within this share of the plot's width."""


class Visualize(Tab):
    """What the user has chosen to see.

    Attributes:
        axes: The names of the attributes for "x", "y" and "colour", if chosen.
        in_matrix: The names of those that were chosen for the matrix.
        row: The index of the row that is shown, if any.
    """

    title = "Visualize"

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.axes: dict[str, str] = {}
        self.in_matrix: list[str] = []
        self._jitter: float | None = None
        self.row: int | None = None
        self._matrix = View(sitting, "Drawing the matrix", views.matrix)
        self._plot = View(sitting, "Drawing the plot", views.plot)
        self._cells = View(sitting, "Looking up the row", views.rows)

    @property
    def matrix(self) -> View:
        """The scatter matrix of the chosen attributes, or else of the most telling."""
        data = self.sitting.data
        names = data.overview.names
        return self._matrix.of(
            data.table, tuple(names.index(n) for n in self.in_matrix if n in names)
        )

    @property
    def indices(self) -> dict[str, int]:
        """The index of the attribute on each axis, and of the one that gives the colours."""
        overview = self.sitting.data.overview
        drawn = self.matrix.value
        first = [int(i) for i in drawn.indices] if drawn and not self._matrix.is_pending else [0, 1]
        others = [i for i in first if i != overview.class_index and i < len(overview.names)]
        usual = [*others, overview.class_index, overview.class_index]
        found = {"x": usual[0], "y": usual[1], "colour": overview.class_index}
        return found | {
            k: overview.names.index(n) for k, n in self.axes.items() if n in overview.names
        }

    @property
    def plot(self) -> View:
        """The large plot."""
        if self.matrix.is_pending:  # It gives the first axes.
            return self._plot
        return self._plot.of(self.sitting.data.table, *self.indices.values(), self.jitter)

    @property
    def jitter(self) -> float:
        """The slider's amount. Until that is moved, it is enough to part the rows of a label."""
        kinds, indices = self.sitting.data.overview.kinds, self.indices
        has_labels = "nominal" in (kinds[indices["x"]], kinds[indices["y"]])
        return 0.5 * has_labels if self._jitter is None else self._jitter

    @property
    def cells(self) -> View | None:
        """The cells of the row that is shown, if there is one."""
        data = self.sitting.data
        is_shown = self.row is not None and self.row < data.overview.rows
        return self._cells.of(data.table, self.row, 0, 1) if is_shown else None

    @property
    def marked(self) -> list[float] | None:
        """The place of that row in the plot, if it is drawn."""
        drawn = self._plot.value
        found = drawn.places[drawn.indices == self.row] if drawn else []
        return found[0].tolist() if len(found) and np.isfinite(found).all() else None

    def _name(self, value: str) -> str:
        names = self.sitting.data.overview.names
        return names[int(value[1:]) if value.startswith("#") else find_column(names, value)]

    def on_axis(self, axis: str, value: str) -> None:
        """Put an attribute, by its index after # or by its name, on an axis."""
        if axis in self.indices:
            self.axes[axis] = self._name(value)

    def on_panel(self, pair: str, _: Any) -> None:
        """Enlarge a panel of the matrix."""
        self.axes |= dict(zip("xy", map(self._name, pair.split()), strict=True))

    def on_toggle(self, name: str, value: Any) -> None:
        """Add an attribute to the matrix, or take it out."""
        names, drawn = self.sitting.data.overview.names, self._matrix.value
        shown = [names[index] for index in drawn.indices if index < len(names)] if drawn else []
        chosen = self._name(name or value)
        shown = [n for n in shown if n != chosen] if name else [*dict.fromkeys([*shown, chosen])]
        self.axes = {axis: names[self.indices[axis]] for axis in "xy"} | self.axes
        self.in_matrix = shown[-MAX_IN_MATRIX:]

    def on_jitter(self, _: str, amount: str) -> None:
        """Move the points apart by an amount from 0 to 1."""
        self._jitter = min(max(float(amount), 0.0), 1.0)

    def on_point(self, _: str, place: list[float]) -> None:
        """Show the row nearest to a click, whose `place` is in shares of the plot's sides."""
        if drawn := self._plot.value:
            distances = np.nan_to_num(np.hypot(*((drawn.places - place) * [1, 0.6]).T), nan=1)
            is_near = distances.min(initial=1) < REACH
            self.row = int(drawn.indices[distances.argmin()]) if is_near else None

    def on_row(self, _: str, number: str) -> None:
        """Show the row of this number."""
        self.row = int(number) - 1 if number.isdigit() and int(number) else None
