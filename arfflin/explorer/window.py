"""The whole window: its tabs, what its controls do, and the HTML of each of its regions."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import jinja2

from arfflin.cli.listing import summary_line
from arfflin.common.errors import ArfflinError
from arfflin.common.text import escape_controls, format_statistic, shorten
from arfflin.core.component import Component
from arfflin.core.measure import Measure
from arfflin.explorer.sitting import Sitting
from arfflin.explorer.tabs.classify import Classify
from arfflin.explorer.tabs.experiment import Experiment
from arfflin.explorer.tabs.preprocess import EXAMPLES, SAVED_FORMATS, Preprocess
from arfflin.explorer.tabs.select import Select
from arfflin.explorer.tabs.tab import Tab
from arfflin.explorer.tabs.visualize import Visualize
from arfflin.registry.lookup import is_built_in
from arfflin.registry.sources import sources, use_plugins

UPLOADS = (
    "preprocess.open",
    "classify.test_file",
    "classify.load_model",
    "classify.test_model",
    "classify.predict",
    "experiment.add_file",
)
"""The actions that take a path. They get only that of an upload, and no text from the page."""

TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [
            jinja2.PackageLoader(name, "pages")
            for name in ("arfflin.explorer", "arfflin.report.html")
        ]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def choices(base: type[Component]) -> dict[str, list[type[Component]]]:
    """Return the registered classes of one kind, under the headings of Weka's packages."""
    groups: dict[str, list[type[Component]]] = {}
    for kind in base.registry.everything()[0]:
        package = kind.weka_name.split(".")[2:-1] if is_built_in(kind.__module__) else ["plugins"]
        groups.setdefault(" / ".join(package) or "others", []).append(kind)
    return dict(
        sorted(groups.items(), key=lambda item: (item[0] in ("others", "plugins"), item[0]))
    )


TEMPLATES.globals |= {"choices": choices, "about": summary_line, "EXAMPLES": EXAMPLES}
TEMPLATES.globals |= {"SAVED_FORMATS": SAVED_FORMATS, "measures": Measure.registry.names}
TEMPLATES.filters |= {"statistic": format_statistic, "shorten": shorten, "commas": "{:,}".format}


class Window:
    """The `tabs` of a `sitting`, and the `problems` of its plugins."""

    def __init__(self, sitting: Sitting, plugins: Sequence[str]) -> None:
        self.sitting, self.problems = sitting, list[str]()
        try:
            use_plugins(*plugins)
        except ArfflinError as error:
            self.problems.append(str(error))
        preprocess = Preprocess(sitting)
        self.tabs: dict[str, Tab] = {
            "preprocess": preprocess,
            "classify": Classify(sitting),
            "select": Select(sitting, preprocess),
            "visualize": Visualize(sitting),
            "experiment": Experiment(sitting),
        }
        for file in sources.files():
            file.load()
        self.problems = [*dict.fromkeys([*self.problems, *sources.problems()])]

    def act(self, action: str, name: str, value: Any = None) -> None:
        """Call `on_METHOD(name, value)` for an `action` such as "classify.results.show"."""
        *path, method = action.split(".")
        owner: Any = self.tabs[path[0]] if path else self
        owner = owner.results if path[1:] == ["results"] else owner
        if method == "edit":  # The user is mending what an error was about.
            self.sitting.errors.pop(f"{path[0]}.start", None)
        else:
            self.sitting.errors.clear()
        self.sitting.start(action, partial(getattr(owner, f"on_{method}"), name, value))

    def on_as_weka(self, _: str, is_on: bool) -> None:
        """Turn the one switch for --as-weka on or off."""
        self.sitting.as_weka = bool(is_on)

    def on_stop(self, name: str, _: Any) -> None:
        """Stop the work of one of the two workers."""
        (self.sitting.reader if name == "reader" else self.sitting.runner).stop()

    def on_refuse(self, place: str, message: str) -> None:
        """Show why the page has not sent a file."""
        self.sitting.errors[place] = str(message)

    def html(self, region: str) -> str:
        """Return the content of a tab or of another region."""
        template, sitting = TEMPLATES.get_template(f"{region}.html"), self.sitting
        data = sitting.stages[-1] if sitting.stages else None
        values = {"window": self, "sitting": sitting, "data": data}
        return escape_controls(template.render(values, tab=self.tabs.get(region)))
