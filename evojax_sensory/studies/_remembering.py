"""Analyses that a study's claims, tables and figures all draw on."""

import contextlib
import copy
import functools
import warnings
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from ..errors import Notice, notify
from ..experiments.results import Results

Options = ParamSpec("Options")
Found = TypeVar("Found")


class _Answer(NamedTuple, Generic[Found]):
    found: Found
    notices: list[str]


def once_for_results(
    analysis: Callable[Concatenate[Results, Options], Found],
) -> Callable[Concatenate[Results, Options], Found]:
    """Decorates a function of some results and of hashable options, so that it is worked out only once for them.

    Its answers are kept as long as those results. Every call gets a copy of its own, and gives the notices again.
    """
    answers = weakref.WeakKeyDictionary[Results, dict[Hashable, _Answer[Found]]]()

    @functools.wraps(analysis)
    def remembering(results: Results, /, *options: Options.args, **named: Options.kwargs) -> Found:
        known = answers.setdefault(results, {})
        question = (options, tuple(named.items()))
        if question in known:
            for message in known[question].notices:
                notify(message)
        else:
            with _noting_notices() as notices:
                found = analysis(results, *options, **named)
            known[question] = _Answer(found, notices)
        not_copied = {id(results): results}
        return copy.deepcopy(known[question].found, not_copied)

    return remembering


@contextlib.contextmanager
def _noting_notices() -> Iterator[list[str]]:
    """Gives a list that will hold the notices of the block. Every warning is passed on when the block ends."""
    notices: list[str] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Notice)  # one that is ignored now may be wanted by a later caller
            yield notices
    finally:
        for warning in caught:
            if not issubclass(warning.category, Notice):
                warnings.showwarning(warning.message, warning.category, warning.filename, warning.lineno)
            elif str(warning.message) not in notices:
                notices.append(str(warning.message))
        for message in notices:
            notify(message)
