"""The command that lists tasks and their settings."""

import dataclasses
import inspect
import typing
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..errors import InputError

if TYPE_CHECKING:
    from ..settings import Described


def tasks(name: Annotated[str | None, Argument(help="A task's name or .py file.")] = None) -> None:
    """List the installed tasks, or one task's settings with their defaults, units and meaning."""
    from ..experiments import describe_task, find_task, registered, summary_of

    if name is None:
        rows = []
        for each in registered("tasks"):
            try:
                rows.append((each, summary_of(find_task(each))))
            except InputError as error:
                rows.append((each, str(error)))
        _print_table("Tasks", rows)
        return
    task = find_task(name)
    print(f"{name}: {inspect.cleandoc(task.__doc__ or '') if summary_of(task) else task.__name__}\n")
    for title, settings in describe_task(task).items():
        _print_table(title, _rows(settings))
    protocols = {
        key: " ".join(f"{k}={v}" for k, v in values.items()) for key, values in task.protocols.items()
    }
    _print_table("Protocols, for --protocol", list(protocols.items()))


def _rows(settings: Mapping[str, "Described"]) -> list[tuple[str, ...]]:
    def row(name: str, value: Any, declared: Any) -> tuple[str, ...]:
        is_literal = typing.get_origin(declared.annotation) is typing.Literal
        options = ", ".join(map(str, typing.get_args(declared.annotation) if is_literal else declared.kinds))
        shown = (
            "required"
            if value is dataclasses.MISSING
            else "none"
            if value is None
            else " ".join(str(value).split())
        )
        return (
            name,
            shown[:30],
            declared.unit,
            f"{declared.meaning} {f'({options})' if options else ''}".strip(),
        )

    return [row(name, *described) for name, described in settings.items()]


def _print_table(title: str, rows: list[Any]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"{title}:")
    for row in rows:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print()
