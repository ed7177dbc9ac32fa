"""Start a plugin, or check one.

new NAME             Write a package with a working learner and a test, in the folder NAME.
check PATH_OR_NAME   Run the conformance suite on the learners in a file or folder, or on one
                     learner, which may be followed by its options."""

from pathlib import Path

from arfflin.authoring.checks import checkable, findings
from arfflin.authoring.scaffold import write_package
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, show
from arfflin.common.errors import PluginError, UsageError, pluralize
from arfflin.common.paths import require_given
from arfflin.core.learner import Learner
from arfflin.registry.sources import sources

USAGE = "arfflin plugin new NAME | arfflin plugin check PATH_OR_NAME [OPTIONS]"


def command(given: list[str]) -> None:
    words = Words(given, PluginOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
    elif words.rest[:1] == ["new"]:
        _new(Path(words.arguments(USAGE, 2, 2)[1]))
    elif words.rest[:1] == ["check"] and words.rest[1:]:
        with plugins_in_use(words):
            reports = [_checked(learner) for learner in _learners(words.rest[1:])]
        show("".join(text for text, _ in reports))
        if failures := sum(count for _, count in reports) + len(sources.problems()):
            raise PluginError(f"{pluralize(failures, 'check')} failed")
    else:
        raise UsageError(f"usage: {USAGE}")


def _new(folder: Path) -> None:
    name, files = write_package(folder)
    show("".join(f"wrote {file}\n" for file in files))
    show(
        f"\nNext:\n  arfflin plugin check {folder}\n  pip install {folder.absolute()}\n"
        f"  arfflin run {name} -t FILE\n"
    )


def _learners(words: list[str]) -> list[Learner]:
    path, *flags = words
    require_given(path)
    if not (Path(path).exists() or path.endswith(".py") or "/" in path):
        return [checkable(words if flags else path)]
    files = sources.add(path)
    for file in files:
        file.load()
    kinds = Learner.registry.defined_in([file.module for file in files])
    if (problems := [file.problem for file in files if file.problem]) and not kinds:
        raise problems[0]
    if not kinds:
        raise PluginError(f"{path} registers no learner; put @register above its class")
    return [checkable([kind.__name__, *flags] if flags else kind) for kind in kinds]


def _checked(learner: Learner) -> tuple[str, int]:
    results = list(findings(learner))
    lines = [
        f"  {'FAIL' if found.problem else 'ok  '}  {found.check} ({found.target} class)"
        + (f": {found.problem}" if found.problem else "")
        for found in results
    ]
    failures = sum(found.problem is not None for found in results)
    verdict = f"{len(results) - failures} of {len(results)} checks passed"
    return "\n".join([f"{learner}: {verdict}", *lines, ""]), failures
