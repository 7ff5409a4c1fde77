"""Shows how far an experiment has come, and the time left."""

import contextlib
import datetime
import time
from collections.abc import Iterator

from rich import progress as columns
from rich.console import Console

from .experiments import Progress

_LINE_SECONDS = 10.0


@contextlib.contextmanager
def progress_display(name: str) -> Iterator[Progress]:
    """A bar on a terminal, and an occasional line in a log or a notebook, where a bar would need ipywidgets."""
    console = Console(stderr=True, force_jupyter=False)
    live = console.is_terminal
    parts = (columns.TextColumn("{task.description}", markup=False), columns.BarColumn(), columns.TaskProgressColumn())
    bar = columns.Progress(*parts, console=console, disable=not live, refresh_per_second=4)
    row = bar.add_task(f"{name}: compiling", total=None)
    began, first, next_line = 0.0, None, 0.0

    def show(done: int, total: int) -> None:
        nonlocal began, first, next_line
        now = time.monotonic()
        if first is None or done == first:  # still compiling, which says nothing about the pace
            began, first = now, done
            next_line = now + 1
            return
        left = datetime.timedelta(seconds=round((now - began) / (done - first) * (total - done)))
        bar.update(row, description=f"{name}: {left} left", completed=done, total=total)
        if not live and (now > next_line or done == total):
            console.print(f"{name}: {done / total:.0%} done, {left} left", markup=False, highlight=False)
            next_line = now + _LINE_SECONDS if done < total else float("inf")

    with bar:
        yield show
