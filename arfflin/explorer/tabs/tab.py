"""What every tab has."""

from pathlib import Path
from typing import Any

from arfflin.common.departures import AS_WEKA
from arfflin.explorer.forms import Form
from arfflin.explorer.results import Results
from arfflin.explorer.sitting import Sitting


class Tab:
    """A control on the page calls the method `on_ACTION(name, value)`, which may be a coroutine.

    Attributes:
        forms: The tab's forms, by name.
        results: Its list of results.
    """

    title = ""

    def __init__(self, sitting: Sitting) -> None:
        self.sitting, self.results = sitting, Results()
        self.forms: dict[str, Form] = {}

    def on_edit(self, path: str, value: Any) -> None:
        """Set a field of one of the forms."""
        name, *rest = path.split("/")
        self.forms[name].edit(rest, value)

    def weka_switch(self) -> list[str]:
        """Return the flag --as-weka, if its switch is on."""
        return [AS_WEKA] * self.sitting.as_weka

    def filter_lines(self, stages: Any) -> list[str]:
        """Return the commands that made the files of some `stages`."""
        return [self.sitting.line(stage.words) for stage in stages if stage.words]

    def text_file(self, name: str, text: str) -> str:
        """Write `text` to a new file that the page may offer, and return its name."""
        (path := Path(self.sitting.new_path(name))).write_text(text, "utf-8")
        return path.name
