"""One table of an analysis as cells of text, which each format then lays out."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

from arfflin.common.errors import pluralize
from arfflin.common.text import format_p_value, format_statistic
from arfflin.experiment.analysis import BETTER, WORSE, Analysis, Table

MARKS = {BETTER: "v", WORSE: "*"}


@dataclass(frozen=True)
class Sheet:
    """The formatted cells and captions of one table of an analysis.

    Attributes:
        analysis: The whole analysis, which numbers the learners and holds the options.
        table: The table to format, whose first learner is the baseline.
        deviations: Whether each mean is followed by its standard deviation.
        given_decimals: The number of decimals, or None to choose it from the means.
    """

    analysis: Analysis
    table: Table
    deviations: bool = False
    given_decimals: int | None = None

    @cached_property
    def decimals(self) -> int:
        """The number of decimals: two, or enough to show two digits of each row's largest mean."""
        if self.given_decimals is not None:
            return self.given_decimals
        cells = self.table.cells.items()
        largest = (
            max(abs(c.mean) for (name, _), c in cells if name == d) for d in self.table.datasets
        )
        return min(
            8, max([2, *(1 - math.floor(math.log10(mean)) for mean in largest if mean > 1e-8)])
        )

    @property
    def title(self) -> str:
        """The name of the metric, and which direction is better."""
        direction = "higher" if self.table.higher_is_better else "lower"
        return f"{self.table.metric} ({direction} is better)"

    def number(self, learner: str) -> str:
        """Return the number of `learner` in parentheses, such as "(2)"."""
        return f"({self.analysis.learners.index(learner) + 1})"

    def numbered(self, learner: str) -> str:
        """Return the name of `learner` after its number, such as "(2) ZeroR"."""
        return f"{self.number(learner)} {learner}"

    def count(self, dataset: str) -> int:
        """Return the largest number of results that any learner has on `dataset`."""
        return max(cell.count for (name, _), cell in self.table.cells.items() if name == dataset)

    def mean(self, dataset: str, learner: str) -> str:
        """Return the formatted mean of `learner` on `dataset`, or "" if it has no result."""
        if (cell := self.table.cells.get((dataset, learner))) is None:
            return ""
        deviation = (
            f"({self._format_fixed(cell.deviation)})" if self.deviations and cell.count > 1 else ""
        )
        return self._format_fixed(cell.mean) + deviation

    def _format_fixed(self, value: float) -> str:
        if not math.isfinite(value):
            return "undefined"
        return f"{round(value, self.decimals) + 0.0:.{self.decimals}f}"

    def verdict(self, dataset: str, learner: str) -> str:
        """Return how `learner` compares with the baseline on `dataset`, or "" if unknown."""
        cell = self.table.cells.get((dataset, learner))
        return cell.verdict if cell else ""

    def mark(self, dataset: str, learner: str) -> str:
        """Return "v" if `learner` is significantly better on `dataset`, "*" if worse, or ""."""
        return MARKS.get(self.verdict(dataset, learner), "")

    def tally(self, learner: str) -> str:
        """Return on how many datasets `learner` is better, the same and worse, as "(2/1/0)"."""
        return "({}/{}/{})".format(*self.table.tally(learner))

    def legend(self, better: str = "v", worse: str = "*") -> str:
        """Return the sentence that explains the marks `better` and `worse`."""
        base = self.number(self.table.learners[0])
        marks = f"{better} significantly better than {base}, {worse} significantly worse"
        test = f"corrected resampled t-test at {self.analysis.options.significance:g}, two-tailed"
        correction = ", with Holm's correction" if self.analysis.options.holm else ""
        return f"{marks}: {test}{correction}."

    @property
    def remarks_on_missing(self) -> list[str]:
        """A sentence for each cell that has fewer results than its row, or none."""
        remarks = []
        for dataset, learner in itertools.product(self.table.datasets, self.table.learners):
            if (cell := self.table.cells.get((dataset, learner))) is None:
                remarks.append(f"{self.number(learner)} has no results on {dataset}.")
            elif cell.count < self.count(dataset):
                results = pluralize(cell.count, "result")
                remarks.append(f"{self.number(learner)} has only {results} on {dataset}.")
        return remarks

    @cached_property
    def differences(self) -> list[list[str]]:
        """A header and a row for each difference from the baseline, or [] if there is none."""
        options = self.analysis.options
        level = f"{100 * (1 - options.significance):g}%"
        rows = [
            [
                dataset,
                self.numbered(learner),
                *map(self._format_fixed, (difference.mean, difference.lower, difference.upper)),
                format_p_value(difference.p),
                *([format_p_value(cell.adjusted_p)] if options.holm else []),
                cell.verdict if cell.verdict in MARKS else "",
            ]
            for (dataset, learner), cell in self.table.cells.items()
            if (difference := cell.difference)
        ]
        heading = ["Dataset", "Learner", "Difference", f"{level} from", "to", "p"]
        return [[*heading, *(["Holm's p"] if options.holm else []), ""], *rows] if rows else []

    @property
    def ranks(self) -> list[list[str]]:
        """A header and each learner's average rank, best first, or [] if there is no ranking."""
        if (ranking := self.table.ranking) is None:
            return []
        ordered = sorted(ranking.average_ranks.items(), key=lambda item: item[1])
        return [["Learner", "Average rank"], *([self.numbered(n), f"{r:.2f}"] for n, r in ordered)]

    @property
    def friedman(self) -> str:
        """The result of the Friedman test and Nemenyi's critical difference, as sentences."""
        ranking = self.table.ranking
        if ranking is None or math.isnan(ranking.p):
            return "The Friedman test needs two datasets on which the learners differ."
        statistic = format_statistic(ranking.friedman, 4)
        return (
            f"Friedman test over {ranking.datasets} datasets: chi-squared {statistic}, "
            f"p {format_p_value(ranking.p, '= ')}. Average ranks differ significantly when "
            f"they are {ranking.critical_difference:.2f} apart (Nemenyi)."
        )


def sheets_of(
    analysis: Analysis, deviations: bool = False, decimals: int | None = None
) -> list[Sheet]:
    """Return a sheet for each table of `analysis`, with `deviations` and `decimals` as in Sheet."""
    return [Sheet(analysis, table, deviations, decimals) for table in analysis.tables]
