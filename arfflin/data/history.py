"""What has been done to training rows, which decides how far a model's tests can be trusted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class History:
    """What filters and wrappers did to some rows before a learner's own code saw them.

    Attributes:
        filled: The names of the columns whose missing values were filled in.
        is_selected: Whether the class of these rows was used to choose or shape their columns.
        is_resampled: Whether rows were repeated, made up, or dropped according to their class.
        is_reweighted: Whether their weights were changed.
    """

    filled: tuple[str, ...] = ()
    is_selected: bool = False
    is_resampled: bool = False
    is_reweighted: bool = False

    def __or__(self, other: "History") -> "History":
        return History(
            tuple(dict.fromkeys(self.filled + other.filled)),
            self.is_selected or other.is_selected,
            self.is_resampled or other.is_resampled,
            self.is_reweighted or other.is_reweighted,
        )
