"""What a user asks for, from Python, the command or a TOML file, resolved into one checked `Experiment`."""

import dataclasses
import os
import typing
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..engine import Evolution
from ..errors import InputError, unknown_name
from ..evolution import AbstractAlgorithm, GeneticAlgorithm
from ..settings import NONE, Configurable, Described, declared_settings, describe_settings, setting, with_settings
from ..task import Task
from ._manifest import is_plain, read_request
from ._registry import find_task, source_of
from ._sweeps import expand

_TASK, _ALGORITHM, _SCHEDULE = "task", "algorithm", "schedule"
_SWEPT_SCHEDULE = "population", "seed"


class Schedule(Configurable):
    """How much evolution there is."""

    generations: int = setting(200, "generations in each run", ge=0, le=10**9)
    population: int = setting(128, "individuals in each population", ge=2, le=10**9)
    replicates: int = setting(16, "independent runs of each cell of the sweep", ge=1, le=10**7)
    seed: int = setting(0, "decides all random numbers", ge=0, lt=2**32)
    snapshot_every: int = setting(0, "also keep the populations this often; 0: only the last", unit="generations", ge=0)
    stop_at_criterion: bool = setting(False, "end a run when it meets the task's criterion in its last stage")
    founders: Path | None = setting(None, "a result folder whose last populations found the runs")


@dataclasses.dataclass(frozen=True)
class Setup:
    """Every setting of one cell. Names without a prefix are the task's first, then the others'."""

    task: Task
    algorithm: AbstractAlgorithm
    schedule: Schedule

    @property
    def evolution(self) -> Evolution:
        return Evolution(self.task, self.algorithm, self.schedule.population, self.schedule.stop_at_criterion)

    def value_of(self, name: str) -> Any:
        """The value of a setting, or `dataclasses.MISSING` if this cell's parts do not have it."""
        owner, inner = _owner(name, vars(self))
        value = getattr(self, owner)
        for attribute in inner.split("."):
            value = getattr(value, attribute, dataclasses.MISSING)
        return getattr(value, "kind", value) if isinstance(value, Configurable) else value


@dataclasses.dataclass(frozen=True)
class Experiment:
    source: str | None  # how the command would name the task, if it can
    base: Setup
    cells: list[dict[str, Any]]  # the swept values of each cell
    setups: list[Setup]

    @property
    def schedule(self) -> Schedule:
        return self.base.schedule


def design(
    task: Task | type[Task] | str | os.PathLike[str],
    *,
    algorithm: AbstractAlgorithm | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    cells: Sequence[Mapping[str, Any]] = (),
    **schedule: Any,
) -> Experiment:
    """Resolve an experiment. The arguments are those of `evolve`; later layers of settings override earlier ones."""
    settings, sweep = dict(settings or {}), dict(sweep or {})
    for name in set(settings) & set(sweep).union(*cells):
        raise InputError(f"{name} is both set and swept. Keep one of the two.")
    if isinstance(task, str | os.PathLike) and str(task).lower().endswith(".toml"):
        task, own_protocol, from_file, expanded = _from_file(Path(task), settings, sweep, cells)
        protocol = protocol or own_protocol
    else:
        from_file, expanded = {}, expand(sweep, cells)

    source, subject = _identified(task)
    subjects = {_TASK: subject, _ALGORITHM: algorithm or GeneticAlgorithm(), _SCHEDULE: Schedule}
    preset = _by_owner(_protocol(subject, protocol), subjects)
    if protocol is None:  # what the user has built stands, unless a protocol is asked for by name
        preset[_ALGORITHM] = {} if algorithm else preset[_ALGORITHM]
        preset[_TASK] = preset[_TASK] if isinstance(subject, type) else {}
    without_default = [name for name, each in describe_settings(subject).items() if each.value is dataclasses.MISSING]
    only_swept = {name: expanded[0][name] for name in without_default if name in expanded[0]}
    given = {f"{_SCHEDULE}.{name}": value for name, value in schedule.items() if value is not None}
    layers = [preset, *(_by_owner(layer, subjects) for layer in (only_swept, from_file, settings, given))]
    merged = {owner: _merged(each, (layer[owner] for layer in layers)) for owner, each in subjects.items()}
    base = Setup(**{owner: with_settings(each, merged[owner]) for owner, each in subjects.items()})
    setups = [_cell_setup(base, cell) for cell in expanded]
    return Experiment(source, base, _swept_values(expanded, setups), setups)


def _from_file(
    file: Path, settings: Mapping[str, Any], sweep: Mapping[str, Any], cells: Sequence[Mapping[str, Any]]
) -> tuple[type[Task], str | None, dict[str, Any], list[dict[str, Any]]]:
    """A TOML file's task, protocol, settings and cells. What the user sets or sweeps beside it takes its place."""
    request, overridden = read_request(file), {*settings, *sweep}.union(*cells)
    task = find_task(request.task)
    own_sweep = {name: values for name, values in request.sweep.items() if name not in overridden}
    own_cells = [{key: x for key, x in cell.items() if key not in overridden} for cell in request.cells]
    own_cells = list({repr(cell): cell for cell in own_cells}.values())
    declared = {name: each.declared.annotation for name, each in describe_settings(task).items()}
    paths = {name for name, annotation in declared.items() if Path in (annotation, *typing.get_args(annotation))}
    paths = (paths | {f"{_SCHEDULE}.founders"}) - overridden

    def beside_the_file(values: Mapping[str, Any]) -> dict[str, Any]:
        relative = [name for name in paths & set(values) if str(values[name]).strip().lower() not in ("", NONE)]
        return dict(values) | {name: file.parent / Path(str(values[name])).expanduser() for name in relative}

    expanded = expand(own_sweep | dict(sweep), cells or own_cells)
    return task, request.protocol, beside_the_file(request.settings), list(map(beside_the_file, expanded))


def describe_task(task: type[Task]) -> dict[str, dict[str, Described]]:
    """Every setting that a run of this task takes, at its default. No input is read."""
    subjects: dict[str, Any] = {_TASK: task, _ALGORITHM: GeneticAlgorithm, _SCHEDULE: Schedule}
    preset = _by_owner(_protocol(task, None), subjects)
    own = describe_settings(task)
    own |= {name: own[name]._replace(value=value) for name, value in preset[_TASK].items() if name in own}
    algorithm, schedule = (describe_settings(with_settings(subjects[of], preset[of])) for of in (_ALGORITHM, _SCHEDULE))
    return {"Settings of the task": own, "Settings of the algorithm": algorithm, "Settings of the runs": schedule}


def _identified(task: Any) -> tuple[str | None, Any]:
    task = find_task(os.fspath(task)) if isinstance(task, str | os.PathLike) else task
    cls = task if isinstance(task, type) else type(task)
    if not issubclass(cls, Task):
        raise InputError(f"A task is a Task, a registered name, or a .py or .toml file, not {task!r}.")
    return source_of(cls, "tasks"), task


def _protocol(task: Task | type[Task], name: str | None) -> Mapping[str, Any]:
    if name not in (None, "default", *task.protocols):
        raise unknown_name("protocol", str(name), {"default": None, **task.protocols})
    return task.protocols.get(name or "default", {})


def _owner(name: str, subjects: Mapping[str, Any]) -> tuple[str, str]:
    head, _, rest = name.partition(".")
    for owner, subject in subjects.items():
        if head in declared_settings(subject if isinstance(subject, type) else type(subject)):
            return owner, name
    if head in subjects and rest:
        return head, rest
    raise unknown_name(
        "setting", name, (known for subject in subjects.values() for known in describe_settings(subject))
    )


def _by_owner(values: Mapping[str, Any], subjects: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    sorted_out: dict[str, dict[str, Any]] = {owner: {} for owner in subjects}
    for name, value in values.items():
        owner, inner = _owner(name, subjects)
        sorted_out[owner][inner] = value
    return sorted_out


def _merged(subject: Any, layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """When a layer picks another kind of part, what earlier layers set on the old kind is dropped."""
    merged: dict[str, Any] = {}
    defaults = {name: each.value for name, each in describe_settings(subject).items() if each.declared.is_part}
    for layer in layers:
        changed = tuple(
            f"{name}." for name in defaults if name in layer and layer[name] != merged.get(name, defaults[name])
        )
        merged = {name: value for name, value in merged.items() if not name.startswith(changed)} | dict(layer)
    return merged


def _cell_setup(base: Setup, cell: Mapping[str, Any]) -> Setup:
    values = _by_owner(cell, vars(base))
    for name in set(values[_SCHEDULE]) - set(_SWEPT_SCHEDULE):
        raise InputError(f"{name} cannot be swept: it is the same for a whole experiment.")
    return Setup(**{owner: with_settings(subject, values[owner]) for owner, subject in vars(base).items()})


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
