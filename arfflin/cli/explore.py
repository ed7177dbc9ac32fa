"""Open the Explorer in the browser. It runs on this machine, until you press Ctrl-C here."""

import importlib
import importlib.util

from arfflin.cli.console import PluginOptions, Words
from arfflin.common.errors import ArfflinError
from arfflin.common.options import Options, option

USAGE = "arfflin explore [FILE] [OPTIONS]"


class ExploreOptions(Options):
    """How to start:"""

    port: int = option(
        "", "The port on 127.0.0.1. 0 takes any free one.", default=0, minimum=0, maximum=65535
    )
    browser: bool = option("", "Only print the address, and open no browser.", default=True)
    as_weka: bool = option("", "Start with the switch As Weka on.", default=False)


def command(given: list[str]) -> None:
    """Run `arfflin explore` with the `given` arguments."""
    words = Words(given, ExploreOptions, PluginOptions)
    words.exit_if_help(USAGE, __doc__)
    [path] = words.arguments(USAGE, 0, 1) or [""]
    options, plugins = words.options(ExploreOptions), words.options(PluginOptions).plugin
    if importlib.util.find_spec("shiny") is None:
        raise ArfflinError('the Explorer needs Shiny; pip install "arfflin[explorer]"')
    # It is imported by name, since it lies above the commands and runs them.
    server = importlib.import_module("arfflin.explorer.server")
    server.serve(path, options.port, options.browser, plugins, options.as_weka)
