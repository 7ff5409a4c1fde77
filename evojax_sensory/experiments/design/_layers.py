"""Settings come from defaults, a protocol, a file and the user. This lays them over one another."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import InputError
from ...evolution import AbstractAlgorithm
from ...settings import Configurable, describe_settings, with_settings
from ._algorithms import choose_algorithm
from ._owners import OwnedSettings, Owners
from ._protocols import default_protocol, named_protocol
from ._request import Request
from ._setup import Setup


def base_setup(request: Request, swept_algorithm: str | None) -> Setup:
    """The setup that the cells are made from. If the algorithm is swept, there is one for each algorithm."""
    chosen = swept_algorithm if swept_algorithm else request.algorithm
    algorithm, from_file = choose_algorithm(chosen, request.from_file)
    owners = Owners(request.task, algorithm)

    protocol = _protocol_layer(request, owners)
    requested = [
        owners.split(_stand_ins(request)),
        owners.split(from_file),
        owners.split(request.settings),
        owners.split(_last_stage(request)),
        owners.split(request.schedule),
    ]
    if swept_algorithm:
        _refuse_settings_of_the_algorithm(requested, swept_algorithm)

    layers = [protocol, *requested]  # each overrides those before it
    of_task = _merged(owners.task, [layer.task for layer in layers])
    of_algorithm = _merged(owners.algorithm, [layer.algorithm for layer in layers])
    of_schedule = _merged(owners.schedule, [layer.schedule for layer in layers])
    return Setup(
        task=with_settings(owners.task, of_task),
        algorithm=with_settings(owners.algorithm, of_algorithm),
        schedule=with_settings(owners.schedule, of_schedule),
        stages=request.stages,
    )


def _protocol_layer(request: Request, owners: Owners) -> OwnedSettings:
    """A task or an algorithm that the user has built keeps its values, unless a protocol is asked for by name."""
    if request.protocol is not None:
        return named_protocol(owners, request.protocol)
    protocol = default_protocol(owners)
    if not isinstance(request.task, type):
        protocol = protocol._replace(task={})
    if isinstance(request.algorithm, AbstractAlgorithm):
        protocol = protocol._replace(algorithm={})
    return protocol


def _stand_ins(request: Request) -> dict[str, Any]:
    """A task cannot be made without the settings that have no default. Swept ones take the first cell's values."""
    first_cell = request.cells[0]
    settings = describe_settings(request.task)
    required = [name for name, setting in settings.items() if setting.value is dataclasses.MISSING]
    return {name: first_cell[name] for name in required if name in first_cell}


def _last_stage(request: Request) -> dict[str, float]:
    return {name: values[-1] for name, values in request.stages.items()}


def _refuse_settings_of_the_algorithm(layers: Sequence[OwnedSettings], kind: str) -> None:
    for layer in layers:
        if layer.algorithm:
            name = next(iter(layer.algorithm))
            raise InputError(f"When the algorithm is swept, {name} belongs in a cell: --cell algorithm={kind},{name}=…")


def _merged(subject: Configurable | type[Configurable], layers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """When a layer picks another kind of part, what earlier layers set on the old kind is dropped."""
    settings = describe_settings(subject)
    default_kinds = {name: setting.value for name, setting in settings.items() if setting.declared.is_part}
    merged: dict[str, Any] = {}
    for layer in layers:
        kinds_so_far = {part: merged.get(part, default) for part, default in default_kinds.items()}
        for part, kind in kinds_so_far.items():
            if part in layer and layer[part] != kind:
                merged = _without_settings_of(part, merged)
        merged.update(layer)
    return merged


def _without_settings_of(part: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if not name.startswith(f"{part}.")}
