"""Who won: each learner against a base on each dataset, and ranks over the datasets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, UsageError, note, quote, quote_list
from arfflin.common.options import Options, option
from arfflin.experiment import columns, statistics
from arfflin.experiment.records import Records
from arfflin.experiment.statistics import Difference

if TYPE_CHECKING:
    import pandas as pd

BETTER, SAME, WORSE = "better", "same", "worse"


class AnalysisOptions(Options):
    """How to compare:"""

    metric: str | None = option(
        "",
        "The measure, or column of the results, to compare by. Default: accuracy, or rmse for a "
        "numeric class.",
        default=None,
        metavar="NAME",
    )
    lower_is_better: bool = option("", "Count lower values of --metric as better.", default=False)
    higher_is_better: bool = option("", "Count higher values of --metric as better.", default=False)
    base: str = option(
        "-b",
        "The baseline learner that the others are tested against, by name or number.",
        default="1",
        metavar="LEARNER",
    )
    significance: float = option(
        "-S", "The significance level of the tests.", default=0.05, minimum=1e-9, maximum=0.5
    )
    holm: bool = option("", "Correct each table's p-values by Holm's method.", default=False)

    def validate(self) -> None:
        if self.lower_is_better and self.higher_is_better:
            raise UsageError("--lower-is-better and --higher-is-better contradict; choose one")
        if (self.lower_is_better or self.higher_is_better) and not self.metric:
            raise UsageError("--lower-is-better and --higher-is-better need --metric")

    def prefers_higher(self, column: str) -> bool:
        """Tell whether higher is better in `column`, by these options or else by its measure."""
        return not self.lower_is_better and (
            self.higher_is_better or columns.higher_is_better(column)
        )


@dataclass(frozen=True)
class Cell:
    """The scores of one learner on one dataset, and their test against the base."""

    count: int
    mean: float
    deviation: float
    difference: Difference | None = None
    """The difference from the base, where the two can be paired."""
    adjusted_p: float = math.nan
    verdict: str = ""


@dataclass(frozen=True)
class Ranking:
    """The average ranks of the learners, with the Friedman test and Nemenyi's distance."""

    datasets: int
    """The number of datasets that have results of every learner."""
    average_ranks: dict[str, float]
    friedman: float
    p: float
    critical_difference: float


@dataclass(frozen=True)
class Table:
    """One metric on the datasets of one kind of class, with cells by dataset and learner."""

    metric: str
    higher_is_better: bool
    kind: str
    datasets: list[str]
    learners: list[str]
    """The base comes first."""
    cells: dict[tuple[str, str], Cell]
    ranking: Ranking | None

    def tally(self, learner: str) -> tuple[int, ...]:
        """Return on how many datasets `learner` is better than the base, the same, and worse."""
        verdicts = [cell.verdict for (_, name), cell in self.cells.items() if name == learner]
        return tuple(map(verdicts.count, (BETTER, SAME, WORSE)))


@dataclass(frozen=True, repr=False)
class Analysis:
    """A comparison of learners, with a table for each kind of class."""

    tables: list[Table]
    learners: list[str]
    """The learners in the order of the results, which numbers them."""
    options: AnalysisOptions

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield one record for each dataset and learner, with its mean, its test and its rank."""
        for table in self.tables:
            ranks = table.ranking.average_ranks if table.ranking else {}
            for (dataset, learner), cell in table.cells.items():
                found = cell.difference or Difference(*[math.nan] * 4)
                yield {
                    "metric": table.metric, "dataset": dataset, "learner": learner,
                    "base": table.learners[0], "count": cell.count, "mean": cell.mean,
                    "deviation": cell.deviation, "difference": found.mean, "lower": found.lower,
                    "upper": found.upper, "p": found.p,
                    **({"holm_p": cell.adjusted_p} if self.options.holm else {}),
                    "verdict": cell.verdict, "average_rank": ranks.get(learner, math.nan),
                }  # fmt: skip

    def to_pandas(self) -> "pd.DataFrame":
        """Return the records of `rows` as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.rows())


def compare_learners(records: Records, options: AnalysisOptions) -> tuple[list[Table], list[str]]:
    """Return a table for each kind of class that has results, and the names of all learners."""
    learners = list(dict.fromkeys(records.learners))
    base = find_learner(options.base, learners)
    metrics = list(filter(columns.is_metric, records.table.names))
    chosen = options.metric and columns.find_column(options.metric, metrics)
    is_scored = ~np.isnan(records.numbers(columns.ACCURACY))
    nominal = set(np.array(records.datasets, dtype=object)[is_scored])
    tables = []
    for kind, default in (("nominal", columns.ACCURACY), ("numeric", columns.RMSE)):
        rows = [
            r for r, name in enumerate(records.datasets) if (name in nominal) == (kind == "nominal")
        ]
        scores = _Scores(records, chosen or default, rows)
        if scores.by_cell:
            tables.append(_table(scores, kind, base, options))
    if not tables:
        wanted = chosen or f"{columns.ACCURACY} or {columns.RMSE}"
        raise DataError(f"no row has a value for {wanted}; see --metric", records.table.source)
    if not chosen and (absent := [n for n in learners if all(n not in t.learners for t in tables)]):
        note(f"left out, as they have no results: {quote_list(absent)}")
    return tables, learners


def find_learner(wanted: str, learners: Sequence[str]) -> str:
    """Return the learner that has this name or number from 1, or that alone starts so."""
    if wanted.isdecimal() and 1 <= int(wanted) <= len(learners):
        return learners[int(wanted) - 1]
    starting = [name for name in learners if f"{name} ".startswith(f"{wanted} ")]
    if wanted in learners or len(starting) == 1:
        return wanted if wanted in learners else starting[0]
    remedy = (
        f"give a number from 1 to {len(learners)}, or one of {quote_list(starting or learners)}"
    )
    raise UsageError(f"the base {quote(wanted)} is not one learner; {remedy}")


class _Scores:
    """One metric's known values: for each dataset and learner, the row of each trial."""

    def __init__(self, records: Records, metric: str, rows: list[int]) -> None:
        self.metric, self.values = metric, records.numbers(metric)
        self.sizes = records.numbers(columns.TEST_SIZE), records.numbers(columns.TRAINING_SIZE)
        self.by_cell: dict[tuple[str, str], dict[tuple[str, str], int]] = {}
        for row in np.array(rows, dtype=int)[~np.isnan(self.values[rows])].tolist():
            cell = records.datasets[row], records.learners[row]
            self.by_cell.setdefault(cell, {})[records.trials[row]] = row

    def cell(self, dataset: str, learner: str, base: str, level: float) -> Cell:
        """Return the scores of `learner` on `dataset`, tested against `base` at some `level`."""
        own, theirs = self.by_cell[dataset, learner], self.by_cell.get((dataset, base), {})
        values = self.values[list(own.values())]
        cell = Cell(len(values), *statistics.mean_and_deviation(values))
        pairs = np.array([(row, theirs[trial]) for trial, row in own.items() if trial in theirs])
        if learner == base or not len(pairs):
            return cell
        ours, others = self.values[pairs.T]
        # Two ways to the same answer differ in their last bits, and that is no difference.
        differences = np.where(np.abs(ours - others) <= 1e-12 * np.abs(others), 0, ours - others)
        return replace(
            cell,
            difference=statistics.corrected_t_test(differences, self._test_ratio(theirs), level),
        )

    def _test_ratio(self, trials: dict[tuple[str, str], int]) -> float:
        test, training = (sizes[list(trials.values())].sum() for sizes in self.sizes)
        if training > 0 and test >= 0:
            return float(test / training)
        if (folds := len({fold for _, fold in trials})) > 1:
            return 1 / (folds - 1)
        raise DataError(
            f"the corrected test needs the columns {columns.TRAINING_SIZE} and {columns.TEST_SIZE}"
        )


def _table(scores: _Scores, kind: str, base: str, options: AnalysisOptions) -> Table:
    datasets, learners = (list(dict.fromkeys(names)) for names in zip(*scores.by_cell, strict=True))
    if base not in learners:
        if options.base != "1":
            note(f"{base} has no results for a {kind} class, so there the base is {learners[0]}")
        base = learners[0]
    learners = [base, *(name for name in learners if name != base)]
    keys = [(d, name) for d in datasets for name in learners if (d, name) in scores.by_cell]
    cells = {key: scores.cell(*key, base, options.significance) for key in keys}
    sign = 1 if options.prefers_higher(scores.metric) else -1
    cells |= _with_verdicts(cells, sign, options)
    means = np.array([_comparable_means([cells.get((d, n)) for n in learners]) for d in datasets])
    ranking = _ranking(sign * means, learners, options)
    return Table(scores.metric, sign > 0, kind, datasets, learners, cells, ranking)


def _comparable_means(row: list[Cell | None]) -> list[float]:
    """Return the means on one dataset, or all NaN unless the learners have as many results."""
    is_even = len({cell.count if cell else 0 for cell in row}) == 1
    return [cell.mean if cell and is_even else math.nan for cell in row]


def _with_verdicts(cells: dict[Any, Cell], sign: int, options: AnalysisOptions) -> dict[Any, Cell]:
    tested = {
        key: cell.difference
        for key, cell in cells.items()
        if cell.difference and cell.difference.p >= 0
    }
    p_values = np.array([difference.p for difference in tested.values()])
    adjusted = statistics.holm(p_values) if options.holm else p_values
    return {
        key: replace(
            cells[key],
            adjusted_p=p,
            verdict=SAME
            if p > options.significance
            else BETTER
            if sign * difference.mean > 0
            else WORSE,
        )
        for (key, difference), p in zip(tested.items(), adjusted.tolist(), strict=True)
    }


def _ranking(scores: Floats, learners: list[str], options: AnalysisOptions) -> Ranking | None:
    complete = scores[~np.isnan(scores).any(axis=1)]
    if len(learners) < 2 or not len(complete):
        return None
    ranked = statistics.ranks(complete)
    distance = statistics.critical_difference(len(learners), len(complete), options.significance)
    averages = dict(zip(learners, ranked.mean(axis=0).tolist(), strict=True))
    return Ranking(len(complete), averages, *statistics.friedman(ranked), distance)
