"""Writes docs/api.md and docs/options.md from the code. Run it as `python scripts/reference.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arfflin
from arfflin.cli.listing import KINDS, facts
from arfflin.common.flags import flags_help

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "`python scripts/reference.py` writes this page from the code."
FOR_USERS = {
    "Data": ["load", "save", "stream", "info", "Dataset", "Attribute", "Kind"],
    "Fitting and predicting": [
        "learner",
        "filter",
        "use_plugins",
        "Learner",
        "Model",
        "load_model",
    ],
    "Evaluating": [
        "evaluate",
        "Result",
        "diagnose",
        "residuals",
        "write_html",
        "write_plots",
        "plots",
    ],
    "Comparing models": ["compare"],
    "Selecting attributes": ["select_attributes", "Selection"],
    "Experiments": ["run_experiment", "analyse"],
    "Errors": ["ArfflinError", "DataError", "UsageError", "PluginError"],
}
FOR_AUTHORS = {
    "Learners, filters and measures": ["core", "authoring", "scikit_models"],
    "Rows and columns": ["data", "formats", "formula"],
    "Linear models": ["linear"],
    "Resampling": ["evaluation"],
    "Evaluators and searches": ["selection"],
    "Options, messages and text": ["common"],
}
"""Every other public name is listed under the package that defines it."""


def options_page() -> Iterator[str]:
    """Yield the paragraphs of the page that lists each built-in's options."""
    yield "# All options"
    yield (
        "These are the options of every built-in; `arfflin learners NAME` and the like print\n"
        "those of one. In Python, the long flag is the keyword: `--ridge 0.1` is `ridge=0.1`.\n"
        f"{NOTICE}"
    )
    yield " · ".join(f"[{plural.title()}](#{plural})" for plural in KINDS)
    for plural, kind in KINDS.items():
        yield f"## {plural.title()}"
        built_ins = sorted(kind.registry.built_ins(), key=lambda c: c.__name__.lower())
        shared = _flag_entries(kind)
        if shared:
            yield f"All {plural} take these options, besides their own:"
            yield _verbatim("\n".join(shared))
        if kind is arfflin.Measure:
            yield _table(built_ins)
            built_ins = [measure for measure in built_ins if arfflin.options_of(measure)]
        for component in built_ins:
            yield f"### {component.__name__}"
            yield _verbatim(_description(component, shared))


def _flag_entries(component: Any) -> list[str]:
    hidden = component.registry.reserved_flags
    return [flags_help([spec], hidden) for spec in arfflin.options_of(component)]


def _description(component: Any, shared: list[str]) -> str:
    """Return what a built-in is and does, and its options other than the `shared` ones."""
    lines = [inspect.cleandoc(component.__doc__)]
    if known := facts(component):
        lines.append(" ".join(f"{name}: {fact}." for name, fact in known.items() if fact != "-"))
    own = [entry for entry in _flag_entries(component) if entry not in shared]
    return "\n".join(lines + own)


def _table(components: list[Any]) -> str:
    header = ["Name", *facts(components[0]), "What it is"]
    rows = [
        [f"`{c.__name__}`", *facts(c).values(), " ".join(c.__doc__.split())] for c in components
    ]
    cells = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in cells)


def api_page() -> Iterator[str]:
    """Yield the paragraphs of the page that describes each public name."""
    yield "# Python API"
    yield f"Every name here is imported from `arfflin`. {NOTICE}"
    yield "Most programs need only these names:"
    yield "\n".join(
        f"- [{title}](#{title.lower().replace(' ', '-')}): {_quoted(names)}"
        for title, names in FOR_USERS.items()
    )
    yield "The rest are [tools for plugin authors](#tools-for-plugin-authors)."
    yield "## For users"
    yield from _sections(FOR_USERS)
    yield "## Tools for plugin authors"
    yield "[Writing a learner](plugins.md) shows them in use."
    listed = {name for names in FOR_USERS.values() for name in names}
    rest = sorted(set(arfflin.__all__) - listed, key=lambda name: (name.lower(), name))
    values = [name for name in rest if not _is_ours(getattr(arfflin, name))]
    yield from _sections(_by_package([name for name in rest if name not in values]))
    yield "### Constants and type aliases"
    yield _quoted(values)


def _by_package(names: list[str]) -> dict[str, list[str]]:
    titles = {package: title for title, packages in FOR_AUTHORS.items() for package in packages}
    groups: dict[str, list[str]] = {title: [] for title in FOR_AUTHORS}
    for name in names:
        package = getattr(arfflin, name).__module__.split(".")[1]
        groups[titles[package]].append(name)
    return groups


def _sections(groups: dict[str, list[str]]) -> Iterator[str]:
    for title, names in groups.items():
        yield f"### {title}"
        described = ("\n".join(_entries(name, getattr(arfflin, name))) for name in names)
        yield _verbatim("\n\n".join(described))


def _quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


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
