"""Talking to a Dask scheduler that the user has named."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from arfflin.common.errors import ArfflinError, UsageError, note
from arfflin.common.paths import require_given

CONNECT_SECONDS = 10
MATCHED_PACKAGES = ("python", "distributed", "arfflin")


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """Yield a Dask client for the scheduler at `address`, and close it afterwards."""
    require_given(address, "the scheduler's address")
    try:
        import distributed
    except ImportError:
        raise UsageError('--scheduler needs Dask: pip install "arfflin[dask]"') from None
    # Dask's own log would bury the one line that says what went wrong.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = f"no Dask scheduler answers at {address} ({str(error).splitlines()[0]})"
        raise ArfflinError(f"{cause}; start one with `dask scheduler`") from None
    with client, warnings.catch_warnings(), _lost_scheduler_errors(client, address):
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            note(f"waiting for a worker; start one with `dask worker {address}`")
            client.wait_for_workers(1)
        require_same_versions(client.get_versions(packages=["arfflin"]))
        yield client


def require_same_versions(versions: dict[str, Any]) -> None:
    """Refuse a cluster that could not read our tasks, for which the command would wait for ever.

    `versions` is what a Dask client's `get_versions` returns.
    """

    def essentials(node: dict[str, Any]) -> dict[str, str]:
        found = {name: str(node["packages"].get(name) or "none") for name in MATCHED_PACKAGES}
        return found | {"python": ".".join(found["python"].split(".")[:2])}

    ours = essentials(versions["client"])
    workers = {f"the worker {address}": node for address, node in versions["workers"].items()}
    for who, node in {"the scheduler": versions["scheduler"], **workers}.items():
        for name, version in essentials(node).items():
            if version != ours[name]:
                cause = f"{who} has {name} {version}, and this machine has {ours[name]}"
                raise ArfflinError(f"{cause}; install the same version everywhere")


@contextmanager
def _lost_scheduler_errors(client: Any, address: str) -> Iterator[None]:
    """Blame the scheduler for any error once it is lost, as each of Dask's calls has its own."""
    from asyncio import CancelledError

    try:
        yield
    except (Exception, CancelledError) as error:
        if client.status == "running":
            raise
        remedy = "start it again, and repeat the command"
        raise ArfflinError(f"lost the Dask scheduler at {address}; {remedy}") from error


def finished_futures(futures: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Yield each Dask future and its result, in the order in which they finish."""
    import distributed

    for future in distributed.as_completed(futures, loop=futures[0].client.loop):
        yield future, result_of(future)


def result_of(future: Any) -> Any:
    """Wait for a Dask future and return its result. Any failure becomes an ArfflinError."""
    try:
        return future.result()
    except ArfflinError:
        raise
    except Exception as error:  # A lost scheduler, dying workers, or a worker's own error.
        cause = f"{type(error).__name__}: {(str(error).splitlines() or [''])[0][:200]}"
        remedy = "check that the scheduler is up, and that it and each worker have this arfflin"
        raise ArfflinError(f"the cluster failed ({cause}); {remedy}") from None
