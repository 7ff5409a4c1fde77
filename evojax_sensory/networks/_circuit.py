"""The dynamics of a continuous-time network, once its genes have been read.

Neurons follow τ·dv/dt = −v + Σ w·z with z = σ(v + b). A link that others end on follows α·dw/dt = −w + β + Σ w′·z.
A step holds each input constant and solves the leak exactly, which is of first order and stable for any τ and α.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from ..costs import SignallingCost, accelerating
from ._hold import Hold

_LARGEST_WEIGHT = 1e6  # since links that feed one another could grow without end


class CircuitState(NamedTuple):
    """What changes in a circuit from step to step."""

    potentials: Float[Array, " neurons"]
    activities: Float[Array, " neurons"]  # motors first
    weights: Float[Array, " links"]
    spent: Float[Array, " neurons"]  # the signalling cost so far


class Circuit(NamedTuple):
    """A wired network in natural units, ready to be stepped.

    Links are routed by matrices of ones and zeros, since looking up evolved indices would be far slower.
    """

    from_sensors: Float[Array, "links sensors"]
    from_neurons: Float[Array, "links interneurons"]
    onto_neurons: Float[Array, "neurons links"]
    onto_links: Float[Array, "links links"] | None  # None if weights are constant
    rest: Float[Array, " links"]  # β
    link_share: Float[Array, " links"] | None  # of the way to its input that a weight goes in one step
    neuron_share: Float[Array, " neurons"]  # the same, for a potential
    bias: Float[Array, " neurons"]
    used: Float[Array, " neurons"]  # 1 for motors, and for neurons that a link starts from
    motors: int
    sensor_hold: Hold | None = None  # None in a network that has not been operated on
    neuron_hold: Hold | None = None

    def start(self) -> CircuitState:
        """The state at birth: potentials are zero, and weights are at rest."""
        zeros = jnp.zeros_like(self.bias)
        return CircuitState(potentials=zeros, activities=self._fired(self.bias), weights=self.rest, spent=zeros)

    def step(
        self, state: CircuitState, senses: Float[Array, " sensors"], signalling_cost: SignallingCost = accelerating
    ) -> tuple[CircuitState, Float[Array, " motors"]]:
        """The state one step later, and the motors' activities in it."""
        senses = self.received(senses)
        interneurons = state.activities[self.motors :]
        if self.onto_links is None or self.link_share is None:
            weights = state.weights
            inputs = self._inputs_at_rest(senses, interneurons)
        else:
            presynaptic = self.from_sensors @ senses + self.from_neurons @ interneurons
            carried = state.weights * presynaptic
            weights = _leaked_towards(self.rest + self.onto_links @ carried, state.weights, self.link_share)
            weights = jnp.clip(weights, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
            inputs = self.onto_neurons @ carried
        potentials = _leaked_towards(inputs, state.potentials, self.neuron_share)
        activities = self._fired(potentials + self.bias)
        spent = state.spent + self.used * signalling_cost(activities)
        return CircuitState(potentials, activities, weights, spent), activities[: self.motors]

    def received(self, senses: Float[Array, "*steps sensors"]) -> Float[Array, "*steps sensors"]:
        """The senses, once any clamped sensors have their values."""
        return senses if self.sensor_hold is None else self.sensor_hold(senses)

    def _fired(self, drive: Float[Array, " neurons"]) -> Float[Array, " neurons"]:
        activities = jax.nn.sigmoid(drive)
        return activities if self.neuron_hold is None else self.neuron_hold(activities)

    def _inputs_at_rest(
        self, senses: Float[Array, " sensors"], interneurons: Float[Array, " interneurons"]
    ) -> Float[Array, " neurons"]:
        """With constant weights, XLA can multiply the matrices together once, outside the loop over time."""
        weighted = self.onto_neurons * self.rest
        sensor_weights = weighted @ self.from_sensors
        interneuron_weights = weighted @ self.from_neurons
        return sensor_weights @ senses + interneuron_weights @ interneurons


def share_per_step(step: Float[ArrayLike, ""], time_constants: Float[Array, " states"]) -> Float[Array, " states"]:
    """1 − exp(−step / τ): how much of the way to a constant input a leaky state goes in one step."""
    return -jnp.expm1(-(step / time_constants))


def _leaked_towards(
    goal: Float[Array, " states"], present: Float[Array, " states"], share: Float[Array, " states"]
) -> Float[Array, " states"]:
    return present + share * (goal - present)
