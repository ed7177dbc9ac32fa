"""Writes docs/api.md and docs/options.md from the code. Run it as `python scripts/reference.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arfflin
from arfflin.cli.listing import KINDS, component_help

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "`python scripts/reference.py` writes this page from the code."
GROUPS = {
    "Loading and saving data": ["load", "save", "stream", "info", "Dataset", "Attribute", "Kind"],
    "Fitting and evaluating": [
        *("learner", "filter", "evaluate", "Result", "Learner", "Model", "load_model"),
        *("diagnose", "write_html", "write_plots", "select_attributes", "Selection"),
    ],
    "Experiments": ["run_experiment", "analyse"],
    "Errors": ["ArfflinError", "DataError", "UsageError", "PluginError"],
}
"""What most users need. Every other public name is listed for the authors of plugins."""


def options_page() -> Iterator[str]:
    """Yield the paragraphs of the page that lists each built-in's options."""
    yield "# All options"
    yield (
        "These are the options of every built-in, as `arfflin learners NAME`, `arfflin filters\n"
        "NAME` and the like print them. In Python, the long flag is the keyword: `--ridge 0.1` is\n"
        f"`ridge=0.1`. {NOTICE}"
    )
    yield " · ".join(f"[{plural.title()}](#{plural})" for plural in KINDS)
    for plural, kind in KINDS.items():
        yield f"## {plural.title()}"
        for component in kind.registry.everything()[0]:
            if component.__module__.startswith("arfflin."):
                yield f"### {component.__name__}"
                yield _verbatim(component_help(component))


def api_page() -> Iterator[str]:
    """Yield the paragraphs of the page that describes each public name."""
    yield "# Python API"
    yield (
        "Every name here is imported from `arfflin`. [Running a learner](running.md) and\n"
        f"[Writing a learner](plugins.md) show them in use. {NOTICE}"
    )
    listed = {name for names in GROUPS.values() for name in names}
    rest = sorted(set(arfflin.__all__) - listed, key=lambda name: (name.lower(), name))
    values = [name for name in rest if not _is_ours(getattr(arfflin, name))]
    groups = GROUPS | {"For plugins": [name for name in rest if name not in values]}
    for title, names in groups.items():
        yield f"## {title}"
        for name in names:
            yield f"### {name}"
            yield _verbatim("\n\n".join(_entries(name, getattr(arfflin, name))))
    yield "## Constants and type aliases"
    yield ", ".join(f"`{name}`" for name in values)


def _is_ours(thing: Any) -> bool:
    is_defined = inspect.isclass(thing) or inspect.isfunction(thing)
    return is_defined and thing.__module__.startswith("arfflin.")


def _entries(name: str, thing: Any) -> Iterator[str]:
    """Yield the description of a function, or of a class and each of its documented members."""
    if not inspect.isclass(thing):
        yield _entry(name + _parameters(thing), thing.__doc__)
        return
    yield _entry(f"class {name}", thing.__doc__)
    for member_name, member in vars(thing).items():
        function = getattr(member, "__func__", member)
        if member_name.startswith("_"):
            continue
        if inspect.isfunction(function) and function.__doc__:
            yield _entry(f"{name}.{member_name}{_parameters(function)}", function.__doc__)
        elif type(member).__name__.endswith("property") and member.__doc__:
            yield _entry(f"{name}.{member_name}", member.__doc__)


def _parameters(function: Any) -> str:
    """Return the parameters without their types, whose spelling varies with numpy's version."""
    signature = inspect.signature(function)
    kept = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name not in ("self", "cls") or "." not in function.__qualname__
    ]
    text = str(signature.replace(parameters=kept, return_annotation=signature.empty))
    return re.sub(r"=<.*?>+", "=...", text).replace("(/, ", "(")


def _entry(heading: str, docstring: str | None) -> str:
    lines = inspect.cleandoc(docstring or "").splitlines()
    return "\n".join([heading, *(f"    {line}".rstrip() for line in lines)])


def _verbatim(text: str) -> str:
    return f"```text reference\n{text}\n```"


def pages() -> dict[Path, str]:
    """Return the text of each generated page, by its path."""
    made = {"api.md": api_page(), "options.md": options_page()}
    return {DOCS / name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
