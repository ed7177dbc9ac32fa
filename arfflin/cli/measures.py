"""List the measures, or show one's options."""

from arfflin.cli.listing import list_or_describe
from arfflin.core.measure import Measure


def command(given: list[str]) -> None:
    list_or_describe(Measure, given, __doc__)
