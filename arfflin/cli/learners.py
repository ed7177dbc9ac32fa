"""List the learners, or show one's options."""

from arfflin.cli.listing import list_or_describe
from arfflin.core.learner import Learner


def command(given: list[str]) -> None:
    list_or_describe(Learner, given, __doc__)
