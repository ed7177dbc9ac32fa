"""List the learners, or show one's options."""

import inspect
from collections.abc import Set

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, show
from arfflin.common.errors import note
from arfflin.common.flags import flags_help
from arfflin.common.options import options_of
from arfflin.common.text import aligned
from arfflin.plugin.component import Component
from arfflin.plugin.learner import Learner

USAGE = "arfflin learners [NAME] [--plugin PATH]"


def command(given: list[str]) -> None:
    words = Words(given, PluginOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
        return
    with plugins_in_use(words):
        names = words.arguments(USAGE, 0, 1)
        text = component_help(Learner.registry.find(names[0])) if names else _listing()
    show(text + "\n")


def _listing() -> str:
    learners, problems = Learner.registry.everything()
    for problem in problems:
        note(problem)
    rows = [
        [
            kind.__name__,
            _joined(kind.targets),
            _abilities(kind),
            kind.registry.origin(kind),
            kind.summary_line(),
        ]
        for kind in learners
    ]
    return aligned(
        [["Learner", "Class", "Handles itself", "Origin", "What it is"], *rows], range(5)
    )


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
