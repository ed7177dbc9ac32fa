"""Rank a file's attributes, or choose a subset of them, and print Weka's report."""

from typing import Literal

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, show
from arfflin.cli.listing import component_help, listing
from arfflin.common.departures import AS_WEKA
from arfflin.common.errors import UsageError
from arfflin.common.flags import split_words
from arfflin.common.options import Options, option
from arfflin.common.parallel import release_blas_threads
from arfflin.core.component import split_shared
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.report.as_json import json_text
from arfflin.selection.base import Evaluator, Search
from arfflin.selection.run import search_for, select_attributes

USAGE = 'arfflin select EVALUATOR -i FILE [-s "SEARCH OPTIONS"] [-x FOLDS] [OPTIONS]'


class SelectOptions(Options):
    """What to select from, and how:"""

    input: str | None = option("-i", "The data file. Required.", default=None, metavar="FILE")
    target: str | None = option(
        "-c --class",
        "The class column: a name, a number from 1, first or last. Default: last.",
        default=None,
        metavar="COLUMN",
    )
    search: str | None = option(
        "-s",
        "The search method, with its options. Default: BestFirst for a subset evaluator, and "
        "otherwise Ranker.",
        default=None,
        metavar="SEARCH",
    )
    folds: int | None = option(
        "-x",
        "Also repeat the selection on the training rows of this many cross-validation folds.",
        default=None,
        minimum=2,
    )
    seed: int = option("-n", "The random seed of the cross-validation folds.", default=1)
    format: Literal["text", "json"] = option("", "The output format of the report.", default="text")


def command(given: list[str]) -> None:
    """Run `arfflin select` with the `given` arguments."""
    words = Words(given, SelectOptions, PluginOptions, ReadOptions)
    options = words.options(SelectOptions)
    named = split_shared(words.rest)[1]
    if words.wants_help or set(given) <= {AS_WEKA}:
        with plugins_in_use(words):
            about = _help(named[:1], split_words(options.search or "")[:1])
        words.exit_with_help(USAGE, about)
    with plugins_in_use(words):
        if not named:
            raise UsageError("name an evaluator, such as CfsSubsetEval; see `arfflin evaluators`")
        evaluator = Evaluator.from_spec(words.rest)
        search = search_for(evaluator, options.search)
        if options.input is None:
            raise UsageError("the command needs -i, the file to select attributes from")
        # Weka sets a class only for an evaluator that needs one.
        default = "none" if evaluator.as_weka or named[0].startswith("weka.") else None
        has_class = not evaluator.makes_columns or (options.target or default) != "none"
        data = read(
            options.input, words.options(ReadOptions), options.target if has_class else None
        )
        data = data if has_class else data.with_target(None)
        release_blas_threads(len(data), len(data.attributes))
        found = select_attributes(evaluator, data, search, folds=options.folds, seed=options.seed)
    show(json_text(found.to_dict()) if options.format == "json" else f"{found}\n")


def _help(evaluator: list[str], search: list[str]) -> str:
    """Return the help of the evaluator and of the search, or a list where none is named."""
    parts = [
        component_help(kind.registry.find(names[0])) if names else listing(kind)
        for kind, names in ((Evaluator, evaluator), (Search, search))
    ]
    return "\n\n".join([str(__doc__), *parts])
