"""Signallers, which coevolve with the retinas that look at them."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from evojax_sensory import Fixed, Real, Score, Task
from evojax_sensory.networks import FeedForward

from ._birds import BODY_ROWS, bird
from ._views import Placement, seen_as_product

_MID_GREY = 0.5
_FOUNDERS_SPREAD = 0.05
_MUTATION_SCALE = 2.0  # since a mutation is sized for the receivers' weights
_HIGHEST_DRIVE = 80  # whose exponential still fits in 32 bits


class Signaller(eqx.Module):
    """An animal whose signal is a tail's length, or a pattern of greys."""

    signal: Float[Array, "*shape"]
    frozen_receiver: FeedForward | None  # a gene that does not evolve, so a whole run shares it

    @property
    def is_bird(self) -> bool:
        return self.signal.ndim == 0

    def picture(self, side: int) -> Float[Array, "rows columns"]:
        return bird(self.signal, side) if self.is_bird else self.signal


class Audience(NamedTuple):
    """What a signaller meets: a sample of receivers, stacked, and the views of it that they share out."""

    views: Int[Array, "trials receptors"]
    receivers: FeedForward


class Signallers(Task):
    """Be accepted by the receivers, or as a rival be rejected, and survive.

    Attributes:
        founders_tail: the tail about which birds begin. With None, the signals are patterns, which begin mid-grey.
        new_frozen_receiver: makes the one receiver that a run's signallers face, if they do not face evolving ones.
    """

    is_rival: bool
    founders_tail: float | None
    survival_cost: float
    comparing: bool
    placement: Placement
    trials: int
    new_frozen_receiver: Callable[[PRNGKeyArray], FeedForward] | None

    def individual(self, key: PRNGKeyArray) -> Signaller:
        signal_key, receiver_key = jr.split(key)
        if self.founders_tail is None:
            usual = jnp.full((self.placement.rows, self.placement.columns), _MID_GREY)
        else:
            usual = jnp.asarray(self.founders_tail)
        signal = usual + _FOUNDERS_SPREAD * jr.normal(signal_key, (usual.size,)).reshape(usual.shape)
        receiver = None if self.new_frozen_receiver is None else self.new_frozen_receiver(receiver_key)
        return Signaller(signal, receiver)

    def gene_kinds(self) -> Mapping[str, Real | Fixed]:
        """A grey lies between black and white, and a tail fits on the retina. All else is fixed."""
        highest = 1 if self.founders_tail is None else self.placement.side - BODY_ROWS
        return {"": Fixed(), "signal": Real(0, highest, _MUTATION_SCALE)}

    def stimuli(self, key: PRNGKeyArray) -> Int[Array, "trials receptors"]:
        place_key, _ = jr.split(key)  # as the receivers' task splits it
        return self.placement.random_views(self.trials, place_key)

    def meet_partners(self, stimuli: Int[Array, "trials receptors"], partners: Mapping[str, PyTree]) -> Audience:
        return Audience(stimuli, receivers=partners["focal"])

    def score(self, individual: Signaller, stimuli: Audience, key: PRNGKeyArray) -> Score:
        """Success with the receivers, times a bird's chance of survival, exp(−survival_cost × tail²).

        Success is the chance of being accepted, or for a rival, rejected. If receivers compare signallers, it is
        in proportion to the exponential of the mean drive, which goes on rising where acceptance has saturated.
        """
        drives = self._drives(individual, stimuli)
        favour = -drives if self.is_rival else drives
        if self.comparing:
            success = jnp.exp(jnp.minimum(favour.mean(), _HIGHEST_DRIVE))
        else:
            success = jax.nn.sigmoid(favour).mean()
        response = jax.nn.sigmoid(drives).mean()

        if individual.is_bird:
            tail = individual.signal
            survival = jnp.exp(-self.survival_cost * tail**2)
            return Score(success * survival, response=response, tail=tail)
        extremity = 2 * jnp.abs(individual.signal - _MID_GREY).mean()
        return Score(success, response=response, extremity=extremity)

    def _drives(self, signaller: Signaller, audience: Audience) -> Float[Array, "receivers views 1"]:
        """The views are shared out equally among the receivers, with the first used again to make up the number."""
        views, receivers = audience
        if signaller.frozen_receiver is not None:
            receivers = jax.tree.map(lambda array: array[None], signaller.frozen_receiver)
        count = len(receivers.layers[0].bias)
        views_each = math.ceil(len(views) / count)
        shared_out = views[jnp.arange(count * views_each) % len(views)].reshape(count, views_each, -1)
        scenes = seen_as_product(signaller.picture(self.placement.side), shared_out)

        def drives_of(receiver: FeedForward, own_scenes: Float[Array, "views receptors"]) -> Float[Array, "views 1"]:
            return jax.vmap(receiver.drive)(own_scenes)

        return jax.vmap(drives_of)(receivers, scenes)
