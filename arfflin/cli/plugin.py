"""Start a plugin, or check one.

new NAME             Write a package with a working learner and a test, in the folder NAME.
check PATH_OR_NAME   Run the conformance suite on the learners in a file or folder, or on one
                     learner, which may be followed by its options."""

from pathlib import Path

from arfflin.authoring.checks import checkable, findings
from arfflin.authoring.scaffold import write_package
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, show
from arfflin.common.errors import PluginError, UsageError, pluralize
from arfflin.common.options import Options, option
from arfflin.common.paths import require_given
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure
from arfflin.core.resampling import Resampling
from arfflin.data.dataset import Dataset
from arfflin.formats.load import load
from arfflin.registry.sources import sources

USAGE = "arfflin plugin new NAME | arfflin plugin check PATH_OR_NAME [OPTIONS]"


class CheckOptions(Options):
    """Options of check:"""

    train_file: str | None = option(
        "-t",
        "Run the checks on this data file instead of on generated data.",
        default=None,
        metavar="FILE",
    )
    class_column: str | None = option(
        "-c",
        "The class column of the file after -t, by name or number. Default: the last.",
        default=None,
        metavar="COLUMN",
    )


def command(given: list[str]) -> None:
    """Run `arfflin plugin` with the words that follow it."""
    words = Words(given, CheckOptions, PluginOptions)
    words.exit_if_help(USAGE, __doc__)
    if words.plain[:1] == ["new"]:
        _new(Path(words.arguments(USAGE, 2, 2)[1]))
    elif words.plain[:1] == ["check"] and words.plain[1:]:
        options = words.options(CheckOptions)
        path = options.train_file
        data = None if path is None else load(path, target=options.class_column)
        with plugins_in_use(words):
            reports = _reports(words.plain[1:], data, words.as_weka)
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


def _reports(words: list[str], data: Dataset | None, as_weka: bool) -> list[tuple[str, int]]:
    """Return the text and the number of failures for each plugin that `words` stand for."""
    path, *flags = words
    require_given(path)
    if not (Path(path).exists() or path.endswith(".py") or "/" in path):
        return [_checked(checkable(words if flags else path), data, as_weka)]
    files = sources.add(path)
    for file in files:
        file.load()
    modules = [file.module for file in files]
    reports = [
        _checked(checkable([kind.__name__, *flags] if flags else kind), data, as_weka)
        for kind in Learner.registry.defined_in(modules)
    ]
    reports += [
        (f"{kind.__name__}: this {registry.noun} loads; the further checks are for learners\n", 0)
        for registry in (Filter.registry, Measure.registry, Resampling.registry)
        for kind in registry.defined_in(modules)
    ]
    if not reports:
        nothing = PluginError(f"{path} registers no learner; put @register above its class")
        raise next((file.problem for file in files if file.problem), nothing)
    return reports


def _checked(learner: Learner, data: Dataset | None, as_weka: bool) -> tuple[str, int]:
    learner = learner.with_options(as_weka=True) if as_weka else learner
    results = list(findings(learner, data))
    marks = ["FAIL" if found.problem else "skip" if found.exemption else "ok" for found in results]
    lines = [f"  {mark:4}  {found}" for mark, found in zip(marks, results, strict=True)]
    passed, failures = marks.count("ok"), marks.count("FAIL")
    verdict = f"{passed} of {passed + failures} checks passed"
    return "\n".join([f"{learner}: {verdict}", *lines, ""]), failures
