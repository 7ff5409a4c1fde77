"""Tells whether today's code gives stored animals their stored scores, where traced programs cannot be compared."""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any

import jax
import numpy as np
from jaxtyping import PyTree
from numpy.typing import NDArray

from ...compiler import compiler_options, usual_target
from ...engine import Evolution, Group, Run, champions_lives, column, founders_lives, program_key, run_key
from ...errors import InputError
from ..store import StoredRun

_SHAKE = 1e-5  # about a hundred roundings
_ROUNDING = 1e-4  # of a score's size
_STANDARD_ERRORS = 6

Lives = Mapping[str, Mapping[str, NDArray[Any]]]


class Replayer:
    """Its methods give the first difference that they find, in words, or None."""

    def __init__(self) -> None:
        self._programs: dict[Hashable, tuple[Group, Callable[..., Lives]]] = {}

    def champion(self, cell: Evolution, stored: StoredRun, seeds: tuple[int, int], yardstick: bool) -> str | None:
        """`seeds` are the run's seed and replicate."""
        champions = {role: stored.shard.packed_champion(stored.row, role) for role in stored.shard.roles}
        means = stored.shard.outcome(stored.row)
        if not yardstick:
            ignored = {column(role, name) for role in champions for name in ("ideal", "blind")}
            means = {name: mean for name, mean in means.items() if name not in ignored}
        lives = self._lives(champions_lives, cell, seeds, stored.state(), champions)
        return _difference(f"run {stored.number}'s champion", means, *lives)

    def founders(self, cell: Evolution, stored: StoredRun, seeds: tuple[int, int], inherited: PyTree) -> str | None:
        record = stored.first_record()
        exact, shaken = self._lives(founders_lives, cell, seeds, inherited)
        means: dict[str, float] = {}
        for role, scores in exact.items():
            prefix = column(role, "")
            recorded = {name: f"{prefix}mean_{name.removeprefix(prefix)}" for name in scores}
            means |= {name: record[mean] for name, mean in recorded.items() if mean in record}
        return _difference(f"run {stored.number}'s founders", means, exact, shaken)

    def _lives(self, live: Callable[..., Any], cell: Evolution, seeds: tuple[int, int], *given: PyTree) -> list[Lives]:
        """As they are, and shaken."""
        seed_and_replicate = np.array(seeds, np.uint32)
        group, program = self._program(live, cell, (seed_and_replicate, np.float32(0), *given))
        leaves = jax.tree.leaves(cell)
        arguments = {place: leaves[place] for place in group.arguments}
        return [
            jax.tree.map(np.asarray, program(arguments, seed_and_replicate, np.float32(shake), *given))
            for shake in (0, _SHAKE)
        ]

    def _program(
        self, live: Callable[..., Any], cell: Evolution, example: tuple[Any, ...]
    ) -> tuple[Group, Callable[..., Lives]]:
        key = live, program_key(cell)
        if key in self._programs:
            return self._programs[key]
        group = Group({0: cell})
        try:
            self._programs[key] = group, _compiled(live, group, example)
            return self._programs[key]
        except InputError:
            raise
        except Exception:  # the task needs the value of a float, so this program serves one cell only
            (settled,) = group.settled(lambda traced: _live(live, group, traced, *example))
            return settled, _compiled(live, settled, example)


def _compiled(live: Callable[..., Any], group: Group, example: tuple[Any, ...]) -> Callable[..., Lives]:
    def program(arguments: dict[int, Any], *rest: Any) -> Any:
        return _live(live, group, group.with_arguments(arguments), *rest)

    leaves = jax.tree.leaves(group.first)
    with jax.default_matmul_precision("highest"):
        traced = jax.jit(program).trace({place: leaves[place] for place in group.arguments}, *example)
    options = compiler_options(_target(), looping=False, program=traced.jaxpr)
    compiled: Callable[..., Lives] = traced.lower().compile(options)
    return compiled


def _live(live: Callable[..., Any], group: Group, cell: Evolution, seeds: Any, *rest: Any) -> Any:
    return live(Run(cell, group.anatomies, run_key(seeds[0], seeds[1]), _target()), *rest)


def _target() -> Any:
    return usual_target(jax.local_devices()[0])


def _difference(who: str, stored_means: Mapping[str, float], exact: Lives, shaken: Lives) -> str | None:
    for role, scores in exact.items():
        viable = np.isfinite(scores[column(role, "fitness")])
        for name in _fitness_first(role, scores.keys() & stored_means.keys()):
            stored = stored_means[name]
            mean, tolerance = _mean_and_tolerance(scores[name][viable], shaken[role][name][viable])
            if not _agree(mean, stored, tolerance):
                return f"the {name} of {who} was {stored:.6g} and would now be {mean:.6g}"
    return None


def _agree(mean: float, stored: float, tolerance: float) -> bool:
    """A score that is not finite agrees only with another such."""
    if not np.isfinite(mean) and not np.isfinite(stored):
        return True
    return bool(abs(mean - stored) <= tolerance)


def _fitness_first(role: str, names: Collection[str]) -> list[str]:
    return sorted(names, key=lambda name: (name != column(role, "fitness"), name))


def _mean_and_tolerance(exact: NDArray[Any], shaken: NDArray[Any]) -> tuple[float, float]:
    """A smooth score must agree closely. One that chaos or a near tie decides gets as much room as it needs."""
    if not exact.size or not np.isfinite(exact).all():
        return float("nan"), 0
    exact = exact.astype(float)
    moved = np.nan_to_num(shaken - exact, posinf=0, neginf=0)
    standard_error = np.sqrt(np.mean(moved**2) / exact.size)
    return exact.mean(), _ROUNDING * np.abs(exact).mean() + _STANDARD_ERRORS * standard_error + 1e-7
