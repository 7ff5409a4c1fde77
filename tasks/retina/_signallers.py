"""Signallers, which coevolve with the retinas that look at them."""

from collections.abc import Mapping
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import Fixed, Real, Score, Task
from evojax_sensory.networks import FeedForward

from ._signals import BODY, bird, seen

_FOUNDERS_SPREAD = 0.05
_MUTATION_SCALE = 2.0  # since a mutation is sized for the receivers' weights


class Signaller(eqx.Module):
    signal: Float[Array, "*shape"]  # a tail's length, or a pattern
    frozen_receiver: FeedForward | None

    def picture(self, side: int) -> Float[Array, "rows columns"]:
        return bird(self.signal, side) if self.signal.ndim == 0 else self.signal


class Signallers(Task):
    """Be accepted, or as a rival be rejected, and survive."""

    retina: Any
    is_rival: bool

    def individual(self, key: PRNGKeyArray) -> Signaller:
        signal_key, receiver_key = jr.split(key)
        if self.retina.signal == "bird":
            usual = jnp.asarray(self.retina.short_tail if self.is_rival else self.retina.tail)
        else:
            usual = jnp.full(self.retina.accepted.shape, 0.5)
        signal = usual + _FOUNDERS_SPREAD * jr.normal(signal_key, (usual.size,)).reshape(usual.shape)
        return Signaller(signal, self.retina.individual(receiver_key) if self.retina.frozen else None)

    def gene_kinds(self) -> Mapping[str, Real | Fixed]:
        highest = self.retina.side - BODY if self.retina.signal == "bird" else 1
        return {"": Fixed(), "signal": Real(0, highest, _MUTATION_SCALE)}

    def stimuli(self, key: PRNGKeyArray) -> Int[Array, "trials receptors"]:
        return self.retina.stimuli(key).where  # type: ignore[no-any-return]

    def meet_partners(self, stimuli: Any, partners: Mapping[str, Any]) -> tuple[Any, FeedForward]:
        return stimuli, partners["focal"]

    def score(self, individual: Signaller, stimuli: tuple[Any, FeedForward], key: PRNGKeyArray) -> Score:
        where, receivers = stimuli
        if individual.frozen_receiver is not None:
            receivers = jax.tree.map(lambda array: array[None], individual.frozen_receiver)
        count = len(receivers.layers[0].bias)
        shares = where[jnp.arange(count * -(-len(where) // count)) % len(where)].reshape(count, -1, where.shape[1])
        scenes = seen(individual.picture(self.retina.side), shares)
        drives = jax.vmap(lambda receiver, own: jax.vmap(receiver.drive)(own))(receivers, scenes)
        wanted, signal = -drives if self.is_rival else drives, individual.signal
        success = jnp.exp(jnp.minimum(wanted.mean(), 80)) if self.retina.comparing else jax.nn.sigmoid(wanted).mean()
        response = jax.nn.sigmoid(drives).mean()
        if signal.ndim:
            return Score(success, response=response, extremity=2 * jnp.abs(signal - 0.5).mean())
        return Score(success * jnp.exp(-self.retina.survival_cost * signal**2), response=response, tail=signal)
