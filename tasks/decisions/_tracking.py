"""Problems of where things are. Their ideal runs to the posterior mean, which a Kalman filter gives."""

import abc
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory import Real, setting
from evojax_sensory.costs import Usage
from evojax_sensory.networks import Recurrent
from evojax_sensory.observers import LinearWorld

from ._base import AbstractDecisionTask

_AXES = 2
_TYPICAL_INPUT = 0.25  # where tanh is still nearly straight


class Journeys(NamedTuple):
    """The axes of the plane are independent, so a journey is two walks along a line. Those along x come first."""

    observed: Float[Array, "walks steps senses"]
    goals: Float[Array, "walks goals"]  # the runs that would be exactly right


class AbstractTracking(AbstractDecisionTask[Recurrent, Journeys]):
    """A run is worth exp(−miss² / 2 `tolerance`²). One network serves each axis of the plane in turn."""

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 1500, "population": 64, "crossover": "simulated-binary", "mutation.size": 0.01}
    }

    tolerance: float = setting(3.0, "width of the value around a goal", unit="m", gt=0)
    hidden: int = setting(4, "recurrent units", ge=1, le=1024)
    trials: int = setting(48, "journeys in a generation", ge=1, le=10**6)

    @abc.abstractmethod
    def world(self) -> LinearWorld:
        """How things move and are sensed along one axis."""

    @abc.abstractmethod
    def goals(self) -> Float[Array, "goals state"]:
        """The runs that the animal should make, as weighted sums of the world's last state."""

    @abc.abstractmethod
    def scale(self) -> Float[ArrayLike, ""]:
        """A typical distance, in which the network counts."""

    def individual(self, key: PRNGKeyArray) -> Recurrent:
        """A recurrent network with an input for each sense, and an output for each goal."""
        senses = len(self.world().sense_noise)
        return Recurrent(inputs=senses, units=self.hidden, outputs=len(self.goals()), key=key)

    def gene_kinds(self) -> Real:
        return Real(-4, 4)

    def stimuli(self, key: PRNGKeyArray) -> Journeys:
        last_states, observed = self.world().simulate(_AXES * self.trials, key)
        return Journeys(observed, goals=last_states @ self.goals().T)

    def inputs(self, trials: Journeys) -> Float[Array, "walks steps senses"]:
        """What was observed, in the network's units."""
        return trials.observed * (_TYPICAL_INPUT / self.scale())

    def act(self, individual: Recurrent, trials: Journeys) -> tuple[Float[Array, "walks goals"], Usage]:
        """The animal's runs are the network's outputs after the last step."""
        responses = jax.vmap(individual.respond)(self.inputs(trials))
        runs = responses.output[:, -1] * (self.scale() / _TYPICAL_INPUT)
        return runs, individual.usage(_AXES * responses.signalling)

    def posterior_means(self, trials: Journeys) -> Float[Array, "walks state"]:
        """The ideal's estimate of the world's last state."""
        means, _ = jax.vmap(self.world().posterior)(trials.observed)
        return means

    def act_ideally(self, trials: Journeys) -> Float[Array, "walks goals"]:
        return self.posterior_means(trials) @ self.goals().T

    def act_blindly(self, trials: Journeys) -> Float[Array, ""]:
        """A blind animal stays where it is."""
        return jnp.zeros(())

    def payoff(self, actions: Float[Array, "..."], trials: Journeys) -> Float[Array, ""]:
        along_each_axis = jnp.square(actions - trials.goals).reshape(_AXES, self.trials, -1)
        squared_misses = along_each_axis.sum(axis=0)
        return jnp.exp(-squared_misses / (2 * self.tolerance**2)).mean()


class DeadReckoning(AbstractTracking):
    """Run home after legs that were sensed with some error (Worden, §19–22).

    Example:
        After two legs that felt like 10 m each, the ideal runs back by a little under 20 m.

        >>> trials = Journeys(observed=jnp.full((1, 2, 1), 10.0), goals=jnp.zeros((1, 1)))
        >>> round(jax.jit(DeadReckoning().act_ideally)(trials).item(), 2)
        -19.91
    """

    legs: int = setting(2, "legs of the way out", ge=1, le=1000)
    leg: float = setting(30.0, "standard deviation of a leg, along each axis", unit="m", gt=0)
    error: float = setting(2.0, "and of the error in sensing it", unit="m", gt=0)

    def world(self) -> LinearWorld:
        """The state is the place and the last leg. Each new leg adds to the place, and only the leg is sensed."""
        last_leg = jnp.array([0.0, 1.0])
        return LinearWorld(
            start=jnp.zeros(2),
            motion=jnp.diag(jnp.array([1.0, 0.0])),
            motion_noise=jnp.full((2, 1), self.leg),
            senses=jnp.broadcast_to(last_leg, (self.legs, 1, 2)),
            sense_noise=jnp.full(1, self.error),
        )

    def goals(self) -> Float[Array, "1 2"]:
        """Home lies at minus the place."""
        return jnp.array([[-1.0, 0.0]])

    def scale(self) -> Float[ArrayLike, ""]:
        return self.leg


class Landmarks(AbstractTracking):
    """Wander among landmarks, seeing one at a time, and then run home and to the first (Worden, §38).

    All values are assumed.

    Example:
        At each of its six steps, the animal has one sense for the step and one for each landmark.

        >>> Landmarks(landmarks=3).world().senses.shape[:2]
        (6, 4)
    """

    landmarks: int = setting(2, "landmarks, which are seen in turn", ge=1, le=32)
    steps: int = setting(6, "steps of the walk", ge=1, le=1000)
    spread: float = setting(15.0, "standard deviation of a landmark's place, along each axis", unit="m", gt=0)
    stride: float = setting(6.0, "and of a step", unit="m", gt=0)
    stride_error: float = setting(2.0, "and of the error in sensing a step", unit="m", gt=0)
    sight_error: float = setting(1.0, "and of the error in seeing where a landmark lies", unit="m", gt=0)

    def world(self) -> LinearWorld:
        """The state is the place, the last step, and the landmarks' places."""
        parts = np.eye(2 + self.landmarks, dtype=np.float32)  # each row picks out one part of the state
        place = parts[0]
        last_step = parts[1]
        landmarks = parts[2:]

        looked_at = np.arange(self.steps) % self.landmarks
        in_view = looked_at[:, None] == np.arange(self.landmarks)
        sight = in_view[..., None].astype(np.float32) * (landmarks - place)
        odometer = np.tile(last_step, (self.steps, 1, 1))
        return LinearWorld(
            start=self.spread * jnp.asarray(landmarks.sum(axis=0)),
            motion=jnp.asarray(parts - np.diag(last_step)),  # all but the last step is kept
            motion_noise=self.stride * jnp.asarray(place + last_step)[:, None],
            senses=jnp.asarray(np.concatenate([odometer, sight], axis=1)),
            sense_noise=jnp.array([self.stride_error] + [self.sight_error] * self.landmarks),
        )

    def goals(self) -> Float[Array, "2 state"]:
        parts = jnp.eye(2 + self.landmarks)
        place = parts[0]
        first_landmark = parts[2]
        return jnp.stack([-place, first_landmark - place])

    def scale(self) -> Float[ArrayLike, ""]:
        return self.spread


class Interception(AbstractTracking):
    """Watch a moving object, and strike where it will be (Worden, §39–41).

    All values are assumed.

    Example:
        An object that is at 5 m and moves by 1 m a step should be struck at 7 m.

        >>> (Interception(lead=2).goals() @ jnp.array([5.0, 1.0])).item()
        7.0
    """

    steps: int = setting(8, "glimpses of the object", ge=1, le=1000)
    lead: float = setting(2.0, "how long after the last one the strike lands", unit="steps", ge=0)
    spread: float = setting(10.0, "standard deviation of its first place, along each axis", unit="m", gt=0)
    speed: float = setting(1.5, "and of its first velocity", unit="m/step", gt=0)
    swerve: float = setting(0.3, "and of each change in that, while it is watched", unit="m/step", ge=0)
    error: float = setting(2.0, "and of the error in a glimpse", unit="m", gt=0)

    def world(self) -> LinearWorld:
        """The state is the place and the velocity. The velocity adds to the place, and only the place is seen."""
        place = jnp.array([1.0, 0.0])
        return LinearWorld(
            start=jnp.array([self.spread, self.speed]),
            motion=jnp.array([[1.0, 1.0], [0.0, 1.0]]),
            motion_noise=jnp.array([[0], [self.swerve]]),
            senses=jnp.broadcast_to(place, (self.steps, 1, 2)),
            sense_noise=jnp.full(1, self.error),
        )

    def goals(self) -> Float[Array, "1 2"]:
        """The strike should land at the place plus `lead` times the velocity."""
        return jnp.array([[1, self.lead]])

    def scale(self) -> Float[ArrayLike, ""]:
        return 2 * self.spread
