"""What a user asks for, from Python, the command or a TOML file, resolved into one checked `Experiment`."""

import dataclasses
import os
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._user_paths import user_path
from ...costs import Costs
from ...errors import InputError, notify
from ...evolution import AbstractAlgorithm
from ...settings import (
    NONE,
    describe_settings,
    with_settings,
)
from ...task import Task
from ..store import is_plain
from ._gained import former_values
from ._layers import Layers, base_setup, by_owner
from ._prices import costs_field, founders_usage
from ._registry import find_task, source_of
from ._request import Request, read_request
from ._setup import ALGORITHM, SCHEDULE, Experiment, Setup
from ._stages import staged_values
from ._sweeps import expand

_SWEPT_SCHEDULE = "population", "seed"


def design_experiment(
    task: Task | type[Task] | str | os.PathLike[str],
    *,
    algorithm: AbstractAlgorithm | str | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    cells: Sequence[Mapping[str, Any]] = (),
    stages: Mapping[str, Any] | None = None,
    **schedule: Any,
) -> Experiment:
    """Resolve an experiment. The arguments are those of `evolve`; later layers of settings override earlier ones."""
    settings, sweep = dict(settings or {}), dict(sweep or {})
    for name in set(settings) & set(sweep).union(*cells):
        raise InputError(f"{name} is both set and swept. Keep one of the two.")
    if isinstance(task, str | os.PathLike) and str(task).lower().endswith(".toml"):
        task, request = _from_file(user_path(task), settings, sweep, cells)
        from_file, expanded = request.settings, request.cells
        protocol, stages = protocol or request.protocol, stages or request.stages
    else:
        from_file, expanded = {}, expand(sweep, cells)

    source, subject = _identified(task)
    staged = staged_values(subject, stages or {}, taken={*settings}.union(*expanded))
    is_own = ALGORITHM in describe_settings(subject)  # a task may have a setting of that name
    chosen = algorithm or (None if is_own else settings.pop(ALGORITHM, None))
    kinds = [None if is_own else cell.get(ALGORITHM) for cell in expanded]
    without_default = [name for name, each in describe_settings(subject).items() if each.value is dataclasses.MISSING]
    only_swept = {name: expanded[0][name] for name in without_default if name in expanded[0]}
    given = {f"{SCHEDULE}.{name}": value for name, value in schedule.items() if value is not None}
    layers = Layers(only_swept, from_file, settings, {name: values[-1] for name, values in staged.items()}, given)
    if any(kinds) and (chosen or not all(kinds) or protocol not in (None, "default")):
        raise InputError("To compare algorithms, give one in every cell, and neither --algorithm nor --protocol.")
    bases = {
        kind: base_setup(subject, kind or chosen, protocol, layers, staged, bool(kind)) for kind in dict.fromkeys(kinds)
    }

    def setups_of(bases: Mapping[Any, Setup]) -> list[Setup]:
        own = [{name: x for name, x in cell.items() if is_own or name != ALGORITHM} for cell in expanded]
        return [_cell_setup(bases[kind], cell) for kind, cell in zip(kinds, own, strict=True)]

    if all(map(_lacks_prices, setups := setups_of(bases))):
        setups = setups_of(bases := {kind: _priced(base) for kind, base in bases.items()})
    return Experiment(source, bases[kinds[0]], _swept_values(expanded, setups), setups)


def _lacks_prices(setup: Setup) -> bool:
    """Whether the front of performance against cost is asked for, and nothing has a price."""
    task, algorithm = setup.task, setup.algorithm
    if not algorithm.trades_performance_against_cost() or type(task).objectives_of is not Task.objectives_of:
        return False
    return (field := costs_field(task)) is not None and getattr(task, field) == Costs()


def _priced(setup: Setup) -> Setup:
    prices = Costs.calibrated(founders_usage(setup.task)).as_settings(str(costs_field(setup.task)))
    listed = ", ".join(f"{name}={price:g}" for name, price in prices.items())
    notify(f"No cost had a price, so founders are charged 0.1 in Ames's shares: {listed}.")
    return dataclasses.replace(setup, task=with_settings(setup.task, prices))


def _from_file(
    file: Path, settings: Mapping[str, Any], sweep: Mapping[str, Any], cells: Sequence[Mapping[str, Any]]
) -> tuple[type[Task], Request]:
    """A TOML file's task, and its request with every cell listed. What the user gives beside it takes its place."""
    request, overridden = read_request(file), {*settings, *sweep}.union(*cells)
    task = find_task(request.task)
    own_sweep = {name: values for name, values in request.sweep.items() if name not in overridden}
    own_cells = [{key: x for key, x in cell.items() if key not in overridden} for cell in request.cells]
    own_cells = list({repr(cell): cell for cell in own_cells}.values())
    declared = {name: each.declared.annotation for name, each in describe_settings(task).items()}
    paths = {name for name, annotation in declared.items() if Path in (annotation, *typing.get_args(annotation))}
    paths = (paths | {f"{SCHEDULE}.founders"}) - overridden

    def beside_the_file(values: Mapping[str, Any]) -> dict[str, Any]:
        relative = [name for name in paths & set(values) if str(values[name]).strip().lower() not in ("", NONE)]
        return dict(values) | {name: file.parent / Path(str(values[name])).expanduser() for name in relative}

    expanded = expand(own_sweep | dict(sweep), cells or own_cells)
    own_settings = former_values(request, task) | beside_the_file(request.settings)
    return task, request._replace(settings=own_settings, cells=[beside_the_file(cell) for cell in expanded])


def _identified(task: Any) -> tuple[str | None, Any]:
    task = find_task(os.fspath(task)) if isinstance(task, str | os.PathLike) else task
    cls = task if isinstance(task, type) else type(task)
    if not issubclass(cls, Task):
        raise InputError(f"A task is a Task, a registered name, or a .py or .toml file, not {task!r}.")
    return source_of(cls, "tasks"), task


def _cell_setup(base: Setup, cell: Mapping[str, Any]) -> Setup:
    values = by_owner(cell, base.parts)
    for name in set(values[SCHEDULE]) - set(_SWEPT_SCHEDULE):
        raise InputError(f"{name} cannot be swept: it is the same for a whole experiment.")
    return dataclasses.replace(
        base, **{owner: with_settings(each, values[owner]) for owner, each in base.parts.items()}
    )


def _swept_values(cells: list[dict[str, Any]], setups: list[Setup]) -> list[dict[str, Any]]:
    """The values as they were understood, with the base's value where a listed cell gave none."""
    names = list(dict.fromkeys(name for cell in cells for name in cell))
    resolved: dict[str, dict[str, Any]] = {}
    for setup in setups:
        cell = {name: value for name in names if (value := setup.value_of(name)) is not dataclasses.MISSING}
        for name in (name for name, value in cell.items() if not is_plain(value)):
            raise InputError(f"{name} cannot be swept: only numbers, text, paths and kinds of part can be.")
        if resolved.setdefault(repr(cell), cell) is not cell:
            raise InputError(f"The sweep holds {cell} twice. For repeats, raise replicates.")
    return list(resolved.values())
