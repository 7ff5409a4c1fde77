"""Settings come from defaults, a protocol, a file and the user. This lays them over one another."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...errors import InputError, unknown_name
from ...evolution import AbstractAlgorithm, GeneticAlgorithm
from ...settings import Described, declared_settings, describe_settings, kinds_of, with_settings
from ...task import Task
from ._setup import ALGORITHM, SCHEDULE, TASK, Schedule, Setup, owner_of


class Layers(NamedTuple):
    """Settings by dotted name. Each layer overrides those before it, and all override the protocol."""

    required: Mapping[str, Any]  # of the first cell, for swept settings that have no default
    from_file: Mapping[str, Any]
    given: Mapping[str, Any]
    last_stage: Mapping[str, Any]
    schedule: Mapping[str, Any]


def base_setup(
    task: Task | type[Task],
    given: AbstractAlgorithm | str | None,
    protocol: str | None,
    layers: Layers,
    stages: dict[str, list[float]],
    is_swept: bool,
) -> Setup:
    """What all cells with this algorithm share."""
    algorithm, from_file = _algorithm(given, layers.from_file)
    subjects: dict[str, Any] = {TASK: task, ALGORITHM: algorithm, SCHEDULE: Schedule}
    preset = _preset(subjects, protocol)
    if protocol is None:  # what the user has built stands, unless a protocol is asked for by name
        preset[ALGORITHM] = {} if isinstance(given, AbstractAlgorithm) else preset[ALGORITHM]
        preset[TASK] = preset[TASK] if isinstance(task, type) else {}
    owned = [by_owner(layer, subjects) for layer in layers._replace(from_file=from_file)]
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
        return by_owner(values, subjects)
    preset = by_owner(values, {**subjects, ALGORITHM: GeneticAlgorithm})
    own = declared_settings(subjects[ALGORITHM].__class__)
    return preset | {ALGORITHM: {name: x for name, x in preset[ALGORITHM].items() if name.partition(".")[0] in own}}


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


def _protocol(task: Task | type[Task], name: str | None) -> Mapping[str, Any]:
    if name not in (None, "default", *task.protocols):
        raise unknown_name("protocol", str(name), {"default": None, **task.protocols})
    return task.protocols.get(name or "default", {})


def by_owner(values: Mapping[str, Any], subjects: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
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
