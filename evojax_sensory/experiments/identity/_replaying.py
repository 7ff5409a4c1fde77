"""Tells whether today's code gives stored animals their stored scores, where traced programs cannot be compared.

Each life is lived twice: as it was, and with its genes and stimuli shaken a little. How far that moves a score shows
how far another version's rounding may have moved it.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, PyTree, UInt32

from ...compiler import Target, compiler_options, usual_target
from ...engine import (
    FULL_PRECISION,
    Evolution,
    Group,
    Run,
    champions_lives,
    column,
    founders_lives,
    program_key,
    run_key,
)
from ...errors import listed
from ..store import Manifest, StoredRun
from ._genomes import has_same_arrays
from ._tracing import Arguments, arguments_of, trace_or_settle

_SHAKE = 1e-5  # about a hundred roundings
_RELATIVE_TOLERANCE = 1e-4  # of a score's size
_ABSOLUTE_TOLERANCE = 1e-7
_STANDARD_ERRORS = 6
_YARDSTICK_OUTCOMES = ("ideal", "blind")

_Scores = Mapping[str, Mapping[str, np.ndarray]]  # of each life, by role and column
_Live = Callable[..., Any]  # `champions_lives` or `founders_lives`


class _Replay(NamedTuple):
    exact: _Scores
    shaken: _Scores


class _Program(NamedTuple):
    group: Group
    compiled: jax.stages.Compiled


class _Expectation(NamedTuple):
    """What a stored mean should be, if nothing has changed."""

    mean: float
    tolerance: float

    def allows(self, stored: float) -> bool:
        """A score that is not finite agrees only with another such."""
        if not np.isfinite(self.mean) and not np.isfinite(stored):
            return True
        return abs(self.mean - stored) <= self.tolerance


class Replayer:
    """Its methods give the first difference that they find, in words, or None."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._programs: dict[Hashable, _Program] = {}

    def champion(self, evolution: Evolution, run: StoredRun, *, with_yardstick: bool) -> str | None:
        """Live the champion's fresh rounds again, and compare with the run's outcome."""
        if (obstacle := _obstacle(evolution, run)) is not None:
            return obstacle
        stored_means = run.shard.outcome(run.row)
        if not with_yardstick:
            for role in run.shard.roles:
                for name in _YARDSTICK_OUTCOMES:
                    stored_means.pop(column(role, name), None)
        replay = self._replay(champions_lives, evolution, run, run.state(), run.packed_champions())
        return _difference(f"run {run.number}'s champion", stored_means, replay)

    def founders(self, evolution: Evolution, run: StoredRun, inherited: PyTree) -> str | None:
        """Live the first generation again, and compare with its record."""
        if (obstacle := _obstacle(evolution, run)) is not None:
            return obstacle
        replay = self._replay(founders_lives, evolution, run, inherited)
        record = run.first_record()
        stored_means = {}
        for role, scores in replay.exact.items():
            for name in scores:
                recorded_as = _column_of_mean(role, name)
                if recorded_as in record:
                    stored_means[name] = record[recorded_as]
        return _difference(f"run {run.number}'s founders", stored_means, replay)

    def _replay(self, live: _Live, evolution: Evolution, run: StoredRun, *given: PyTree) -> _Replay:
        """`given` is what `live` takes after the run and the shake."""
        numbering = self._manifest.numbering
        seed = self._manifest.schedule_of(numbering.cell_of(run.number), "seed")
        seed_and_replicate = np.array([seed, numbering.replicate_of(run.number)], np.uint32)
        program = self._program(live, evolution, example=(seed_and_replicate, np.float32(0), *given))
        arguments = arguments_of(evolution, program.group)

        def scores(shake: float) -> _Scores:
            on_device = program.compiled(arguments, seed_and_replicate, np.float32(shake), *given)
            on_host: _Scores = jax.tree.map(np.asarray, on_device)
            return on_host

        return _Replay(exact=scores(0), shaken=scores(_SHAKE))

    def _program(self, live: _Live, evolution: Evolution, example: tuple[PyTree, ...]) -> _Program:
        key = (live, program_key(evolution))
        if key in self._programs:
            return self._programs[key]
        group = Group({0: evolution})

        def trace(settled: Group) -> jax.stages.Compiled:
            return _compiled(live, settled, example)

        def computation(traced: Evolution) -> Any:
            return _lives(live, group, traced, *example)

        settled, compiled = trace_or_settle(trace, group, computation)
        program = _Program(settled, compiled)
        if not settled.compiled_in:  # otherwise it serves this cell only
            self._programs[key] = program
        return program


def _obstacle(evolution: Evolution, run: StoredRun) -> str | None:
    """Why today's individuals could not be made from the stored genes at all."""
    anatomies = evolution.anatomies()
    if list(anatomies) != run.shard.roles:
        return f"the populations were {listed(run.shard.roles)} and are now {listed(list(anatomies))}"
    if not has_same_arrays(run, evolution.task, anatomies):
        return "the arrays of an individual have changed"
    return None


def _compiled(live: _Live, group: Group, example: tuple[PyTree, ...]) -> jax.stages.Compiled:
    def program(arguments: Arguments, *others: PyTree) -> Any:
        return _lives(live, group, group.with_arguments(arguments), *others)

    with jax.default_matmul_precision(FULL_PRECISION):
        traced = jax.jit(program).trace(arguments_of(group.first, group), *example)
    options = compiler_options(_target(), looping=False, program=traced.jaxpr)
    compiled: jax.stages.Compiled = traced.lower().compile(options)
    return compiled


def _lives(
    live: _Live,
    group: Group,
    evolution: Evolution,
    seed_and_replicate: UInt32[Array | np.ndarray, " 2"],
    *others: PyTree,
) -> Any:
    key = run_key(seed_and_replicate[0], seed_and_replicate[1])
    return live(Run(evolution, group.anatomies, key, _target()), *others)


def _target() -> Target:
    return usual_target(jax.local_devices()[0])


def _column_of_mean(role: str, score: str) -> str:
    """From the column "bat.fitness", the column "bat.mean_fitness"."""
    name = score.removeprefix(column(role, ""))
    return column(role, f"mean_{name}")


def _difference(who: str, stored_means: Mapping[str, float], replay: _Replay) -> str | None:
    for role, exact in replay.exact.items():
        shaken = replay.shaken[role]
        viable = np.isfinite(exact[column(role, "fitness")])
        for name in _fitness_first(role, exact.keys() & stored_means.keys()):
            stored = stored_means[name]
            expected = _expectation(exact[name][viable], shaken[name][viable])
            if not expected.allows(stored):
                return f"the {name} of {who} was {stored:.6g} and would now be {expected.mean:.6g}"
    return None


def _fitness_first(role: str, names: Collection[str]) -> list[str]:
    fitness = column(role, "fitness")
    measures = sorted(name for name in names if name != fitness)
    return [fitness, *measures] if fitness in names else measures


def _expectation(exact: Float[np.ndarray, " lives"], shaken: Float[np.ndarray, " lives"]) -> _Expectation:
    """A smooth score must agree closely. One that chaos or a near tie decides gets as much room as it needs."""
    if exact.size == 0 or not np.isfinite(exact).all():
        return _Expectation(float("nan"), tolerance=0)
    exact = exact.astype(float)
    moved = np.nan_to_num(shaken - exact, posinf=0, neginf=0)
    standard_error = np.sqrt(np.mean(moved**2) / exact.size)
    rounding = _RELATIVE_TOLERANCE * np.abs(exact).mean()
    tolerance = rounding + _STANDARD_ERRORS * standard_error + _ABSOLUTE_TOLERANCE
    return _Expectation(float(exact.mean()), float(tolerance))
