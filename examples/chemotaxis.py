"""A closed loop for another animal: a worm climbs a gradient that it can smell only at one point.

evojax-sensory run examples/chemotaxis.py --out worms
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from evojax_sensory import Score, Task
from evojax_sensory.costs import Costs
from evojax_sensory.networks import CTRNN, Plan, closed_loop

PLAN = Plan(sensors=("smell", "change"), motors=("turn",), interneurons=2, links=10)


class Worm(NamedTuple):
    x: jax.Array
    y: jax.Array
    heading: jax.Array
    smelt: jax.Array  # at the last step
    fed: jax.Array  # a running score, so that no trace is needed


def smell(worm):
    return 1 / (1 + worm.x**2 + worm.y**2)


class Chemotaxis(Task):
    """Stay near the source of a smell."""

    steps: int = 128
    costs: Costs = Costs()

    def individual(self, key):
        return CTRNN(PLAN, key=key)

    def gene_kinds(self):
        return CTRNN.gene_kinds(PLAN)

    def stimuli(self, key):
        heading_key, noise_key = jax.random.split(key)
        return 2 * jnp.pi * jax.random.uniform(heading_key, (8,)), jax.random.split(noise_key, 8)

    def sense(self, worm, now):
        return jnp.stack([smell(worm), 20 * (smell(worm) - worm.smelt)]) + 0.01 * now.noise

    def move(self, worm, motors, now):
        x, y = worm.x + 0.05 * jnp.cos(worm.heading), worm.y + 0.05 * jnp.sin(worm.heading)
        return Worm(x, y, worm.heading + motors[0], smell(worm), worm.fed + smell(worm) / self.steps)

    def score(self, network, stimuli, key):
        circuit = network.circuit()

        def life(heading, key):
            worm = Worm(1.0, 0.0, heading, 0.5, 0.0)
            return closed_loop(circuit, worm, self.sense, self.move, steps=self.steps, noises=2, key=key)

        worms, brains = jax.vmap(life)(*stimuli)
        cost, terms = self.costs.charge(network.usage(brains.spent.sum(1)))
        return Score(worms.fed.mean() - cost, fed=worms.fed.mean(), **terms)
