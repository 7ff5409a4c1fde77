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
from evojax_sensory.networks import CTRNN, AbstractWired, ModCTRNN, Plan

from ._arena import FURTHEST_BEACON, MOTORS, SENSORS, Journey, draw_journeys, walk
from ._routes import Route, homing_error, read_routes

RADII = {"homed_0_01": 0.01, "homed": 0.03, "homed_0_1": 0.1}
_USUAL_LEG = 1.3
_LED_SPEED = 0.5  # of the top speed


class PathIntegration(Task):
    """Follow beacons out from the nest, and find it again by compass and odometer (Vickerstaff and Di Paolo)."""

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
        return Plan(
            SENSORS,
            MOTORS,
            self.interneurons,
            self.links,
            self.mirror,
            weights=(0.1, 1e4),
            neuron_times=(0.1, 10.0),
            link_times=(0.1, 1e4),
        )

    @property
    def _kind(self) -> type[AbstractWired]:
        return ModCTRNN if self.network == "modctrnn" else CTRNN

    def individual(self, key: PRNGKeyArray) -> AbstractWired:
        return self._kind(self.plan, key=key)

    def gene_kinds(self) -> Mapping[str, Gene]:
        return self._kind.gene_kinds(self.plan)

    def stimuli(self, key: PRNGKeyArray) -> Journey:
        return draw_journeys(self, key)

    def score(self, individual: AbstractWired, stimuli: Journey, key: PRNGKeyArray) -> Score:
        """Up to 1 for reaching the beacons; then up to 1 for having gone directly, and 2 for nearing the nest."""
        circuit = individual.circuit()
        ants, states = jax.vmap(lambda journey: walk(self, circuit, journey))(stimuli)
        done, nearest = ants.reached == stimuli.used, jnp.sqrt(ants.nearest)
        nearness = jnp.maximum(1 - nearest / FURTHEST_BEACON, 0)
        outward = jnp.where(done, 1, (ants.reached + nearness) / (stimuli.used + 1))
        # Dawdling would earn time for a blind search, which is a local optimum that holds a third of all runs.
        directness = jnp.minimum(_USUAL_LEG * stimuli.used / (ants.walked + 0.01), 1)
        homing = done * (directness + nearness + 1 / (1 + nearest / RADII["homed"]))
        cost, terms = self.costs.charge(individual.usage(states.spent.sum(1)))
        homed = {name: (done & (nearest < radius)).mean() for name, radius in RADII.items()}
        closest = jnp.where(done, jnp.minimum(nearest, FURTHEST_BEACON), FURTHEST_BEACON).mean()
        return Score(
            (outward + homing).mean() - cost, closest_approach=closest, **homed, beacons_found=done.mean(), **terms
        )

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        return jnp.quantile(scores.measures["closest_approach"], 0.1) < RADII["homed"]

    def read_probe(self, path: Path) -> Sequence[Route]:
        return read_routes(path, _LED_SPEED * self.top_speed)

    def answer_probe(self, individual: AbstractWired, stimulus: Route) -> Mapping[str, Float[Array, ""]]:
        return {"homing_error": jnp.abs(homing_error(self, individual.circuit(), stimulus, jr.key(0)))}
