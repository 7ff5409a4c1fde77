"""Sense, think, move: a life in a world that answers the animal."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

Body = TypeVar("Body")
_BLOCK_LENGTH = 64  # steps whose noise is drawn at once


@runtime_checkable
class Brain(Protocol):
    """What `CTRNN.circuit()` gives, or anything else with a state."""

    def start(self) -> PyTree:
        """The state at birth."""

    def step(self, state: PyTree, senses: Float[Array, " sensors"], /) -> tuple[PyTree, Float[Array, " motors"]]:
        """The next state, and what the motors do."""


class Moment(NamedTuple):
    """One step of a life."""

    step: Int[Array, ""]  # from 0
    noise: Float[Array, " noises"]  # standard normal, and new at every step


class _BodyAndBrain(NamedTuple):
    body: PyTree
    brain: PyTree


# It is made generic in a subclass, because beartype refuses a generic NamedTuple in an annotation.
class Life(_BodyAndBrain, Generic[Body]):
    """The body and the brain's state at the end, or with a trace after every step, on a first axis."""

    __slots__ = ()
    body: Body


class _Carry(NamedTuple):
    life: Life[PyTree]
    steps_lived: Int[Array, ""]


def closed_loop(
    brain: Brain,
    body: Body,
    sense: Callable[[Body, Moment], Float[Array, " sensors"]],
    move: Callable[[Body, Float[Array, " motors"], Moment], Body],
    *,
    steps: int,
    noises: int = 0,
    key: PRNGKeyArray | None = None,
    trace: bool = False,
    state: PyTree = None,
) -> Life[Body]:
    """Live for `steps`, in each of which the body senses, the brain takes a step, and its motors move the body.

    Args:
        body: any pytree of numbers. Without a trace, memory does not grow with `steps`, so keep running scores in it.
        noises: how many standard normal numbers each `Moment` holds.
        key: for those. One that comes from the stimuli gives a whole population the same noise, which is faster
            and fairer.
        trace: give the body and the brain's state after every step, and not only after the last.
        state: the brain's, to go on from an earlier life.

    Example:
        >>> class Homing:
        ...     def start(self):
        ...         return ()
        ...     def step(self, state, senses):
        ...         return state, -senses / 2
        >>> def sense(place, now):
        ...     return place[None]
        >>> def move(place, motors, now):
        ...     return place + motors[0]
        >>> closed_loop(Homing(), 8.0, sense, move, steps=3, trace=True).body.tolist()
        [4.0, 2.0, 1.0]
    """
    if noises > 0 and key is None:
        raise ValueError("closed_loop needs a key to draw its noises from.")

    def live_step(life: Life[Body], now: Moment) -> tuple[Life[Body], Life[Body] | None]:
        senses = sense(life.body, now)
        brain_state, motors = brain.step(life.brain, senses)
        life = Life(move(life.body, motors, now), brain_state)
        return life, (life if trace else None)

    def live_whole_block(carry: _Carry, _: None) -> tuple[_Carry, Life[Body] | None]:
        moments = _moments(carry.steps_lived, _BLOCK_LENGTH, noises, key)
        life, traced = lax.scan(live_step, carry.life, moments)
        return _Carry(life, carry.steps_lived + _BLOCK_LENGTH), traced

    if state is None:
        state = brain.start()
    life: Life[Body] = jax.tree.map(jnp.asarray, Life(body, state))
    whole_blocks, last_steps = divmod(steps, _BLOCK_LENGTH)
    traces = []
    if whole_blocks > 0:
        carry, traced_by_block = lax.scan(live_whole_block, _Carry(life, jnp.int32(0)), length=whole_blocks)
        life = carry.life
        traces.append(jax.tree.map(_blocks_end_to_end, traced_by_block))
    if last_steps > 0 or steps == 0:
        moments = _moments(jnp.int32(steps - last_steps), last_steps, noises, key)
        life, traced = lax.scan(live_step, life, moments)
        traces.append(traced)
    if trace:
        life = jax.tree.map(lambda *parts: jnp.concatenate(parts), *traces)
    return life


def _moments(first_step: Int[Array, ""], length: int, noises: int, key: PRNGKeyArray | None) -> Moment:
    """A block of moments, on a first axis."""
    noise = jnp.zeros(0) if key is None else jr.normal(jr.fold_in(key, first_step), (length * noises,))
    return Moment(first_step + jnp.arange(length), noise.reshape(length, noises))


def _blocks_end_to_end(by_block: Array) -> Array:
    blocks, length, *shape = by_block.shape
    return by_block.reshape(blocks * length, *shape)
