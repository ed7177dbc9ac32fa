"""List the filters, or show one's options."""

from arfflin.cli.listing import list_or_describe
from arfflin.core.filter import Filter


def command(given: list[str]) -> None:
    list_or_describe(Filter, given, __doc__)
