"""What a user asks for, from Python, the command or a TOML file, resolved into one checked `Experiment`."""

import dataclasses
import os
import typing
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..costs import Costs
from ..errors import InputError, notify, unknown_name
from ..evolution import NSGA2, AbstractAlgorithm, GeneticAlgorithm
from ..settings import (
    NONE,
    Described,
    declared_settings,
    describe_settings,
    kinds_of,
    with_settings,
)
from ..task import Task
from ._calibration import costs_field, founders_usage
from ._manifest import Request, is_plain, read_request
from ._registry import find_task, source_of
from ._setup import ALGORITHM, SCHEDULE, TASK, Experiment, Schedule, Setup, owner_of
from ._stages import staged_values
from ._sweeps import expand

_SWEPT_SCHEDULE = "population", "seed"


def design(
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
        task, request = _from_file(Path(task), settings, sweep, cells)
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
    layers = only_swept, from_file, settings, {name: values[-1] for name, values in staged.items()}, given
    if any(kinds) and (chosen or not all(kinds) or protocol not in (None, "default")):
        raise InputError("To compare algorithms, give one in every cell, and neither --algorithm nor --protocol.")
    bases = {
        kind: _base(subject, kind or chosen, protocol, layers, staged, bool(kind)) for kind in dict.fromkeys(kinds)
    }

    def setups_of(bases: Mapping[Any, Setup]) -> list[Setup]:
        own = [{name: x for name, x in cell.items() if is_own or name != ALGORITHM} for cell in expanded]
        return [_cell_setup(bases[kind], cell) for kind, cell in zip(kinds, own, strict=True)]

    if all(map(_lacks_prices, setups := setups_of(bases))):
        setups = setups_of(bases := {kind: _priced(base) for kind, base in bases.items()})
    return Experiment(source, bases[kinds[0]], _swept_values(expanded, setups), setups)


def _base(
    task: Task | type[Task],
    given: AbstractAlgorithm | str | None,
    protocol: str | None,
    layers: Sequence[Mapping[str, Any]],
    stages: dict[str, list[float]],
    is_swept: bool,
) -> Setup:
    """What all cells with this algorithm share. The second layer is a file's."""
    algorithm, from_file = _algorithm(given, layers[1])
    subjects: dict[str, Any] = {TASK: task, ALGORITHM: algorithm, SCHEDULE: Schedule}
    preset = _preset(subjects, protocol)
    if protocol is None:  # what the user has built stands, unless a protocol is asked for by name
        preset[ALGORITHM] = {} if isinstance(given, AbstractAlgorithm) else preset[ALGORITHM]
        preset[TASK] = preset[TASK] if isinstance(task, type) else {}
    owned = [_by_owner(layer, subjects) for layer in (layers[0], from_file, *layers[2:])]
    for name in (name for layer in owned for name in layer[ALGORITHM] if is_swept):
        raise InputError(f"When the algorithm is swept, {name} belongs in a cell: --cell algorithm={given},{name}=…")
    merged = {owner: _merged(each, (layer[owner] for layer in (preset, *owned))) for owner, each in subjects.items()}
    return Setup(**{owner: with_settings(each, merged[owner]) for owner, each in subjects.items()}, stages=stages)


def _algorithm(
    given: AbstractAlgorithm | str | None, from_file: Mapping[str, Any]
) -> tuple[AbstractAlgorithm, dict[str, Any]]:
    """The algorithm, and a file's settings without those that only its own, other algorithm has."""
    from_file, kinds = dict(from_file), kinds_of(AbstractAlgorithm)  # type: ignore[type-abstract]
    in_file = from_file.pop(f"{ALGORITHM}.kind", GeneticAlgorithm.kind)
    chosen = given or in_file
    if not isinstance(chosen, AbstractAlgorithm):
        if (name := str(chosen).lower()) not in kinds:
            raise unknown_name("algorithm", str(chosen), kinds)
        chosen = kinds[name]()
    if getattr(chosen, "kind", in_file) != in_file:
        own = tuple(f"{ALGORITHM}.{name}" for name in declared_settings(type(chosen)))
        from_file = {
            name: x for name, x in from_file.items() if name.startswith(own) or not name.startswith(f"{ALGORITHM}.")
        }
    return chosen, from_file


def _preset(subjects: Mapping[str, Any], protocol: str | None) -> dict[str, dict[str, Any]]:
    """The default protocol is written for the genetic algorithm. Another takes those of its settings that it has."""
    values = _protocol(subjects[TASK], protocol)
    if protocol is not None:
        return _by_owner(values, subjects)
    preset = _by_owner(values, {**subjects, ALGORITHM: GeneticAlgorithm})
    own = declared_settings(subjects[ALGORITHM].__class__)
    return preset | {ALGORITHM: {name: x for name, x in preset[ALGORITHM].items() if name.partition(".")[0] in own}}


def _lacks_prices(setup: Setup) -> bool:
    """Whether the front of performance against cost is asked for, and nothing has a price."""
    task, algorithm = setup.task, setup.algorithm
    if not isinstance(algorithm, NSGA2) or algorithm.objectives or type(task).objectives_of is not Task.objectives_of:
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
    return task, request._replace(settings=beside_the_file(request.settings), cells=[*map(beside_the_file, expanded)])


def describe_task(task: type[Task], algorithm: str | None = None) -> dict[str, dict[str, Described]]:
    """Every setting that a run of this task takes, at its default. No input is read."""
    subjects: dict[str, Any] = {TASK: task, ALGORITHM: _algorithm(algorithm, {})[0], SCHEDULE: Schedule}
    preset = _preset(subjects, None)
    own = describe_settings(task)
    own |= {name: own[name]._replace(value=value) for name, value in preset[TASK].items() if name in own}
    of_algorithm, schedule = (
        describe_settings(with_settings(subjects[of], preset[of])) for of in (ALGORITHM, SCHEDULE)
    )
    return {"Settings of the task": own, "Settings of the algorithm": of_algorithm, "Settings of the runs": schedule}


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


def _by_owner(values: Mapping[str, Any], subjects: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    sorted_out: dict[str, dict[str, Any]] = {owner: {} for owner in subjects}
    for name, value in values.items():
        owner, inner = owner_of(name, subjects)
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
    values = _by_owner(cell, base.parts)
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
