"""Lists of learners, filters, measures and resamplings, and the help for one of them."""

import inspect
from collections.abc import Set

import click

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, show
from arfflin.common.errors import note
from arfflin.common.flags import flags_help
from arfflin.common.options import options_of
from arfflin.common.text import format_table
from arfflin.core.component import Component
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure
from arfflin.core.resampling import Resampling
from arfflin.selection.base import Evaluator, Search

KINDS: dict[str, type[Component]] = {
    "learners": Learner,
    "filters": Filter,
    "evaluators": Evaluator,
    "searchers": Search,
    "measures": Measure,
    "resamplings": Resampling,
}


def command(given: list[str]) -> None:
    """Run a listing command, such as `arfflin learners`, with the `given` arguments."""
    name = str(click.get_current_context().info_name)
    kind, words = KINDS[name], Words(given, PluginOptions)
    usage = f"arfflin {name} [NAME] [--plugin PATH]"
    words.exit_if_help(usage, f"List the {name}, or show one's options.")
    with plugins_in_use(words):
        names = words.arguments(usage, 0, 1)
        text = component_help(kind.registry.find(names[0])) if names else listing(kind)
    show(text + "\n")


def listing(kind: type[Component]) -> str:
    """Return a text table with a row for each registered component of this `kind`."""
    components, problems = kind.registry.everything()
    for problem in problems:
        note(problem)
    rows = [
        {kind.__name__: c.__name__, **_facts_and_origin(c), "What it is": summary_line(c)}
        for c in components
    ]
    return format_table([list(rows[0]), *(list(row.values()) for row in rows)], left=range(5))


def summary_line(component: type[Component]) -> str:
    """Return the first line of the docstring of a learner or the like."""
    return (component.__doc__ or "").strip().partition("\n")[0]


def _facts_and_origin(component: type[Component]) -> dict[str, str]:
    return {**facts(component), "Origin": component.registry.origin(component)}


def facts(component: type[Component]) -> dict[str, str]:
    """Return what a learner or a measure can be used on, by heading."""
    if issubclass(component, Measure):
        better = "higher" if component.higher_is_better else "lower"
        return {"Class": _joined(component.targets), "Better": better}
    if not issubclass(component, Learner):
        return {}
    abilities = component.handles & {"nominal", "missing", "weights"}
    return {"Class": _joined(component.targets), "Handles itself": _joined(abilities)}


def _joined(words: Set[str]) -> str:
    return ", ".join(sorted(words)) or "-"


def component_help(component: type[Component]) -> str:
    """Return the description, capabilities and options of `component` as text."""
    lines = [f"{component.__name__}: {inspect.cleandoc(component.__doc__ or '')}", ""]
    lines += [f"{name}: {fact}" for name, fact in _facts_and_origin(component).items()]
    if specs := options_of(component):
        lines += [
            "",
            f"Options of {component.__name__}:",
            flags_help(specs, hidden=component.registry.reserved_flags),
        ]
    return "\n".join(lines)
