"""Run every learner in a TOML file on every dataset in it, and compare the learners."""

from arfflin.api.analyse import analyse
from arfflin.cli.analyse import TableOptions, present
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.common.errors import ArfflinError, UsageError, pluralize
from arfflin.common.options import Options, option
from arfflin.common.text import format_table
from arfflin.experiment.analysis import AnalysisOptions, find_learner
from arfflin.experiment.columns import TIMES, TRAINING_SIZE, column_of, find_column, measure_named
from arfflin.experiment.plan import Job, Plan, journal_path, make_plan
from arfflin.experiment.runner import run_plan

USAGE = "arfflin experiment FILE.toml [OPTIONS]"


class RunningOptions(Options):
    """Where and how to run:"""

    dry_run: bool = option(
        "", "Check the experiment file and list its jobs, but run none.", default=False
    )
    jobs: int | None = option(
        "-j",
        "The number of processes. Default: one for each core, if that saves time.",
        default=None,
        minimum=1,
    )
    scheduler: str | None = option(
        "", "Run the jobs on the Dask cluster at this address.", default=None, metavar="ADDRESS"
    )
    measure: tuple[str, ...] = option(
        "",
        "Record this measure as well as those that the experiment file names.",
        default=(),
        metavar="NAME",
    )
    as_weka: bool = option(
        "", "Give Weka's results, even where arfflin's default results are better.", default=False
    )

    def validate(self) -> None:
        if self.jobs and self.scheduler:
            raise UsageError("--jobs is for this machine and --scheduler for a cluster; choose one")


def command(given: list[str]) -> None:
    """Run `arfflin experiment` with the words that follow it."""
    words = Words(given, RunningOptions, AnalysisOptions, TableOptions, PluginOptions)
    words.exit_if_help(USAGE, __doc__)
    [path] = words.arguments(USAGE, 1, 1)
    running, comparing, style = (
        words.options(RunningOptions),
        words.options(AnalysisOptions),
        words.options(TableOptions),
    )
    with plugins_in_use(words):
        plan = _checked_plan(path, running, comparing, style)
        completed = None if running.dry_run else run_plan(plan, running.jobs, running.scheduler)
    if completed is None:
        show(_job_list(plan))
        return
    table, failures = completed
    if failures < len(plan.jobs):
        present(analyse(table, **comparing.option_values()), style)
    if failures:
        failed = f"{failures:,} of {pluralize(len(plan.jobs), 'job')} failed"
        raise ArfflinError(
            f"{failed}, as {plan.results} records; the same command tries them again"
        )


def _checked_plan(
    path: str, running: RunningOptions, comparing: AnalysisOptions, style: TableOptions
) -> Plan:
    """Return the plan. The analysis's flags are checked too, lest a slip surface hours later."""
    changes = {"as_weka": True} if running.as_weka else {}
    plan = make_plan(path, changes, running.measure, comparing.metric)
    find_learner(comparing.base, list(dict.fromkeys(job.spec.name for job in plan.jobs)))
    if comparing.metric:
        comparing.prefers_higher(_planned_column(comparing.metric, plan))
    inputs = [path, plan.results and journal_path(plan.results)]
    inputs += {job.dataset.path for job in plan.jobs}
    refuse_overwriting({"the key results": plan.results, "--html": style.html}, inputs)
    return plan


def _planned_column(metric: str, plan: Plan) -> str:
    """Return the column that `metric` will have in the results, or raise an error if none."""
    scored = dict.fromkeys(column for job in plan.jobs for column in job.scoring.measures)
    if (measure := measure_named(metric)) and column_of(measure) not in scored:
        raise UsageError(f"{metric} scores no dataset's kind of class; choose another --metric")
    return find_column(metric, [TRAINING_SIZE, *scored, *(TIMES if plan.settings.timings else ())])


def _job_row(job: Job) -> list[str]:
    folds = job.scoring.folds
    test = f"{folds} folds" if folds > 1 else str(job.scoring.resampling)
    return [job.dataset.name, job.spec.name, str(job.run), test]


def _job_list(plan: Plan) -> str:
    rows = [["Dataset", "Learner", "Run", "Test"], *map(_job_row, plan.jobs)]
    parts = [
        format_table(rows, left=(0, 1, 3)),
        "\n".join(f"Skipped {pair}" for pair in plan.skipped),
        f"{pluralize(len(plan.jobs), 'job')}; the results would go to {plan.results}\n",
    ]
    return "\n\n".join(filter(None, parts))
