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
        left_out: How many rows that have a class were left out, because they lack a predictor.
        lacking: The names of the columns that those rows lack.
        is_mostly_filled: Whether gaps were filled only because over half the rows have one.
    """

    filled: tuple[str, ...] = ()
    is_selected: bool = False
    is_resampled: bool = False
    is_reweighted: bool = False
    left_out: int = 0
    lacking: tuple[str, ...] = ()
    is_mostly_filled: bool = False

    def __or__(self, other: "History") -> "History":
        return History(
            tuple(dict.fromkeys(self.filled + other.filled)),
            self.is_selected or other.is_selected,
            self.is_resampled or other.is_resampled,
            self.is_reweighted or other.is_reweighted,
            # A wrapper and the models inside it all tell of the same rows.
            max(self.left_out, other.left_out),
            tuple(dict.fromkeys(self.lacking + other.lacking)),
            self.is_mostly_filled or other.is_mostly_filled,
        )
