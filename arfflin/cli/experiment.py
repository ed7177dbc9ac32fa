"""Run every learner of a TOML file on every dataset, and say who won."""

from arfflin.cli.analyse import TableOptions, present
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.common.errors import ArfflinError, UsageError, pluralize
from arfflin.common.options import Options, option
from arfflin.common.text import format_table
from arfflin.experiment.analysis import AnalysisOptions, analysis_of, find_learner, find_metric
from arfflin.experiment.columns import all_metrics
from arfflin.experiment.plan import Plan, journal_path
from arfflin.experiment.records import Records
from arfflin.experiment.runner import run_plan

USAGE = "arfflin experiment FILE.toml [OPTIONS]"


class RunningOptions(Options):
    """Where and how to run:"""

    dry_run: bool = option("", "Check the file and list the jobs, but run none.", default=False)
    jobs: int | None = option(
        "-j", "Processes to use. Default: all cores, where that pays.", default=None, minimum=1
    )
    scheduler: str | None = option("", "Run on this Dask cluster.", default=None, metavar="ADDRESS")
    as_weka: bool = option("", "Give Weka's answers, even where they are worse.", default=False)

    def validate(self) -> None:
        if self.jobs and self.scheduler:
            raise UsageError("--jobs is for this machine and --scheduler for a cluster; choose one")


def command(given: list[str]) -> None:
    words = Words(given, RunningOptions, AnalysisOptions, TableOptions, PluginOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
        return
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
    if completed.failures < len(plan.jobs):
        present(analysis_of(Records.of(completed.table), comparing), style)
    if completed.failures:
        failed = f"{completed.failures:,} of {pluralize(len(plan.jobs), 'job')} failed"
        raise ArfflinError(
            f"{failed}, as {plan.results} records; the same command tries them again"
        )


def _checked_plan(
    path: str, running: RunningOptions, comparing: AnalysisOptions, style: TableOptions
) -> Plan:
    """The flags for the analysis are checked too, so that a slip does not surface hours later."""
    plan = Plan.from_file(path, {"as_weka": True} if running.as_weka else {})
    find_learner(comparing.base, [spec.name for spec in plan.specs])
    if comparing.metric:
        find_metric(comparing.metric, all_metrics(plan.settings.timings))
    own_files = [path, plan.results, plan.results and journal_path(plan.results)]
    refuse_overwriting({"--html": style.html}, [*own_files, *{j.dataset.path for j in plan.jobs}])
    return plan


def _job_list(plan: Plan) -> str:
    rows = [[job.dataset.name, job.spec.name, str(job.run), str(job.protocol)] for job in plan.jobs]
    table = format_table([["Dataset", "Learner", "Run", "Test"], *rows], left=(0, 1, 3))
    return f"{table}\n\n{pluralize(len(rows), 'job')}; the results would go to {plan.results}\n"
