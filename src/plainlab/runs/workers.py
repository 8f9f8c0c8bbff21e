"""Running jobs side by side, on this machine's cores or on a Dask cluster. One failure stops no other job."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from plainlab.errors import PlainlabError
from plainlab.progress import note
from plainlab.runs.jobs import Job

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "RAYON_NUM_THREADS",
)

AnyJob = TypeVar("AnyJob", bound=Job)
Task = Callable[[AnyJob, Mapping[str, str], Callable[[], bool]], None]  # as `run_job` is
Submit = Callable[[Any], Future[None]]


def run_all(
    task: Task[AnyJob], jobs: Sequence[AnyJob], at_once: int | None, scheduler: str | None
) -> list[AnyJob]:
    """Run every job, telling how each ends. Returns those that failed."""
    if not jobs:
        return []
    if scheduler:
        at_once = at_once or len(jobs)
        pool = _cluster(task, scheduler)
    else:
        at_once = min(at_once or 1, len(jobs), cores())
        pool = _this_machine(task, at_once)
    waiting, failed = list(reversed(jobs)), []
    running: dict[Future[None], tuple[AnyJob, float]] = {}
    with pool as submit:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.pop()
                print(f"{job.name}: {'submitted' if scheduler else 'running'}", flush=True)
                running[submit(job)] = job, time.monotonic()
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                job, started = running.pop(future)
                if future.cancelled():
                    raise PlainlabError(f"Lost the scheduler at {scheduler}. The same command resumes.")
                if error := future.exception():
                    failed.append(job)
                    cause = f"{job.name} failed: {type(error).__name__}: {error}"
                    note(f"plainlab: {error if isinstance(error, PlainlabError) else cause}")
                else:
                    seconds = time.monotonic() - started
                    print(f"{job.name}: done in {seconds:.0f} s, saved in {job.folder}", flush=True)
    return failed


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _this_machine(task: Task[Any], at_once: int) -> Iterator[Submit]:
    """Threads are enough, as the work is in the kernels, which then die with this process."""
    environment = dict.fromkeys(THREAD_VARIABLES, str(cores() // at_once)) if at_once > 1 else {}
    stop = threading.Event()
    with ThreadPoolExecutor(at_once) as executor:
        try:
            yield lambda job: executor.submit(task, job, environment, stop.is_set)
        finally:
            stop.set()


@contextmanager
def _cluster(task: Task[Any], scheduler: str) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError:
        raise PlainlabError('--scheduler needs Dask. In a clone, run: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError):
        raise PlainlabError(
            f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` prints, "
            "such as tcp://HOST:8786."
        ) from None
    with client:
        if not client.nthreads():
            note("The scheduler has no workers yet. Waiting for one.")
        yield partial(client.get_executor(pure=False).submit, _on_worker, task)


def _on_worker(task: Task[AnyJob], job: AnyJob) -> None:
    """A job takes one of a worker's threads, and so one core, unless the worker's OMP_NUM_THREADS is more."""
    from distributed import get_worker

    if not (job.caller / job.notebook).is_file():
        raise PlainlabError(
            f"{job.name} failed: the worker cannot see {job.caller / job.notebook}. "
            "Workers must share your file system, at the same paths."
        )
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    environment = dict.fromkeys(THREAD_VARIABLES, os.environ.get("OMP_NUM_THREADS", "1"))
    task(job, environment, lambda: state.state == "cancelled")  # as it is once the caller has gone
