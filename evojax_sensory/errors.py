"""What users are told when something is wrong, or worth knowing."""

import contextlib
import difflib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import cast


class InputError(ValueError):
    """A file, setting or task that cannot be used. The message names it, the cause and the fix."""


class NotFinished(InputError):
    """Something was asked of runs that have yet to end."""


class TaskChanged(InputError):
    """Stored animals would not behave under today's code as they did when they evolved."""


class RunsFailed(RuntimeError):
    """No run could go on, because no individual had a finite fitness."""


class Notice(UserWarning):
    """Something that does not stop the work, but bears on how its results should be read."""


def notify(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=3)


@contextlib.contextmanager
def recorded_warnings() -> Iterator[list[Warning]]:
    """For a cache, which must `repeat_warnings` whenever it gives a result again.

    The list holds the block's warnings once it has ended. They are passed on then, even if it failed.
    """
    recorded: list[Warning] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Notice)  # this caller may ignore what a later one wants to hear
            yield recorded
    finally:
        recorded += [cast(Warning, warning.message) for warning in caught]
        repeat_warnings(recorded)


def repeat_warnings(recorded: Iterable[Warning]) -> None:
    for warning in recorded:
        # All are given from this one line, so that Python's default filter sees a repeated notice as such.
        warnings.warn(warning, stacklevel=1)


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a misspelt name, which suggests the nearest valid one."""
    options = list(known)
    nearest = difflib.get_close_matches(name.lower(), options, n=1)
    if not nearest:  # it may be one word of a dotted name
        nearest = [option for option in options if name.lower() in option.split(".")]
    choices = ", ".join(options) if options else "none"
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {choices}."
    return InputError(f"There is no {what} {name!r}. {hint}")


def listed(names: Sequence[str], most: int = 20) -> str:
    """For a message, which should not run on for pages."""
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most} more"
