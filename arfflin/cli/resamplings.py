"""List the resamplings, or show one's options."""

from arfflin.cli.listing import list_or_describe
from arfflin.core.resampling import Resampling


def command(given: list[str]) -> None:
    list_or_describe(Resampling, given, __doc__)
