"""From a request to a checked `Experiment`, with a `Setup` for each cell."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Unpack

from ...errors import InputError
from ...settings import with_settings
from ..store import is_plain
from ._layers import base_setup
from ._options import RunOptions, TaskLike, check_option_names
from ._owners import ALGORITHM
from ._prices import lacks_prices, with_usual_prices
from ._protocols import DEFAULT_PROTOCOL
from ._registry import source_of
from ._request import Request, gather_request, hides_the_algorithm
from ._setup import Experiment, Setup
from ._sweeps import names_in

_SWEEPABLE_IN_SCHEDULE = ("population", "seed")


class _Cell(NamedTuple):
    """A cell's algorithm picks the base that it is made from, and its other values then change that base."""

    algorithm: str | None  # None unless the algorithm is swept
    settings: dict[str, Any]


def design_experiment(task: TaskLike, **options: Unpack[RunOptions]) -> Experiment:
    """Work out and check every setting of every cell. The arguments are those of `evolve`, and nothing is evolved.

    Later sources of settings override earlier ones: the defaults, the task's protocol, a TOML file, `settings`, and
    keywords such as `generations`.
    """
    check_option_names(options)
    request = gather_request(task, options)
    cells = _cells_of(request)
    algorithms = list(dict.fromkeys(cell.algorithm for cell in cells))
    _check_comparison(request, algorithms)

    bases = {algorithm: base_setup(request, algorithm) for algorithm in algorithms}
    setups = _setups(cells, bases)
    if all(lacks_prices(setup) for setup in setups):
        bases = {algorithm: with_usual_prices(base) for algorithm, base in bases.items()}
        setups = _setups(cells, bases)

    base = bases[cells[0].algorithm]
    return Experiment(
        source=source_of(type(base.task), "tasks"),
        base=base,
        cells=_swept_values(names_in(request.cells), setups),
        setups=setups,
    )


def _cells_of(request: Request) -> list[_Cell]:
    if hides_the_algorithm(request.task):
        return [_Cell(None, settings) for settings in request.cells]
    cells = []
    for values in request.cells:
        settings = dict(values)
        algorithm = settings.pop(ALGORITHM, None)
        cells.append(_Cell(str(algorithm) if algorithm else None, settings))
    return cells


def _check_comparison(request: Request, algorithms: Sequence[str | None]) -> None:
    if not any(algorithms):
        return
    has_protocol = request.protocol not in (None, DEFAULT_PROTOCOL)
    if request.algorithm or has_protocol or None in algorithms:
        raise InputError("To compare algorithms, give one in every cell, and neither --algorithm nor --protocol.")


def _setups(cells: Sequence[_Cell], bases: Mapping[str | None, Setup]) -> list[Setup]:
    return [_changed(bases[cell.algorithm], cell.settings) for cell in cells]


def _changed(base: Setup, settings: Mapping[str, Any]) -> Setup:
    owned = base.owners.split(settings)
    for name in owned.schedule:
        if name not in _SWEEPABLE_IN_SCHEDULE:
            raise InputError(f"{name} cannot be swept: it is the same for a whole experiment.")
    return Setup(
        task=with_settings(base.task, owned.task),
        algorithm=with_settings(base.algorithm, owned.algorithm),
        schedule=with_settings(base.schedule, owned.schedule),
        stages=base.stages,
    )


def _swept_values(names: Sequence[str], setups: Sequence[Setup]) -> list[dict[str, Any]]:
    """Each cell's values as they were understood, with the base's value where a listed cell gave none."""
    cells = []
    seen = set()
    for setup in setups:
        cell = _values_in(setup, names)
        if repr(cell) in seen:
            raise InputError(f"The sweep holds {cell} twice. For repeats, raise replicates.")
        seen.add(repr(cell))
        cells.append(cell)
    return cells


def _values_in(setup: Setup, names: Sequence[str]) -> dict[str, Any]:
    values = {}
    for name in names:
        value = setup.value_of(name)
        if value is dataclasses.MISSING:
            continue
        if not is_plain(value):
            raise InputError(f"{name} cannot be swept: only numbers, text, paths and kinds of part can be.")
        values[name] = value
    return values
