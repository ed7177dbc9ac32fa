"""Running jobs on a Dask cluster whose workers share no disk with the client."""

import itertools
import pickle
import threading
from dataclasses import dataclass
from typing import Any

from arfflin.common.cluster import dask_client, finished_futures
from arfflin.data.dataset import Dataset
from arfflin.experiment.child import Child
from arfflin.experiment.code import PluginCode, plugin_code
from arfflin.experiment.local import Finished, batches
from arfflin.experiment.plan import Job, components_of
from arfflin.experiment.worker import Outcome

_thread = threading.local()


@dataclass(frozen=True)
class _Batch:
    """The arguments of `Child` and `Child.do` for several learners on one run of one dataset.

    It is a class because Dask would search a plain list or dict for tasks.
    """

    plugins: PluginCode
    time_limit: float | None
    identity: str
    jobs: list[bytes]


def _run_batch(data: Dataset, batch: _Batch) -> list[Outcome]:
    """Return the outcome of each job of `batch`, computed on a Dask worker.

    Each thread of the worker keeps a child process, and the child keeps the dataset.
    """
    child: Child | None = getattr(_thread, "child", None)
    if child is None or (child.plugins, child.time_limit) != (batch.plugins, batch.time_limit):
        if child:
            child.close()
        child = _thread.child = Child(batch.plugins, batch.time_limit, is_remote=True)
    return [child.do(batch.identity, data, job) for job in batch.jobs]


def run_on_cluster(jobs: list[Job], address: str, time_limit: float | None) -> Finished:
    """Run `jobs` on the scheduler at `address`, and yield each with its outcome as it ends.

    `time_limit` is in seconds for each job.
    """
    plugins = plugin_code(components_of(jobs))
    with dask_client(address) as client:
        submitted: dict[Any, list[Job]] = {}
        for identity, group in itertools.groupby(batches(jobs), lambda b: b[0].dataset.identity):
            same_data = list(group)
            # As a task, not scattered, so that the scheduler can make it again if a worker dies.
            data = client.submit(
                pickle.loads, pickle.dumps(same_data[0][0].dataset.load()), pure=False
            )
            for batch in same_data:
                work = _Batch(plugins, time_limit, identity, [job.pickled() for job in batch])
                submitted[client.submit(_run_batch, data, work, pure=False)] = batch
        for future, outcomes in finished_futures(list(submitted)):
            yield from zip(submitted.pop(future), outcomes, strict=True)
