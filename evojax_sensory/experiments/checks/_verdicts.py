"""What comes of one check."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Check(NamedTuple):
    """The outcome of one test of a task, with advice on what to change."""

    name: str
    outcome: Literal["passed", "warning", "failed", "skipped"]
    advice: str = ""


def verdict(name: str, faults: Sequence[str] = (), doubts: Sequence[str] = ()) -> Check:
    """A fault fails the check, and a doubt is a warning."""
    advice = "\n".join([*faults, *doubts])
    if faults:
        return Check(name, "failed", advice)
    if doubts:
        return Check(name, "warning", advice)
    return Check(name, "passed")
