"""Weka's class names as commands, so that `arfflin` can stand in for `java -cp weka.jar`."""

from typing import NamedTuple


class Front(NamedTuple):
    """The function of a module in this package that stands for a class, and its arguments."""

    module: str
    function: str
    words: list[str]


_PACKAGES = {
    "weka.classifiers.": ("run", "command"),
    "weka.filters.": ("filter", "weka_command"),
    "weka.attributeSelection.": ("select", "command"),
}


def front_of(words: list[str]) -> Front | None:
    """Return what runs a command line that starts with a Weka class, or None for any other."""
    for package, (module, function) in _PACKAGES.items():
        if words[0].startswith(package):
            return Front(module, function, words)
    return None
