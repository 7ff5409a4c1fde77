"""Recording from every unit of a network: through one trial, or against a quantity that stimuli differ in."""

from collections.abc import Hashable, Mapping
from typing import Literal

import equinox as eqx
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jaxtyping import Array, Float, PyTree
from numpy.typing import ArrayLike

from ..errors import InputError, unknown_name
from ._circuit import CircuitState
from ._continuous import AbstractContinuous
from ._inspectable import INPUT, AbstractInspectable, Recording
from ._surgery import network_in

Summary = Literal["mean", "last", "peak"]
_SUMMARIES = {"mean": lambda trial: trial.mean(0), "last": lambda trial: trial[-1], "peak": lambda trial: trial.max(0)}


def record(animal: PyTree, trial: ArrayLike | CircuitState) -> pd.DataFrame:
    """Each unit's activity (a column) after each step (a row), and the weight of each link that others end on.

    Args:
        animal: a network, or an animal that holds one.
        trial: the network's stimulus, with a row for each step; or the `brain` of a `closed_loop` with a trace.

    Example:
        >>> import jax
        >>> from evojax_sensory.networks import Recurrent
        >>> activity = record(Recurrent(1, 2, 1, key=jax.random.key(0)), np.ones((20, 1)))
        >>> list(activity), len(activity)
        (['I1', 'H1', 'H2', 'O1'], 20)
    """
    network = network_in(animal)
    if isinstance(trial, CircuitState):
        recording = _recording_of_life(network, trial)
    else:
        recording = _recording(network, _as_rows(trial, _input_count(network)))
    table = pd.DataFrame(np.asarray(recording.values), columns=recording.names)
    return _of_present_parts(table, network).rename_axis("step")


def tuning_curves(
    animal: PyTree, stimuli: Mapping[Hashable, ArrayLike], *, summary: Summary = "mean", name: str = "stimulus"
) -> pd.DataFrame:
    """Each unit's response (a column) to each stimulus (a row), every one of which is a trial of its own.

    Args:
        stimuli: by the value, such as a frequency, that each stands for.
        summary: what is taken of a trial of several steps: its "mean", its "last" step or its "peak".
        name: of the quantity that the stimuli differ in.

    Example:
        >>> import jax
        >>> from evojax_sensory.networks import FeedForward
        >>> network = FeedForward((1, 1), key=jax.random.key(0))
        >>> tuning_curves(network, {level: [level] for level in (0.0, 0.5, 1.0)}, name="light")["I1"].to_dict()
        {0.0: 0.0, 0.5: 0.5, 1.0: 1.0}
    """
    if summary not in _SUMMARIES:
        raise unknown_name("summary", summary, _SUMMARIES)
    if not isinstance(stimuli, Mapping) or not stimuli:
        raise InputError("tuning_curves takes stimuli by the value that each stands for, as in {440: tone, 880: …}.")
    network = network_in(animal)
    inputs = _input_count(network)
    responses = []
    for stimulus in stimuli.values():
        recording = _recording(network, _as_rows(stimulus, inputs))
        responses.append(_SUMMARIES[summary](np.asarray(recording.values)))
    values = pd.Index(list(stimuli), name=name, tupleize_cols=False)
    return _of_present_parts(pd.DataFrame(responses, values, recording.names), network)


@eqx.filter_jit
def _recording(network: AbstractInspectable, stimulus: Float[Array, "steps inputs"]) -> Recording:
    return network._recording(stimulus)


def _recording_of_life(network: AbstractInspectable, states: CircuitState) -> Recording:
    if not isinstance(network, AbstractContinuous) or states.activities.ndim != 2:
        raise InputError("To record a closed loop, give a CTRNN or a ModCTRNN, and its one life with trace=True.")
    return network._recording_of(states)


def _input_count(network: AbstractInspectable) -> int:
    return sum(unit.layer == INPUT for unit in network.units())


def _as_rows(stimulus: ArrayLike, inputs: int) -> Float[Array, "steps inputs"]:
    """A single row is one step, and the stimulus of a network with one input may be a plain series."""
    values = np.atleast_1d(np.asarray(stimulus, float))
    rows = values[:, None] if values.ndim == 1 and inputs == 1 else np.atleast_2d(values)
    if rows.ndim != 2 or rows.shape[1] != inputs or len(rows) == 0:
        raise InputError(
            f"One trial has a row for each step and a column for each of the network's {inputs} inputs, but this "
            f"has the shape {values.shape}."
        )
    if not np.isfinite(rows).all():
        raise InputError("The stimulus holds NaN or infinity. Fill its gaps, or leave those steps out.")
    return jnp.asarray(rows)


def _of_present_parts(table: pd.DataFrame, network: AbstractInspectable) -> pd.DataFrame:
    names = [unit.name for unit in network.units()]
    if isinstance(network, AbstractContinuous):
        links = network.links()
        targets = {link.target for link in links}
        names += [link.name for link in links if link.name in targets]
    return table[[name for name in names if name in table]]
