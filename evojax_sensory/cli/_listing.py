"""The command that lists tasks and their settings."""

import dataclasses
import inspect
import typing
from collections.abc import Mapping
from importlib.metadata import EntryPoint
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from .._catalogue import registered, summary_in_source
from ..errors import InputError
from ._options import Algorithm

if TYPE_CHECKING:
    from ..settings import Described


def tasks(
    name: Annotated[str | None, Argument(help="A task's name or .py file, or a study's name.")] = None,
    algorithm: Algorithm = None,
) -> None:
    """List the installed tasks and studies, or one's settings with their defaults, units and meaning."""
    if name is None:
        for group in ("tasks", "studies"):
            _print_table(
                group.capitalize(), [(each, _summary(entry, group)) for each, entry in registered(group).items()]
            )
        return
    from ..experiments import describe_task, find_task, summary_of
    from ..settings import describe_settings

    if name in registered("studies"):
        print(f"{name}: {summary_of(_find_study(name))}\n")
        _print_table("Settings of the study", _rows(describe_settings(_find_study(name))))
        if name not in registered("tasks"):
            return
    task = find_task(name)
    print(f"{name}: {inspect.cleandoc(task.__doc__ or '') if summary_of(task) else task.__name__}\n")
    for title, settings in describe_task(task, algorithm).items():
        _print_table(title, _rows(settings))
    protocols = {key: " ".join(f"{k}={v}" for k, v in values.items()) for key, values in task.protocols.items()}
    _print_table("Protocols, for --protocol", list(protocols.items()))


def _find_study(name: str) -> Any:
    from ..studies import find_study

    return find_study(name)


def _summary(entry: EntryPoint, group: str) -> str:
    """A broken plug-in is listed with its fault, and does not hide the others."""
    if (summary := summary_in_source(entry.module, entry.attr or "")) is not None:
        return summary
    from ..experiments import find_task, summary_of

    try:
        return summary_of(find_task(entry.name) if group == "tasks" else _find_study(entry.name))
    except InputError as error:
        return str(error)


def _rows(settings: Mapping[str, "Described"]) -> list[tuple[str, ...]]:
    def row(name: str, value: Any, declared: Any) -> tuple[str, ...]:
        is_literal = typing.get_origin(declared.annotation) is typing.Literal
        options = ", ".join(map(str, typing.get_args(declared.annotation) if is_literal else declared.kinds))
        shown = (
            "required" if value is dataclasses.MISSING else "none" if value is None else " ".join(str(value).split())
        )
        return (name, shown[:30], declared.unit, f"{declared.meaning} {f'({options})' if options else ''}".strip())

    return [row(name, *described) for name, described in settings.items()]


def _print_table(title: str, rows: list[Any]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"{title}:")
    for row in rows:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print()
