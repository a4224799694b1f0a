"""Where training runs: this machine's memory, or a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from joblib import delayed, parallel_config

from gpface_training.errors import ClusterError


def memory_limit() -> int:
    """Bytes that this process could take, within its container's limit if it has one."""
    available: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available


def task(function: Callable[..., Any], *arguments: Any) -> Any:
    """A job for `joblib.Parallel` that survives the loss of a Dask worker.

    joblib would put large arguments on one worker, and wait for ever if that one died. Bound to
    the function, they stay with the scheduler, which can hand them to another.
    """
    return delayed(partial(function, *arguments))()


@contextmanager
def computing_on(scheduler: str | None) -> Iterator[None]:
    """Inside this, joblib's tasks go to the Dask scheduler at that address, if one is given."""
    if scheduler is None:
        yield
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, parallel_config(backend="dask", n_jobs=-1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield
