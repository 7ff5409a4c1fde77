"""The command that lists tasks and their settings."""

import dataclasses
import inspect
import typing
from collections.abc import Mapping, Sequence
from importlib.metadata import EntryPoint
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument

from .._catalogue import registered, summary_in_source
from ..errors import InputError
from ._options import Algorithm

if TYPE_CHECKING:
    from ..settings import Declared, Described

_WIDEST_VALUE = 30  # characters


class _SettingRow(NamedTuple):
    name: str
    default: str
    unit: str
    meaning: str


def tasks(
    name: Annotated[str | None, Argument(help="A task's name or .py file, or a study's name.")] = None,
    algorithm: Algorithm = None,
) -> None:
    """List the installed tasks and studies, or one's settings with their defaults, units and meaning."""
    if name is None:
        _print_installed("tasks")
        _print_installed("studies")
        return
    is_study = name in registered("studies")
    if is_study:
        _print_study(name)
    if not is_study or name in registered("tasks"):  # a study may have the name of its task
        _print_task(name, algorithm)


def _print_installed(group: str) -> None:
    rows = [(name, _summary(entry, group)) for name, entry in registered(group).items()]
    _print_table(group.capitalize(), rows)


def _summary(entry: EntryPoint, group: str) -> str:
    """A broken plug-in is listed with its fault, and does not hide the others."""
    if (summary := summary_in_source(entry)) is not None:
        return summary
    from ..experiments.design import summary_of

    try:
        return summary_of(_installed_class(entry.name, group))
    except InputError as error:
        return str(error)


def _installed_class(name: str, group: str) -> type:
    if group == "tasks":
        from ..experiments.design import find_task

        return find_task(name)
    from ..studies import find_study

    return find_study(name)


def _print_study(name: str) -> None:
    from ..experiments.design import summary_of
    from ..settings import describe_settings
    from ..studies import find_study

    study = find_study(name)
    print(f"{name}: {summary_of(study)}\n")
    _print_settings("Settings of the study", describe_settings(study))


def _print_task(name: str, algorithm: str | None) -> None:
    from ..experiments.design import describe_task, find_task, summary_of

    task = find_task(name)
    has_docstring = summary_of(task) != ""
    description = inspect.getdoc(task) if has_docstring else task.__name__
    print(f"{name}: {description}\n")
    for title, settings in describe_task(task, algorithm).items():
        _print_settings(title, settings)
    protocols = [(protocol, _as_pairs(settings)) for protocol, settings in task.protocols.items()]
    _print_table("Protocols, for --protocol", protocols)


def _as_pairs(settings: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


def _print_settings(title: str, settings: Mapping[str, "Described"]) -> None:
    rows = []
    for name, (default, declared) in settings.items():
        rows.append(_SettingRow(name, _shown(default), declared.unit, _meaning(declared)))
    _print_table(title, rows)


def _shown(default: object) -> str:
    if default is dataclasses.MISSING:
        return "required"
    if default is None:
        return "none"
    on_one_line = " ".join(str(default).split())
    return on_one_line[:_WIDEST_VALUE]


def _meaning(declared: "Declared") -> str:
    """With the choices, if the setting has a list of them."""
    is_literal = typing.get_origin(declared.annotation) is typing.Literal
    choices = typing.get_args(declared.annotation) if is_literal else tuple(declared.kinds)
    if not choices:
        return declared.meaning.strip()
    listed = ", ".join(str(choice) for choice in choices)
    return f"{declared.meaning} ({listed})".strip()


def _print_table(title: str, rows: Sequence[tuple[str, ...]]) -> None:
    if not rows:
        return
    columns = zip(*rows, strict=True)
    widths = [max(len(cell) for cell in column) for column in columns]
    print(f"{title}:")
    for row in rows:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        print("  " + "  ".join(padded).rstrip())
    print()
