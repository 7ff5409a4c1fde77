"""Shows what an experiment is doing, how far it has come, and the time left."""

import contextlib
import datetime
import threading
import time
from collections.abc import Callable, Iterator

import jax
from rich import progress as columns
from rich.console import Console

from .experiments import Progress

_TICK_SECONDS = 0.25
_FIRST_LINE_SECONDS = 5.0
_LINE_SECONDS = 10.0
_STILL_SECONDS = 2.0  # without a generation, after which the time left says nothing of what is going on
_LONG_COMPILATION_SECONDS = 60.0
_COMPILATION_EVENTS = "/jax/core/compile/"  # tracing, lowering and compiling


class Account:
    """What there is to say of an experiment at any moment."""

    def __init__(self, now: float) -> None:
        self.done = 0
        self.total: int | None = None
        self._moved_at = now
        self._paced_from = now
        self._done_at_first = 0

    def update(self, done: int, total: int, now: float) -> None:
        if self.total is None:
            self._done_at_first = done
        elif done != self.done:
            self._moved_at = now
        if done == self._done_at_first:  # still compiling, which says nothing about the pace
            self._paced_from = now
        self.done = done
        self.total = total

    @property
    def has_begun(self) -> bool:
        return self.done > self._done_at_first

    def describe(self, now: float, is_compiling: bool) -> str:
        still_for = now - self._moved_at
        if is_compiling and (still_for > _STILL_SECONDS or not self.has_begun):
            text = f"compiling, {_as_time(still_for)} so far"
            if still_for > _LONG_COMPILATION_SECONDS:
                text += " (`evojax-sensory check` looks for a long Python loop)"
            return text
        if self.done == self.total:
            return "scoring the champions"
        if self.total is None or not self.has_begun:
            return "starting"
        pace = (self._moved_at - self._paced_from) / (self.done - self._done_at_first)
        return f"{100 * self.done // self.total}% done, {_as_time(pace * (self.total - self.done))} left"


@contextlib.contextmanager
def progress_display(name: str, wanted: bool = True) -> Iterator[Progress | None]:
    """A bar on a terminal, and an occasional line in a log or a notebook, where a bar would need ipywidgets."""
    if not wanted:
        yield None
        return
    console = Console(stderr=True, force_jupyter=False, markup=False, highlight=False)
    parts = (columns.BarColumn(), columns.TextColumn("{task.description}", markup=False))
    bar = columns.Progress(*parts, console=console, disable=not console.is_terminal, transient=True)
    row = bar.add_task(name, total=None)
    account = Account(time.monotonic())
    next_line = time.monotonic() + _FIRST_LINE_SECONDS

    def refresh() -> None:
        nonlocal next_line
        now = time.monotonic()
        text = f"{name}: {account.describe(now, is_compiling())}"
        bar.update(row, description=text, completed=account.done, total=account.total)
        if not console.is_terminal and now > next_line:
            console.print(text, soft_wrap=True)
            next_line = now + _LINE_SECONDS

    def update(done: int, total: int) -> None:
        nonlocal next_line
        had_begun = account.has_begun
        account.update(done, total, time.monotonic())
        if account.has_begun and not had_begun:  # the first estimate of the time left is not kept waiting
            next_line = 0
            refresh()

    with bar if console.is_terminal else contextlib.nullcontext(), _compilations() as is_compiling, _ticking(refresh):
        yield update
    if account.total:
        console.print(f"{name}: 100% done")


@contextlib.contextmanager
def _compilations() -> Iterator[Callable[[], bool]]:
    """Tells whether JAX is compiling, in any thread. It announces each start as a scalar and each end as a duration."""
    under_way: list[str] = []

    def started(event: str, value: float, **details: str | int) -> None:
        if event.startswith(_COMPILATION_EVENTS):
            under_way.append(event)

    def ended(event: str, duration_secs: float, **details: str | int) -> None:
        with contextlib.suppress(ValueError):  # another event, or one that began before we listened
            under_way.remove(event)

    jax.monitoring.register_scalar_listener(started)
    jax.monitoring.register_event_duration_secs_listener(ended)
    try:
        yield lambda: bool(under_way)
    finally:
        jax.monitoring.unregister_scalar_listener(started)
        jax.monitoring.unregister_event_duration_listener(ended)


@contextlib.contextmanager
def _ticking(tick: Callable[[], None]) -> Iterator[None]:
    """In a thread of its own, since nothing else is heard from while a program compiles."""
    is_over = threading.Event()

    def keep_ticking() -> None:
        while not is_over.wait(_TICK_SECONDS):
            tick()

    ticker = threading.Thread(target=keep_ticking, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        is_over.set()
        ticker.join()


def _as_time(seconds: float) -> datetime.timedelta:
    return datetime.timedelta(seconds=round(seconds))
