"""The stimulus that an evolved animal answers most strongly, found by gradient ascent."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import Array, Float, PRNGKeyArray, PyTree

from ...errors import InputError, unknown_name
from ...task import StimulusRange, Task
from .._diagnosis import explained

if TYPE_CHECKING:
    from ._results import Results

_STARTS, _STEPS, _RATE = 8, 300, 0.05


class Strongest(NamedTuple):
    """What the search found for one run, beside the usual stimulus that it set out from."""

    run: int
    output: str
    usual: Float[np.ndarray, "*shape"]
    usual_response: float
    stimulus: Float[np.ndarray, "*shape"]
    response: float


def strongest_stimulus(
    respond: Callable[[Float[Array, "*shape"]], Float[Array, ""]],
    within: StimulusRange,
    key: PRNGKeyArray,
    same_total: bool = False,
) -> tuple[Float[Array, "*shape"], Float[Array, ""]]:
    """The best stimulus that Adam meets, and its response, from the usual one and from seven at random.

    With `same_total`, a stimulus may hold no more in all, above its lower bounds, than the usual one does.

    Example:
        >>> found, _ = strongest_stimulus(lambda x: x[0] - x[1], StimulusRange(jnp.zeros(2), -1, 3), jr.key(0))
        >>> found.tolist()
        [3.0, -1.0]
    """
    import optax

    usual = jnp.asarray(within.usual, float)
    low, span = jnp.asarray(within.low, float), jnp.asarray(within.high, float) - within.low
    # A saturated neuron has tiny gradients, which the usual epsilon would drown.
    optimiser = optax.adam(optax.cosine_decay_schedule(_RATE, _STEPS), b2=0.9, eps=1e-18)

    def allowed(shares: Array) -> Array:
        shares = jnp.clip(shares, 0, 1)
        excess = jnp.sum(shares * span) / jnp.maximum(jnp.sum(usual - low), 1e-30)
        return shares / jnp.maximum(excess, 1) if same_total else shares

    def climb(start: Array) -> tuple[Array, Array]:
        def step(state: PyTree, _: None) -> tuple[PyTree, None]:
            shares, memory, best, highest = state
            response, slope = jax.value_and_grad(lambda x: respond(low + span * x))(shares)
            if same_total:  # or everything would rise at once, and be scaled back to where it was
                slope -= jnp.maximum((slope * shares).sum() / jnp.maximum(shares.sum(), 1e-30), 0)
            change, memory = optimiser.update(-jnp.nan_to_num(slope), memory)
            best, highest = jnp.where(response > highest, shares, best), jnp.fmax(response, highest)
            return (allowed(shares + change), memory, best, highest), None

        return lax.scan(step, (start, optimiser.init(start), start, jnp.array(-jnp.inf)), length=_STEPS)[0][2:]

    starts = jr.uniform(key, (_STARTS * usual.size,)).reshape(_STARTS, *usual.shape)
    starts = starts.at[0].set((usual - low) / jnp.where(span > 0, span, 1))
    found, responses = jax.vmap(lambda start: climb(allowed(start)))(starts)
    return low + span * found[responses.argmax()], responses.max()


def search(
    results: "Results", runs: Sequence[int], output: str | None, like: Path | None, same_total: bool
) -> list[Strongest]:
    if not runs:
        raise InputError(f"{results.folder} has no finished run to search yet.")
    found = []
    for members in results.manifest.runs_by_cell(runs).values():
        task = results.task(members[0], for_probing=True)
        with explained(task):
            within = _range(task, like)
            for run in members:
                name, usual, stimulus, response = _search(task, results.champion(run), within, output, same_total)
                found.append(
                    Strongest(run, name, np.asarray(within.usual), float(usual), np.asarray(stimulus), float(response))
                )
    return sorted(found, key=lambda each: each.run)


def _range(task: Task, like: Path | None) -> StimulusRange:
    own = task.stimulus_range()
    if like is None and own is None:
        raise InputError(f"{type(task).__name__} has no stimulus_range. Give a file to start from, with --like FILE.")
    if like is None:
        return own  # type: ignore[return-value]
    usual = next(iter(task.read_probe(like)), None)
    if not (eqx.is_inexact_array(usual) or isinstance(usual, float)):
        raise InputError(f"The first stimulus in {like} is not one array of real numbers, so it cannot be climbed.")
    bounds = own[1:] if own else (min(0.0, float(np.min(usual))), float(np.max(usual)))  # type: ignore[arg-type]
    return StimulusRange(np.asarray(usual), *bounds)


@eqx.filter_jit
def _search(
    task: Task, champion: PyTree, within: StimulusRange, output: str | None, same_total: bool
) -> tuple[str, Array, Array, Array]:
    answers = task.answer_probe(champion, jnp.asarray(within.usual))
    if (name := output or next(iter(answers))) not in answers:
        raise unknown_name("output", name, answers)
    found = strongest_stimulus(lambda x: task.answer_probe(champion, x)[name], within, jr.key(0), same_total)
    return name, answers[name], *found
