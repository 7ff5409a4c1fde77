"""The stimulus that each champion answers most strongly."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, PyTree

from ...engine import our_programs
from ...errors import InputError, unknown_name
from ...task import StimulusRange, Task
from .._diagnosis import explained
from ._animals import StoredAnimals
from ._ascent import strongest_stimulus


class Strongest(NamedTuple):
    """What the search found for one run, beside the usual stimulus that it set out from."""

    run: int
    output: str
    usual: Float[np.ndarray, "*shape"]
    usual_response: float
    stimulus: Float[np.ndarray, "*shape"]
    response: float


class _Peak(NamedTuple):
    """What the compiled search gives for one champion."""

    output: str
    usual_response: Float[Array, ""]
    stimulus: Float[Array, "*shape"]
    response: Float[Array, ""]


@our_programs()
def search(
    animals: StoredAnimals, runs: Sequence[int], output: str | None, like: Path | None, same_total: bool
) -> list[Strongest]:
    """The strongest stimulus of each run's champion, in the order of the runs' numbers."""
    if not runs:
        raise InputError(f"{animals.folder} has no finished run to search yet.")
    found = []
    for runs_of_cell in animals.manifest.runs_by_cell(runs).values():
        task = animals.tasks.for_probing(runs_of_cell[0])
        with explained(task):
            within = _own_range(task) if like is None else _range_around(like, task)
            for run in runs_of_cell:
                peak = _find_peak(task, animals.champion(run), within, output, same_total)
                strongest = Strongest(
                    run=run,
                    output=peak.output,
                    usual=np.array(within.usual),
                    usual_response=float(peak.usual_response),
                    stimulus=np.asarray(peak.stimulus),
                    response=float(peak.response),
                )
                found.append(strongest)
    return sorted(found, key=lambda strongest: strongest.run)


def _own_range(task: Task) -> StimulusRange:
    within = task.stimulus_range()
    if within is None:
        raise InputError(f"{type(task).__name__} has no stimulus_range. Give a file to start from, with --like FILE.")
    return within


def _range_around(file: Path, task: Task) -> StimulusRange:
    """The file's first stimulus, within the task's bounds; or, if it has none, within that stimulus's extremes."""
    own = task.stimulus_range()
    first = next(iter(task.read_probe(file)), None)
    if not (eqx.is_inexact_array(first) or isinstance(first, float)):
        raise InputError(f"The first stimulus in {file} is not one array of real numbers, so it cannot be climbed.")
    usual = np.asarray(first)
    if own is not None:
        return StimulusRange(usual, own.low, own.high)
    return StimulusRange(usual, low=min(0.0, float(usual.min())), high=float(usual.max()))


@eqx.filter_jit
def _find_peak(task: Task, champion: PyTree, within: StimulusRange, output: str | None, same_total: bool) -> _Peak:
    usual_answers = task.answer_probe(champion, jnp.asarray(within.usual))
    name = output if output else next(iter(usual_answers))
    if name not in usual_answers:
        raise unknown_name("output", name, usual_answers)

    def respond(stimulus: Float[Array, "*shape"]) -> Float[Array, ""]:
        return task.answer_probe(champion, stimulus)[name]

    stimulus, response = strongest_stimulus(respond, within, jr.key(0), same_total)
    return _Peak(name, usual_answers[name], stimulus, response)
