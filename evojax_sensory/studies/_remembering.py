"""Analyses that a study's claims, tables and figures all draw on."""

import copy
import functools
import weakref
from collections.abc import Callable, Hashable
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from ..errors import recorded_warnings, repeat_warnings
from ..experiments.results import Results

Options = ParamSpec("Options")
Found = TypeVar("Found")


class _Answer(NamedTuple, Generic[Found]):
    found: Found
    notices: list[Warning]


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
            repeat_warnings(known[question].notices)
        else:
            with recorded_warnings() as notices:
                found = analysis(results, *options, **named)
            known[question] = _Answer(found, notices)
        not_copied = {id(results): results}
        return copy.deepcopy(known[question].found, not_copied)

    return remembering
