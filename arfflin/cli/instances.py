"""Print Weka's summary of a file, or append, merge, compare or shuffle files as Weka does."""

from collections.abc import Callable
from dataclasses import replace

from arfflin.cli.console import Words, show
from arfflin.cli.converters import ARFF, Precision
from arfflin.common.errors import DataError, UsageError, quote, quote_list
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.schema import recode
from arfflin.evaluation.random import JavaRandom
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import write
from arfflin.report.info import weka_summary

USAGE = (
    "arfflin weka.core.Instances FILE | append FILE FILE | merge FILE FILE | headers FILE FILE "
    "| randomize SEED FILE"
)


def command(given: list[str]) -> None:
    """Run `weka.core.Instances` with the `given` arguments."""
    words = Words(given, Precision, ReadOptions)
    if words.wants_help or words.rest in ([], ["help"]):
        words.exit_with_help(USAGE, __doc__)
    reading = words.options(ReadOptions).for_copying()
    match words.rest:
        case [path] if path == "-" or not path.startswith("-"):
            show(weka_summary(read(path, reading)))
            return
        case ["headers", first, second]:
            difference = _difference(read(first, reading), read(second, reading))
            show(f"Headers don't match:\n{difference}\n" if difference else "Headers match\n")
            return
        case ["randomize", seed, path] if seed.removeprefix("-").isdecimal():
            data = read(path, reading)
            data = data.take(JavaRandom(int(seed)).shuffle(len(data)))
        case [action, first, second] if action in _JOINS:
            data = _JOINS[action](read(first, reading), read(second, reading))
        case _:
            raise UsageError(f"usage: {USAGE}")
    layout = ARFF if words.rest[0] == "append" else WriteOptions()
    write(words.options(Precision).applied(data), "-", layout)


def _difference(first: Dataset, second: Dataset) -> str:
    """Return the first difference between two headers in Weka's words, or an empty text."""
    if len(first.names) != len(second.names):
        return f"Different number of attributes: {len(first.names)} != {len(second.names)}"
    for number, (a, b) in enumerate(zip(first.attributes, second.attributes, strict=True), 1):
        labels = enumerate(zip(a.labels, b.labels, strict=False), 1)
        checks = [
            ("Names differ", a.name, b.name),
            ("Types differ", a.kind, b.kind),
            ("Different number of labels", len(a.labels), len(b.labels)),
            *((f"Labels differ at position {place}", *pair) for place, pair in labels),
            ("Nested attributes differ", *([c.name for c in x.children] for x in (a, b))),
        ]
        for what, left, right in checks:
            if left != right:
                return f"Attributes differ at position {number}:\n{what}: {left} != {right}"
    return ""


def _appended(first: Dataset, second: Dataset) -> Dataset:
    """Return the rows of both. Labels that only `second` has are declared after the others."""
    if difference := _difference(_without_labels(first), _without_labels(second)):
        cause = f"its header is not that of {quote(first.source)}: {difference}"
        raise DataError(cause.replace("\n", " "), second.source)
    attributes, changes = [], {}
    for index, (a, b) in enumerate(zip(first.attributes, second.attributes, strict=True)):
        places = {label: place for place, label in enumerate(dict.fromkeys(a.labels + b.labels))}
        attributes.append(replace(a, labels=tuple(places)))
        if a.labels != b.labels:
            changes[index] = [(b, recode(second.column(index), [places[x] for x in b.labels]))]
    parts = first, second.with_columns(changes)
    return concatenate([part.with_attributes(tuple(attributes)) for part in parts])


def _without_labels(data: Dataset) -> Dataset:
    return data.with_attributes(tuple(replace(a, labels=()) for a in data.attributes))


def _merged(first: Dataset, second: Dataset) -> Dataset:
    """Return the columns of both, side by side, with the weights of `first`."""
    if len(first) != len(second):
        cause = f"it has {len(second):,} rows, and {quote(first.source)} has {len(first):,}"
        raise DataError(f"{cause}; merge needs as many in both", second.source)
    if shared := [name for name in second.names if name in first.names]:
        cause = f"both files have {quote_list(shared)}; rename or remove those in one"
        raise DataError(cause, second.source)
    last = len(first.names) - 1
    columns = [(a, second.column(index)) for index, a in enumerate(second.attributes)]
    data = first.with_columns({last: [(first.attributes[last], first.column(last)), *columns]})
    return replace(
        data,
        relation=f"{first.relation}_{second.relation}",
        pools={**first.pools, **second.pools},
        origin=replace(first.origin, exact={**first.origin.exact, **second.origin.exact}),
    )


_JOINS: dict[str, Callable[[Dataset, Dataset], Dataset]] = {"append": _appended, "merge": _merged}
