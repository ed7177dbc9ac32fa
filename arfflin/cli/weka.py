"""Weka's class names as commands, so that `arfflin` can stand in for `java -cp weka.jar`."""

import re
from itertools import islice
from typing import NamedTuple

from arfflin.common.departures import AS_WEKA
from arfflin.common.errors import UsageError, did_you_mean
from arfflin.registry.weka_classes import CLASSES, classes_called, lacking

WEKA_VERSION = "3.9.7"
"""The release of Weka whose answers arfflin gives."""

_PACKAGES = {
    "weka.classifiers.": ("run", "command"),
    "weka.filters.": ("filter", "weka_command"),
    "weka.attributeSelection.": ("select", "command"),
}
"""The module and function for all the classes in a package. They get the class's name too."""
_CLASSES = {
    "weka.classifiers.Evaluation": ("run", "command"),
    "weka.classifiers.evaluation.Evaluation": ("run", "command"),
    "weka.attributeSelection.AttributeSelection": ("select", "command"),
    "weka.core.Instances": ("instances", "command"),
    "weka.core.Version": ("weka", "version"),
    "weka.core.converters.ArffLoader": ("converters", "arff_loader"),
    "weka.core.converters.ArffSaver": ("converters", "arff_saver"),
    "weka.core.converters.CSVLoader": ("converters", "csv_loader"),
    "weka.core.converters.CSVSaver": ("converters", "csv_saver"),
    "weka.core.converters.TextDirectoryLoader": ("converters", "text_directory_loader"),
}
_JAVA_FLAGS_WITH_VALUE = ("-cp", "-classpath", "--class-path", "--add-opens", "--add-exports")
_JAVA_WORD = re.compile(
    r"javaw?(\.exe)?|-[XD].+|-(server|client|d64|ea|[ms][xs]\d+\w?)|--(add-\w+|class-path)=.+"
)
_RUN_FLAGS = ("-no-scan", "-no-load", "-match-anywhere")
_RUN_USAGE = "usage: arfflin weka.Run [-no-scan] [-no-load] [-match-anywhere] NAME [OPTIONS]"


class Front(NamedTuple):
    """The function of a module in this package that stands for a class, and its arguments."""

    module: str
    function: str
    words: list[str]


def with_switch_after_name(words: list[str]) -> list[str]:
    """Move any --as-weka from before the name of the command or class to just after it."""
    before: list[str] = []
    switch: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == AS_WEKA:
            switch = [word]
        elif word in _JAVA_FLAGS_WITH_VALUE:
            before += [word, *islice(remaining, 1)]
        elif word.startswith("-") or word == "weka.Run" or _JAVA_WORD.fullmatch(word):
            before.append(word)
        else:
            return [*before, word, *switch, *remaining]
    return before


def without_java(words: list[str]) -> list[str]:
    """Return a command line without the flags for Java that come before the class."""
    rest = words
    while rest and (rest[0] in _JAVA_FLAGS_WITH_VALUE or _JAVA_WORD.fullmatch(rest[0])):
        rest = rest[2 if rest[0] in _JAVA_FLAGS_WITH_VALUE else 1 :]
    if rest[:1] == ["-jar"]:
        raise UsageError("name a class in place of -jar, or open the window with `arfflin explore`")
    if words and not rest:
        raise UsageError("name a class after Java's flags, such as weka.classifiers.rules.OneR")
    return rest


def front_of(words: list[str]) -> Front | None:
    """Return what runs a command line that starts with a Weka class, or None for any other."""
    name, *rest = words
    if name == "weka.Run":
        return _completed(rest)
    if name in _CLASSES:
        return Front(*_CLASSES[name], rest)
    for package, (module, function) in _PACKAGES.items():
        if name.startswith(package):
            return Front(module, function, words)
    if name.startswith("weka."):
        raise UsageError(lacking(name) or _unknown(name))
    return None


def advice_on(name: str) -> str:
    """Return what to say of a command that is the short name of a Weka class, if it is one."""
    found = classes_called(name)
    if len(found) != 1 or found[0].startswith("weka.classifiers."):
        return f"put weka.Run before {name}, or give its full name" if found[1:] else ""
    if found[0] in _CLASSES or found[0].startswith(tuple(_PACKAGES)):
        return f"Weka's {name} goes by its full name, {found[0]}"
    return lacking(found[0])


def _unknown(name: str) -> str:
    """Tell a slip in a class that we have from one of the many helpers that Weka has."""
    short = name.rpartition(".")[2].lower()
    same = [full for full in (*CLASSES, "weka.Run") if full.lower().endswith(f".{short}")]
    return f"arfflin has no class {name}" + (f"; did you mean {same[0]}?" if same else "")


def _completed(words: list[str]) -> Front | None:
    """Return the front for the arguments of `weka.Run`, whose class may lack its package."""
    start = next((i for i, word in enumerate(words) if word not in _RUN_FLAGS), len(words))
    if start == len(words) or words[start].startswith("-"):
        raise UsageError(_RUN_USAGE)
    name, *rest = words[start:]
    found = classes_called(name, anywhere="-match-anywhere" in words[:start])
    if len(found) > 1:
        raise UsageError(f"{name} could be {' or '.join(found[:6])}; give more of the name")
    if not (found or name.startswith("weka.")):
        names = [full.rpartition(".")[2] for full in CLASSES]
        remedy = did_you_mean(name.rpartition(".")[2], names, "`arfflin run` takes other learners")
        raise UsageError(f"Weka has no class {name!r}{remedy}")
    return front_of([*(found or [name]), *rest])


def version(_words: list[str]) -> None:
    """Print the version of Weka that arfflin stands in for, which scripts read from this line."""
    print(WEKA_VERSION, flush=True)
