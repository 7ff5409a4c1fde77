"""Staying responsive during long work: hearing signals while compiled code runs, and writing while it computes."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

import jax

T = TypeVar("T")


class Interruptible:
    """Calls compiled code in another thread. That code cannot hear Ctrl-C, but a thread that only waits for it can."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        def until_ready() -> T:
            result: T = jax.block_until_ready(function(*arguments))
            return result

        return self._thread.submit(until_ready).result()

    def close(self) -> None:
        """A call that was interrupted is not waited for."""
        self._thread.shutdown(wait=False)


class Background:
    """A context that does one job at a time in another thread. A failure is raised by the next job, or at the end."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None

    def start(self, function: Callable[..., None], *arguments: Any) -> None:
        self._finish()
        self._job = self._thread.submit(function, *arguments)

    def _finish(self) -> None:
        job = self._job
        self._job = None
        if job is not None:
            job.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        try:
            self._finish()
        finally:
            self._thread.shutdown()


@contextlib.contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """A scheduler's SIGTERM saves the runs, as Ctrl-C does. Only the main thread may handle signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    if previous is None:  # it was not installed from Python
        previous = signal.SIG_DFL
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
