"""The task `path-integration`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from evojax_sensory import Score, Task, setting
from evojax_sensory.costs import Costs
from evojax_sensory.evolution import Gene
from evojax_sensory.networks import CTRNN, AbstractContinuous, AbstractWired, ModCTRNN, Plan

from ._arena import FURTHEST_BEACON, MOTORS, SENSORS, Arena, Journey, draw_journeys, walk
from ._routes import Route, homing_error, read_routes

HOMED = 0.03
"""An ant that comes this near to the nest has found it."""

_RADII = {"homed_0_01": 0.01, "homed": HOMED, "homed_0_1": 0.1}  # by the names of their measures
_USUAL_LEG = 1.3  # the distance that a direct walk to each beacon may take
_SHORTEST_WALK = 0.01  # is added to each, so that none is 0
_MASTERS = 0.1  # the share of a population that must home to meet the criterion
_LED_SPEED = 0.5  # of the top speed


class PathIntegration(Task):
    """Follow beacons out from the nest, and find it again by compass and odometer (Vickerstaff and Di Paolo).

    Example:
        An ant has five sensors, and here two interneurons beside its three motors.

        >>> plan = PathIntegration(interneurons=2).plan
        >>> plan.sensors, len(plan.neurons)
        (('B_L', 'B_R', 'C_L', 'C_R', 'S'), 5)
    """

    # Most children are rewired, and so broken. That finds the circuit, and large tournaments keep it.
    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 1500,
            "crossover.rate": 0.0,
            "mutation.rate": 0.15,
            "mutation.size": 0.15,
            "mutation.choice_rate": 0.15,
            "selection.size": 24,
            "criterion_generations": 5,
            "mutation.bit_rate": 0.01,
        }
    }

    network: Literal["modctrnn", "ctrnn"] = setting("modctrnn", "the kind of network")
    links: int = setting(12, "the most links, on both sides together", ge=1, le=256)
    interneurons: int = setting(0, "neurons besides the three motors", ge=0, le=128)
    mirror: bool = setting(True, "left and right are mirror images")
    compass: float = setting(1.0, "strength of the compass; 0 for none", ge=0, le=1)
    noise: float = setting(0.01, "standard deviation of the noise on sensors and motors", ge=0, le=10)
    top_speed: float = setting(0.05, "longest stride", unit="per step", gt=0, le=1)
    top_turn: float = setting(0.7, "sharpest turn", unit="rad/step", gt=0, le=3.2)
    beacons: int = setting(3, "a journey has from one to this many", ge=1, le=16)
    beacon_radius: float = setting(0.05, "a beacon goes out when the ant comes this near", gt=0, le=0.5)
    homing_time: float = setting(3.0, "steps for homing and search, for each step of the way out", gt=0)
    steps: int = setting(1024, "most steps of a whole journey", ge=1, le=10**7)
    journeys: int = setting(6, "journeys in a generation", ge=1, le=10_000)
    costs: Costs = setting(Costs(), "prices")

    def __check_init__(self) -> None:
        _ = self.plan  # which checks the sizes

    @property
    def plan(self) -> Plan:
        """The parts that a network may have, and the ranges of their genes."""
        return Plan(
            SENSORS,
            MOTORS,
            interneurons=self.interneurons,
            links=self.links,
            mirror=self.mirror,
            weights=(0.1, 1e4),
            neuron_times=(0.1, 10.0),
            link_times=(0.1, 1e4),
        )

    @property
    def arena(self) -> Arena:
        return Arena(
            compass=self.compass,
            noise=self.noise,
            top_speed=self.top_speed,
            top_turn=self.top_turn,
            beacon_radius=self.beacon_radius,
            homing_time=self.homing_time,
            steps=self.steps,
        )

    @property
    def _network_class(self) -> type[AbstractWired]:
        return ModCTRNN if self.network == "modctrnn" else CTRNN

    def individual(self, key: PRNGKeyArray) -> AbstractWired:
        """A founder is wired at random. Nothing of the known circuit is seeded."""
        return self._network_class(self.plan, key=key)

    def gene_kinds(self) -> Mapping[str, Gene]:
        return self._network_class.gene_kinds(self.plan)

    def stimuli(self, key: PRNGKeyArray) -> Journey:
        """Each journey has beacons at random places, and its own ground and noise."""
        return draw_journeys(self.journeys, self.beacons, key)

    def score(self, individual: AbstractContinuous, stimuli: Journey, key: PRNGKeyArray) -> Score:
        """Fitness is the mean reward for a journey, minus the network's cost.

        The way out earns up to 1, for progress through the beacons. An ant that has reached them all earns up to 1
        more for having gone directly, and up to 2 for how near it then comes to the nest.
        """
        circuit = individual.circuit()
        ants, brains = jax.vmap(lambda journey: walk(self.arena, circuit, journey))(stimuli)
        found_beacons = ants.reached == stimuli.used
        closest = jnp.sqrt(ants.nearest)  # to the nest if it found them all, and otherwise to the next beacon
        nearness = jnp.maximum(1 - closest / FURTHEST_BEACON, 0)

        progress = (ants.reached + nearness) / (stimuli.used + 1)
        outward_reward = jnp.where(found_beacons, 1, progress)

        # Dawdling would earn time for a blind search, which is a local optimum that holds a third of all runs.
        directness = jnp.minimum(_USUAL_LEG * stimuli.used / (ants.walked + _SHORTEST_WALK), 1)
        precision = 1 / (1 + closest / HOMED)
        homeward_reward = found_beacons.astype(float) * (directness + nearness + precision)

        signalling = brains.spent.sum(axis=1)
        cost, cost_measures = self.costs.charge(individual.usage(signalling))
        to_nest = jnp.where(found_beacons, jnp.minimum(closest, FURTHEST_BEACON), FURTHEST_BEACON)
        shares_homed = {name: (found_beacons & (closest < radius)).mean() for name, radius in _RADII.items()}
        return Score(
            (outward_reward + homeward_reward).mean() - cost,
            closest_approach=to_nest.mean(),
            **shares_homed,
            beacons_found=found_beacons.mean(),
            **cost_measures,
        )

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        return jnp.quantile(scores.measures["closest_approach"], _MASTERS) < HOMED

    def read_probe(self, path: Path) -> Sequence[Route]:
        return read_routes(path, stride=_LED_SPEED * self.top_speed)

    def answer_probe(self, individual: AbstractContinuous, stimulus: Route) -> Mapping[str, Float[Array, ""]]:
        """The ant is led along the route and released. Its error is in degrees, to either side."""
        error = homing_error(self.arena, individual.circuit(), stimulus, jr.key(0))
        return {"homing_error": jnp.abs(error)}
