"""Where training runs: this machine's memory, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from joblib import parallel_config

from training.errors import ClusterError


def memory_limit() -> int:
    """Bytes that this process could take, within its container's limit if it has one."""
    available: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available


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
    with client, parallel_config(backend="dask", n_jobs=-1):
        yield
