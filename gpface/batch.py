"""Classifies many files, in order: on this machine's cores, or on a Dask cluster."""

import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.model import Model
from gpface.options import ClassifyOptions
from gpface.pipeline import Pipeline
from gpface.results import Classification
from gpface.threads import use_one_thread_per_picture

T = TypeVar("T")
Outcome = Classification | GpfaceError
# A file, its content, or why that could not be read.
Source = Path | bytes | GpfaceError

# Threads start at once but share the interpreter's lock. A process takes as long to start as some
# hundred photos take to classify.
_FILES_WORTH_PROCESSES = 1000
_FILES_A_TASK, _BYTES_A_TASK = 16, 32 * 2**20


@dataclass(frozen=True)
class Job:
    """Everything that an answer depends on, so that a worker needs no store."""

    pipeline: Pipeline
    model: Model
    also: Sequence[Model]
    options: ClassifyOptions

    def answer(self, source: Source) -> Outcome:
        if isinstance(source, GpfaceError):
            return source
        try:
            return self.pipeline.classify(self.model, source, also=self.also, **vars(self.options))
        except GpfaceError as error:
            # A copy, since the traceback holds on to the pixels.
            return type(error)(*error.args)


def on_this_machine(job: Job, files: Sequence[Path]) -> Generator[Outcome]:
    cores = 1
    if len(files) > 1:
        use_one_thread_per_picture()
        cores = usable_cores()
    if cores == 1:
        yield from map(job.answer, files)
    elif len(files) < _FILES_WORTH_PROCESSES:
        with futures.ThreadPoolExecutor(cores) as threads:
            alone = ([file] for file in files)
            yield from _in_order(lambda b: threads.submit(_answer_each, job, b), alone, cores)
    else:
        from multiprocessing import get_context

        start = get_context("spawn"), _start_worker, (pickle.dumps(job),)
        with futures.ProcessPoolExecutor(cores, *start) as processes:
            yield from _in_order(lambda b: processes.submit(_answer_here, b), _tasks(files), cores)


def on_cluster(job: Job, files: Sequence[Path], client: Any) -> Generator[Outcome]:
    """Files are read here and sent with the tasks, so the workers need no shared disk."""
    # As a task, it reaches each worker once, and the scheduler can remake it if that one dies.
    sent = client.submit(_open_job, pickle.dumps(job), pure=False)
    yield from _in_order(
        lambda task: client.submit(_answer_each, sent, task, pure=False),
        _tasks(map(_content, files)),
        max(1, sum(client.nthreads().values())),
    )


def usable_cores() -> int:
    """Within a container's quota, if there is one."""
    from joblib import cpu_count

    return cpu_count()


def _in_order(submit: Callable[[T], Any], tasks: Iterable[T], workers: int) -> Iterator[Outcome]:
    """Only a few tasks wait at a time, so memory is flat and Ctrl-C is prompt."""
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) > 3 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _tasks(sources: Iterable[Source]) -> Iterator[list[Source]]:
    task: list[Source] = []
    for source in sources:
        task.append(source)
        size = sum(len(one) for one in task if isinstance(one, bytes))
        if len(task) == _FILES_A_TASK or size > _BYTES_A_TASK:
            yield task
            task = []
    if task:
        yield task


def _content(file: Path) -> Source:
    try:
        return read_file(file)
    except GpfaceError as error:
        return error


def _answer_each(job: Job, sources: Iterable[Source]) -> list[Outcome]:
    return [job.answer(source) for source in sources]


def _open_job(pickled: bytes) -> Job:
    use_one_thread_per_picture()
    return pickle.loads(pickled)


_this_process: list[Job] = []


def _start_worker(pickled: bytes) -> None:
    """The parent alone hears Ctrl-C, and no worker outlives it."""
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()
    _this_process.append(_open_job(pickled))


def _answer_here(sources: list[Source]) -> list[Outcome]:
    return _answer_each(_this_process[0], sources)
