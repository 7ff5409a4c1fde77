"""A task's or a study's own figures. A fault in their code is an `InputError` that says where it is."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, Protocol, cast, runtime_checkable

from matplotlib.figure import Figure

from .._catalogue import registered_figures
from ..errors import InputError
from ..experiments._diagnosis import explained
from ..settings import Configurable
from ..task import Illustration, Task
from ._figure_files import Drawing, FigureFormat, drawn

_LONGEST_CAUSE = 200  # characters of matplotlib's message


@runtime_checkable
class Illustrator(Protocol):
    """A task or a study."""

    def report_figures(self, *arguments: Any, **named: Any) -> Iterable[Illustration]: ...


def own_drawings(owner: Illustrator, figure_format: FigureFormat, *arguments: object) -> list[Drawing]:
    """What a task's or a study's `report_figures` gives for these arguments, drawn."""
    with explained(cast(Configurable, owner)):
        given = owner.report_figures(*arguments)
        illustrations = list(given) if isinstance(given, Iterable) else [given]
    if not all(_is_illustration(item) for item in illustrations):
        raise InputError(f"{_place(owner)}:\nIt must return a list of Illustration(title, caption, figure).")

    drawings = []
    for illustration in illustrations:
        try:
            drawings.append(drawn(illustration, figure_format))
        except Exception as error:
            in_one_line = " ".join(str(error).split())
            cause = f"{type(error).__name__}: {in_one_line[:_LONGEST_CAUSE]}"
            raise InputError(f"{_place(owner)}:\nThe figure {illustration.title!r} cannot be drawn. {cause}") from error
    return drawings


def _is_illustration(item: object) -> bool:
    return isinstance(item, Illustration) and isinstance(item.figure, Figure)


def _place(owner: Illustrator) -> str:
    """Where the function that made the figures is written, for a message."""
    name = type(owner).__name__
    function = inspect.unwrap(_figure_maker(type(owner)))
    if not inspect.isfunction(function):
        return f"{name}, in {function!r}"
    code = function.__code__
    return f"{name}, in {code.co_name} ({code.co_filename}, line {code.co_firstlineno})"


def _figure_maker(cls: type[Illustrator]) -> Callable[..., object]:
    """The class's own `report_figures`, or the registered function to which that of `Task` hands the work."""
    if cls.report_figures is not Task.report_figures:
        return cls.report_figures
    registered = registered_figures(cls)
    return cls.report_figures if registered is None else registered
