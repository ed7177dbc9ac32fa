"""Who won: each learner against a base on each dataset, and ranks over the datasets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, UsageError, did_you_mean, note, quote, quote_list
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
        f"A column of the results, or {', '.join(columns.SHORT_NAMES)}. Default: accuracy or rmse.",
        default=None,
        metavar="NAME",
    )
    base: str = option(
        "-b", "The learner to compare with: a name or number.", default="1", metavar="LEARNER"
    )
    significance: float = option(
        "-S", "The level of the tests.", default=0.05, minimum=1e-9, maximum=0.5
    )
    holm: bool = option("", "Correct each table's p-values by Holm's method.", default=False)


@dataclass(frozen=True)
class Cell:
    count: int
    mean: float
    deviation: float
    difference: Difference | None = None
    """From the base, where the two can be paired."""
    adjusted_p: float = math.nan
    verdict: str = ""


@dataclass(frozen=True)
class Ranking:
    datasets: int
    """How many have results of every learner."""
    average_ranks: dict[str, float]
    friedman: float
    p: float
    critical_difference: float


@dataclass(frozen=True)
class Table:
    metric: str
    kind: str
    datasets: list[str]
    learners: list[str]
    """The base comes first."""
    cells: dict[tuple[str, str], Cell]
    ranking: Ranking | None

    @property
    def higher_is_better(self) -> bool:
        return columns.higher_is_better(self.metric)

    def tally(self, learner: str) -> tuple[int, ...]:
        verdicts = [cell.verdict for (_, name), cell in self.cells.items() if name == learner]
        return tuple(map(verdicts.count, (BETTER, SAME, WORSE)))


@dataclass(frozen=True, repr=False)
class Analysis:
    tables: list[Table]
    learners: list[str]
    """In the order of the results, which numbers them."""
    options: AnalysisOptions

    def rows(self) -> Iterator[dict[str, Any]]:
        """Everything, as one record for each dataset and learner."""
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
        import pandas as pd

        return pd.DataFrame(self.rows())

    def text(self, format: str = "text", **style: Any) -> str:
        """As "text", "csv", "markdown", "latex", "json" or "html"."""
        from arfflin.report.analysis.formats import rendered

        return rendered(self, format, **style)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.text("html", whole_page=False)


def analyse(results: Any, **options: Any) -> Analysis:
    """Compare the learners in a results file or DataFrame, ours or Weka's.

    The options are `metric`, `base`, `significance` and `holm`.
    """
    if isinstance(options.get("base"), int):
        options["base"] = str(options["base"])
    return analysis_of(Records.of(results), AnalysisOptions.create(options))


def analysis_of(records: Records, options: AnalysisOptions) -> Analysis:
    learners = list(dict.fromkeys(records.learners))
    base = find_learner(options.base, learners)
    chosen = options.metric and find_metric(options.metric, records.metrics)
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
        raise DataError(f"no row has a figure for {wanted}; see --metric", records.table.source)
    if not chosen and (absent := [n for n in learners if all(n not in t.learners for t in tables)]):
        note(f"left out, as they have no results: {quote_list(absent)}")
    return Analysis(tables, learners, options)


def find_learner(wanted: str, learners: Sequence[str]) -> str:
    """By name, by number from 1, or by the start of one name alone."""
    if wanted.isdecimal() and 1 <= int(wanted) <= len(learners):
        return learners[int(wanted) - 1]
    starting = [name for name in learners if f"{name} ".startswith(f"{wanted} ")]
    if wanted in learners or len(starting) == 1:
        return wanted if wanted in learners else starting[0]
    remedy = (
        f"give a number from 1 to {len(learners)}, or one of {quote_list(starting or learners)}"
    )
    raise UsageError(f"the base {quote(wanted)} is not one learner; {remedy}")


def find_metric(wanted: str, metrics: Sequence[str]) -> str:
    known = {name.lower(): name for name in metrics}
    name = columns.SHORT_NAMES.get(wanted.lower(), wanted).lower()
    if name not in known:
        remedy = did_you_mean(wanted, metrics, f"there are {quote_list(metrics[2:])}")
        raise UsageError(f"the results have no metric {quote(wanted)}{remedy}")
    return known[name]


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
    sign = 1 if columns.higher_is_better(scores.metric) else -1
    cells |= _with_verdicts(cells, sign, options)
    means = np.array([_comparable_means([cells.get((d, n)) for n in learners]) for d in datasets])
    return Table(
        scores.metric, kind, datasets, learners, cells, _ranking(sign * means, learners, options)
    )


def _comparable_means(row: list[Cell | None]) -> list[float]:
    """None of them, unless each learner has as many results on the dataset as the others."""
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
