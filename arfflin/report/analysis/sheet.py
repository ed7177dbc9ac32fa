"""One table of an analysis as cells of text, which each format then lays out."""

import math
from dataclasses import dataclass
from functools import cached_property

from arfflin.common.errors import pluralize
from arfflin.common.text import format_p_value, format_statistic
from arfflin.experiment.analysis import BETTER, WORSE, Analysis, Table

MARKS = {BETTER: "v", WORSE: "*"}


@dataclass(frozen=True)
class Sheet:
    analysis: Analysis
    table: Table
    deviations: bool = False
    given_decimals: int | None = None

    @cached_property
    def decimals(self) -> int:
        """Weka's two, or more where that would leave a dataset's largest mean under two digits."""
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
        direction = "higher" if self.table.is_larger_better else "lower"
        return f"{self.table.metric} ({direction} is better)"

    def number(self, learner: str) -> str:
        return f"({self.analysis.learners.index(learner) + 1})"

    def numbered(self, learner: str) -> str:
        return f"{self.number(learner)} {learner}"

    def count(self, dataset: str) -> int:
        return max(cell.count for (name, _), cell in self.table.cells.items() if name == dataset)

    def mean(self, dataset: str, learner: str) -> str:
        if (cell := self.table.cells.get((dataset, learner))) is None:
            return ""
        spread = f"({self._fixed(cell.deviation)})" if self.deviations and cell.count > 1 else ""
        return self._fixed(cell.mean) + spread

    def _fixed(self, value: float) -> str:
        return (
            f"{round(value, self.decimals) + 0.0:.{self.decimals}f}"
            if math.isfinite(value)
            else "undefined"
        )

    def verdict(self, dataset: str, learner: str) -> str:
        cell = self.table.cells.get((dataset, learner))
        return cell.verdict if cell else ""

    def mark(self, dataset: str, learner: str) -> str:
        return MARKS.get(self.verdict(dataset, learner), "")

    def tally(self, learner: str) -> str:
        return "({}/{}/{})".format(*self.table.tally(learner))

    @property
    def test_name(self) -> str:
        options = self.analysis.options
        correction = ", with Holm's correction" * options.holm
        return f"corrected resampled t-test at {options.significance:g}, two-tailed{correction}"

    def legend(self, better: str = "v", worse: str = "*") -> str:
        base = self.number(self.table.learners[0])
        marks = f"{better} significantly better than {base}, {worse} significantly worse"
        return f"{marks}: {self.test_name}."

    @property
    def remarks_on_missing(self) -> list[str]:
        """The cells that rest on fewer results than their row, as after failures."""
        return [
            f"{self.number(learner)} has only {pluralize(cell.count, 'result')} on {dataset}."
            for (dataset, learner), cell in self.table.cells.items()
            if cell.count < self.count(dataset)
        ]

    @cached_property
    def differences(self) -> list[list[str]]:
        """With a heading row; empty where nothing was compared."""
        options = self.analysis.options
        level = f"{100 * (1 - options.significance):g}%"
        rows = [
            [
                dataset,
                self.numbered(learner),
                *map(self._fixed, (found.mean, found.lower, found.upper)),
                *map(format_p_value, [found.p, *[cell.adjusted_p] * options.holm]),
                cell.verdict * (cell.verdict in MARKS),
            ]
            for (dataset, learner), cell in self.table.cells.items()
            if (found := cell.difference)
        ]
        heading = ["Dataset", "Learner", "Difference", f"{level} from", "to", "p"]
        return [[*heading, *["Holm's p"] * options.holm, ""], *rows] if rows else []

    @property
    def ranks(self) -> list[list[str]]:
        if (ranking := self.table.ranking) is None:
            return []
        ordered = sorted(ranking.average_ranks.items(), key=lambda item: item[1])
        return [["Learner", "Average rank"], *([self.numbered(n), f"{r:.2f}"] for n, r in ordered)]

    @property
    def friedman(self) -> str:
        ranking = self.table.ranking
        if ranking is None or math.isnan(ranking.p):
            return "The Friedman test needs two datasets on which the learners differ."
        statistic = format_statistic(ranking.friedman, 4)
        return (
            f"Friedman test over {ranking.datasets} datasets: chi-squared {statistic}, "
            f"p {format_p_value(ranking.p, '= ')}. Average ranks differ significantly when "
            f"they are "
            f"{ranking.critical_difference:.2f} apart (Nemenyi)."
        )
