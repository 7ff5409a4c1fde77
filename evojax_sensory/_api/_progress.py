"""Shows what an experiment is doing, how far it has come, and the time left."""

import contextlib
import datetime
import threading
import time
from collections.abc import Callable, Iterator

import jax
import rich.progress
from rich.console import Console

from ..experiments.run import Progress

_TICK_SECONDS = 0.25
_FIRST_LINE_SECONDS = 5.0
_LINE_SECONDS = 10.0
_STILL_SECONDS = 2.0  # without a generation, after which the time left says nothing of what is going on
_LONG_COMPILATION_SECONDS = 60.0
_COMPILATION_EVENTS = "/jax/core/compile/"  # tracing, lowering and compiling


@contextlib.contextmanager
def progress_display(name: str, wanted: bool = True) -> Iterator[Progress | None]:
    """Show progress while the block runs. It yields the function that a `Runner` reports to, if it is wanted."""
    if not wanted:
        yield None
        return
    with _compilations() as is_compiling:
        display = _Display(name, is_compiling)
        with display.showing_bar(), _ticking(display.refresh):
            yield display.update
    display.finish()


class Account:
    """How far an experiment has come, and at what pace. Generations are summed over its runs."""

    def __init__(self, now: float) -> None:
        self.done = 0
        self.total: int | None = None
        self._done_at_first = 0  # more than none, if the experiment was resumed
        self._last_moved_at = now
        self._pace_measured_from = now

    def update(self, done: int, total: int, now: float) -> None:
        if self.total is None:
            self._done_at_first = done
        elif done != self.done:
            self._last_moved_at = now
        if done == self._done_at_first:  # still compiling, which says nothing about the pace
            self._pace_measured_from = now
        self.done = done
        self.total = total

    @property
    def has_begun(self) -> bool:
        return self.done > self._done_at_first

    def describe(self, now: float, is_compiling: bool) -> str:
        still_for = now - self._last_moved_at
        if is_compiling and (still_for > _STILL_SECONDS or not self.has_begun):
            text = f"compiling, {_as_time(still_for)} so far"
            if still_for > _LONG_COMPILATION_SECONDS:
                text += " (`evojax-sensory check` looks for a long Python loop)"
            return text
        if self.done == self.total:
            return "scoring the champions"
        if self.total is None or not self.has_begun:
            return "starting"
        percent = 100 * self.done // self.total
        seconds_per_generation = (self._last_moved_at - self._pace_measured_from) / (self.done - self._done_at_first)
        seconds_left = seconds_per_generation * (self.total - self.done)
        return f"{percent}% done, {_as_time(seconds_left)} left"


class _Display:
    """A bar on a terminal, and an occasional line in a log or a notebook, where a bar would need ipywidgets."""

    def __init__(self, name: str, is_compiling: Callable[[], bool]) -> None:
        self._name = name
        self._is_compiling = is_compiling
        self._account = Account(time.monotonic())
        self._next_line_at = time.monotonic() + _FIRST_LINE_SECONDS
        self._console = Console(stderr=True, force_jupyter=False, markup=False, highlight=False)
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            disable=not self._console.is_terminal,
            transient=True,
        )
        self._row = self._bar.add_task(name, total=None)

    def showing_bar(self) -> contextlib.AbstractContextManager[object]:
        return self._bar if self._console.is_terminal else contextlib.nullcontext()

    def update(self, done: int, total: int) -> None:
        had_begun = self._account.has_begun
        self._account.update(done, total, time.monotonic())
        if self._account.has_begun and not had_begun:  # the first estimate of the time left is not kept waiting
            self._next_line_at = 0
            self.refresh()

    def refresh(self) -> None:
        now = time.monotonic()
        text = f"{self._name}: {self._account.describe(now, self._is_compiling())}"
        self._bar.update(self._row, description=text, completed=self._account.done, total=self._account.total)
        if not self._console.is_terminal and now > self._next_line_at:
            self._console.print(text, soft_wrap=True)
            self._next_line_at = now + _LINE_SECONDS

    def finish(self) -> None:
        if self._account.total:
            self._console.print(f"{self._name}: 100% done")


@contextlib.contextmanager
def _compilations() -> Iterator[Callable[[], bool]]:
    """A test of whether JAX is compiling, in any thread. JAX tells of a start as a scalar, and an end as a duration."""
    under_way: list[str] = []

    def started(event: str, value: float, **details: object) -> None:
        if event.startswith(_COMPILATION_EVENTS):
            under_way.append(event)

    def ended(event: str, duration_secs: float, **details: object) -> None:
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
    """Call `tick` in a thread of its own, since nothing else is heard from while a program compiles."""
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
