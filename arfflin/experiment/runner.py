"""Running an experiment's plan, from wherever its journal says that it stopped."""

import os
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING, Any

from arfflin.common.errors import UsageError, note, pluralize, quote_list
from arfflin.common.files import PathLike
from arfflin.common.paths import require_given
from arfflin.common.progress import progress
from arfflin.data.dataset import Dataset
from arfflin.evaluation.advice import departure_notes
from arfflin.experiment.journal import open_journal
from arfflin.experiment.local import Finished, run_locally
from arfflin.experiment.plan import FROM_PYTHON, Job, Plan, make_plan
from arfflin.experiment.results import results_bytes, results_table

if TYPE_CHECKING:
    import pandas as pd


def run_plan(plan: Plan, cores: int | None, scheduler: str | None) -> tuple[Dataset, int]:
    """Run the jobs that the journal lacks, on some `cores` or on the cluster at `scheduler`.

    Writes any results file, and returns the table of results and the number of failed jobs.
    """
    require_given(scheduler, "the scheduler's address")
    for pair in plan.skipped:
        note(f"skipped {pair}")
    with open_journal(plan.results, plan.owner) as journal:
        if plan.owner == FROM_PYTHON:
            journal.require_related(plan.jobs)
        unique = {job.key: job for job in plan.jobs}
        waiting = [job for job in unique.values() if not journal.is_done(job)]
        if done := len(unique) - len(waiting):
            note(f"the journal has {done:,} of {pluralize(len(unique), 'job')} already")
        departures: dict[str, set[str]] = {}
        with closing(_finished(plan, waiting, cores, scheduler)) as finished:
            for job, outcome in progress(finished, "jobs", total=len(waiting)):
                journal.record(job, outcome)
                for reason in outcome.departures:
                    departures.setdefault(reason, set()).add(job.dataset.name)
        outcomes = [(job, journal.outcome(job)) for job in plan.jobs]
        table = results_table(outcomes, plan.settings.timings)
        if plan.results:
            journal.write_results(results_bytes(table, plan.results))
    for reason, datasets in sorted(departures.items()):
        note(*departure_notes([reason], prefix=f"on {quote_list(sorted(datasets))}, "))
    failures = Counter((j.spec.name, j.dataset.name, o.failure) for j, o in outcomes if o.failure)
    for (learner, dataset, cause), runs in failures.items():
        note(f"{learner} failed on {dataset} in {pluralize(runs, 'run')}: {cause}")
    return table, failures.total()


def _finished(plan: Plan, jobs: list[Job], cores: int | None, scheduler: str | None) -> Finished:
    if jobs and scheduler:
        from arfflin.experiment.cluster import run_on_cluster

        yield from run_on_cluster(jobs, scheduler, plan.settings.time_limit)
    elif jobs:
        yield from run_locally(jobs, cores, plan.settings.time_limit)


def run_experiment(
    file: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """Run an experiment from a TOML file, from its keys as keywords, or from both.

    Parameters:
        file: The TOML file.
        jobs: The number of processes. By default all cores are used, where that pays.
        scheduler: Instead, the address of a Dask cluster.
        settings: Keys that take precedence over the file's. A dataset may also be a Dataset or a
            DataFrame. Learners, measures and the resampling may be objects or classes, and the
            resampling may be a scikit-learn splitter.

    Returns:
        A row for each dataset, learner, run and fold. The rows of a job that failed have no
        metrics, and the cause in the column `Summary`.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    settings = {key: _plain(value) for key, value in settings.items()}
    frame = run_plan(make_plan(file, settings), jobs, scheduler)[0].to_pandas()
    numbered = [name for name in ("Key_Run", "Key_Fold") if name in frame]
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), str)).astype(
        dict.fromkeys(numbered, int)
    )


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
