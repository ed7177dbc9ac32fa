"""List the learners, or show one's options."""

import inspect
from collections.abc import Set

from arfflin.cli.console import Words, show
from arfflin.common.errors import note
from arfflin.common.flags import flags_help
from arfflin.common.options import options_of
from arfflin.common.text import aligned
from arfflin.plugin.component import Component
from arfflin.plugin.learner import Learner

USAGE = "arfflin learners [NAME]"


def command(given: list[str]) -> None:
    words = Words(given)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
    elif names := words.arguments(USAGE, 0, 1):
        show(component_help(Learner.registry.find(names[0])) + "\n")
    else:
        _list_learners()


def _list_learners() -> None:
    rows = [["Learner", "Class", "Handles itself", "Origin", "What it is"]]
    for entry in Learner.registry.entries():
        if learner := entry.component:
            abilities = [_joined(learner.targets), _abilities(learner)]
            rows.append([entry.name, *abilities, entry.origin, learner.summary_line()])
        else:
            note(entry.problem)
    show(aligned(rows, left=range(5)) + "\n")


def _joined(words: Set[str]) -> str:
    return ", ".join(sorted(words)) or "-"


def _abilities(learner: type[Learner]) -> str:
    return _joined(learner.handles & {"nominal", "missing", "weights"})


def component_help(component: type[Component]) -> str:
    lines = [f"{component.__name__}: {inspect.cleandoc(component.__doc__ or '')}", ""]
    if issubclass(component, Learner):
        lines += [
            f"Class: {_joined(component.targets)}",
            f"Handles itself: {_abilities(component)}",
        ]
    lines.append(f"Origin: {component.registry.origin(component)}")
    if specs := options_of(component):
        lines += ["", f"Options of {component.__name__}:", flags_help(specs)]
    return "\n".join(lines)
