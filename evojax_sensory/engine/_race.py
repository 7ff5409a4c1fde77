"""Decides whether a batch takes the fused path. No kernel is trusted until it has been checked on the card in hand."""

import time
from typing import Any, NamedTuple

import jax
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import PyTree
from numpy.typing import NDArray

from ..compiler import PLAIN_SWITCH, LoopOutcome, Target, fused_target, plain_is_asked_for
from ._batch import Batch, Slots
from ._evolution import RunState
from ._keys import Purpose
from ._run import Member, Run

_CLEARLY_QUICKER = 1.2
_MOST_DIFFERING = 0.05  # of lives. A chaotic network magnifies rounding, so a few differ by any two paths
_MOST_DIFFERING_IN_A_RUN = 0.5  # so that one wrong cell is not lost among many
_LIVES_ALONE = 16
_RACE_SECONDS = 0.05  # for each lap
_LAPS = 3
_MOST_GENERATIONS_IN_A_LAP = 64
_LONGEST_CAUSE = 300  # characters


class PathChoice(NamedTuple):
    batch: Batch
    reason: str
    is_fault: bool = False  # the kernels could not be built or were wrong, which the user should hear of


class _Disagreement(Exception):
    pass


def choose_path(usual: Batch, race: bool = True) -> PathChoice:
    """The batch to evolve with: `usual`, or on a GPU its fused twin, if that agrees with it and is clearly quicker.

    Args:
        race: False if the fused path has already won, so that it need only agree.
    """
    if usual.target.plain:
        cause = f"{PLAIN_SWITCH} is 1" if plain_is_asked_for() else "our rewrites are not known to work with this JAX"
        return PathChoice(usual, f"Nothing is rewritten, because {cause}.")
    if usual.target.platform != "gpu":
        return PathChoice(usual, f"This is the usual path on a {usual.target.platform.upper()}.")
    try:
        return _try_fused(usual, fused_target(usual.device), race)
    except _Disagreement as disagreement:
        return PathChoice(usual, f"The fused kernels do not agree with XLA: {disagreement}.", is_fault=True)
    except Exception as error:  # XLA's path works without them, whatever went wrong
        return PathChoice(usual, f"The fused kernels could not be built or run: {_in_brief(error)}", is_fault=True)


def _in_brief(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[0][:_LONGEST_CAUSE] if lines else type(error).__name__


def describe_loops(outcomes: list[LoopOutcome]) -> str:
    if not outcomes:
        return "A life has no loop to fuse, or it prints or calls back to Python."
    unfused = [loop for loop in outcomes if loop.obstacle]
    sentences = [f"Loops fused: {len(outcomes) - len(unfused)} of {len(outcomes)}."]
    for loop in dict.fromkeys(unfused):
        subject = "A while loop" if loop.steps is None else f"A loop of {loop.steps:,} steps"
        sentences.append(f"{subject} is left to XLA because {loop.obstacle}.")
    return " ".join(sentences)


def _try_fused(usual: Batch, target: Target, race: bool) -> PathChoice:
    fused = usual.for_target(target)
    outcomes = target.loop_outcomes(fused.traced["advance"].jaxpr)
    loops = describe_loops(outcomes)
    if all(loop.obstacle for loop in outcomes):
        return PathChoice(usual, loops)

    fused.compile()
    if race:
        usual.compile("advance")
    cells = np.resize(list(usual.group.cells), usual.size).tolist()
    slots = usual.slots_for(cells, seeds=[0] * usual.size, replicates=range(usual.size))
    founders = usual.apply(lambda run: run.found({}), slots)
    expected = usual.apply(_every_kind_of_life, slots, founders)
    _require_agreement(fused.apply(_every_kind_of_life, slots, founders), expected)
    # Whatever can fail does so now, while there is still a way back.
    fused.program("found")
    fused.program("judge")
    jax.block_until_ready(fused.advance(slots, founders, np.ones(fused.size, int)))
    if not race:
        return PathChoice(fused, f"{loops} The kernels agree with XLA.")

    speedup = _seconds_per_generation(usual, slots, founders) / _seconds_per_generation(fused, slots, founders)
    reason = f"{loops} The kernels agree with XLA, and make a generation {speedup:.2f} times as fast"
    if speedup < _CLEARLY_QUICKER:
        return PathChoice(usual, f"{reason}, which is not clearly quicker.")
    return PathChoice(fused, f"{reason}.")


def _every_kind_of_life(run: Run, state: RunState) -> PyTree:
    """These meet every kernel that evolving and judging will launch."""

    def of_role(role: str) -> PyTree:
        key = run.key_for(role, Purpose.LIFE, state)
        stimuli = run.stimuli(role, state, key)
        some_genes = state.populations[role].genes.of(np.arange(_LIVES_ALONE) % run.evolution.population)
        members = Member(some_genes, jr.split(key, _LIVES_ALONE))
        alone = lax.map(lambda member: run.live_alone(role, state, member, stimuli), members)
        return run.scores(role, state, key), run.evaluate(role, state, key).gradients, alone

    return [of_role(role) for role in run.tasks]


def _require_agreement(found: PyTree, expected: PyTree) -> None:
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        differing = ~_close(np.asarray(ours, float), np.asarray(theirs, float))
        if not differing.size:
            continue
        if differing.sum() > max(1, _MOST_DIFFERING * differing.size):
            raise _Disagreement(f"a score differs in {differing.mean():.0%} of lives, perhaps because they are chaotic")
        by_run = differing.reshape(len(differing), -1).mean(1)
        if (by_run > _MOST_DIFFERING_IN_A_RUN).any():
            raise _Disagreement(f"a score differs in {by_run.max():.0%} of one run's lives")


def _close(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[np.bool_]:
    """To a thousandth of each value or, for those near zero, to a ten-thousandth of a typical one."""
    finite = theirs[np.isfinite(theirs)]
    typical = np.median(abs(finite)) if finite.size else 0
    return np.asarray(np.isclose(ours, theirs, rtol=1e-3, atol=1e-4 * typical, equal_nan=True))


def _seconds_per_generation(batch: Batch, slots: Slots, founders: RunState) -> float:
    def lap(generations: int) -> float:
        began = time.perf_counter()
        states, _ = jax.block_until_ready(batch.advance(slots, founders, np.full(batch.size, generations)))
        return (time.perf_counter() - began) / int(np.max(states.generation))

    lap(1)  # the first call also loads the kernels
    generations = int(np.clip(_RACE_SECONDS / lap(1), 1, _MOST_GENERATIONS_IN_A_LAP))
    return min(lap(generations) for _ in range(_LAPS))
