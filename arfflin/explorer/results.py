"""A tab's list of results."""

import time
from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False)
class Entry:
    """One result.

    Attributes:
        title, detail: What was run, and on what.
        commands: The lines that make it.
        panes: By title, the kind and the content of each way to look at it. A "page" is the name
            of a file, None while that is being drawn; other kinds are named after their template.
        headlines, figure: The main measures with their titles, and the one in the list.
        files: By the title of its button, the name of each file to save.
    """

    title: str
    detail: str
    commands: list[str]
    notes: list[str]
    panes: dict[str, tuple[str, Any]]
    headlines: list[tuple[str, str]] = field(default_factory=list)
    figure: str = ""
    files: dict[str, str] = field(default_factory=dict)
    number: int = 0
    time: str = field(default_factory=lambda: time.strftime("%H:%M:%S"))
    is_ticked: bool = False


class Results:
    """The entries of a tab, the one that is shown, and which of its panes."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.shown: Entry | None = None
        self._pane, self._count = "", 0

    @property
    def pane(self) -> str:
        """The title of the pane: the one that was last chosen, if this entry has it."""
        titles = list(self.shown.panes) if self.shown else [""]
        return self._pane if self._pane in titles else titles[0]

    def add(self, entry: Entry) -> None:
        """Number `entry`, and show its first pane."""
        self._count += 1
        entry.number = self._count
        self.entries[entry.number], self.shown, self._pane = entry, entry, ""

    def on_show(self, number: str, _: Any) -> None:
        """Show another entry."""
        self.shown = self.entries.get(int(number), self.shown)

    def on_pane(self, title: str, _: Any) -> None:
        """Show another pane."""
        self._pane = title

    def on_tick(self, number: str, is_ticked: bool) -> None:
        """Mark an entry, to be compared."""
        self.entries[int(number)].is_ticked = is_ticked

    def on_delete(self, number: str, _: Any) -> None:
        """Take an entry off the list."""
        if self.entries.pop(int(number), None) is self.shown:
            self.shown = next(reversed(self.entries.values()), None)
