"""Tasks as a newcomer would write them, with no thought for speed."""

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr

from evojax_sensory import Score, Task


class Echo(Task):
    """A tanh network reports what it heard five steps ago."""

    hidden: int = 10

    def individual(self, key):
        a, b, c = jr.split(key, 3)
        return {
            "input": 0.5 * jr.normal(a, (self.hidden, 3)),
            "recurrent": 0.3 * jr.normal(b, (self.hidden, self.hidden)),
            "bias": jnp.zeros(self.hidden),
            "output": 0.3 * jr.normal(c, (self.hidden,)),
        }

    def stimuli(self, key):
        return jr.normal(key, (16, 80, 3))

    def score(self, net, stimuli, key):
        def step(state, heard):
            state = jnp.tanh(net["input"] @ heard + net["recurrent"] @ state + net["bias"])
            return state, net["output"] @ state

        reports = jax.vmap(lambda sound: jax.lax.scan(step, jnp.zeros(self.hidden), sound)[1])(stimuli)
        error = jnp.mean((reports[:, 5:] - stimuli[:, :-5, 0]) ** 2)
        return Score(-error, error=error)


class Tally(Task):
    """Equinox's own GRU says whether the first channel summed to more than zero."""

    def individual(self, key):
        a, b = jr.split(key)
        return eqx.nn.GRUCell(4, 8, key=a), eqx.nn.Linear(8, "scalar", key=b)

    def stimuli(self, key):
        return jr.normal(key, (16, 40, 4))

    def score(self, net, stimuli, key):
        cell, readout = net

        def answer(sound):
            state, _ = jax.lax.scan(lambda state, heard: (cell(heard, state), None), jnp.zeros(8), sound)
            return jax.nn.sigmoid(readout(state))

        return Score(-jnp.mean((jax.vmap(answer)(stimuli) - (stimuli[..., 0].sum(1) > 0)) ** 2))


class Beacon(Task):
    """A leaky network steers an animal toward a light, in closed loop."""

    def individual(self, key):
        a, b = jr.split(key)
        return {"senses": jr.normal(a, (6, 3)), "links": jr.normal(b, (6, 6)), "bias": jnp.zeros(6)}

    def stimuli(self, key):
        return jr.normal(key, (8, 2))

    def score(self, net, lights, key):
        def walk(light):
            def step(state, _):
                voltage, place, heading = state
                ahead, offset = jnp.stack([jnp.cos(heading), jnp.sin(heading)]), light - place
                senses = jnp.stack([offset @ ahead, offset[1] * ahead[0] - offset[0] * ahead[1], 1.0])
                drive = net["links"] @ jax.nn.sigmoid(voltage + net["bias"]) + net["senses"] @ senses
                voltage += 0.2 * (drive - voltage)
                motor = jax.nn.sigmoid(voltage[:3])
                return (voltage, place + 0.03 * motor[0] * ahead, heading + 0.3 * (motor[1] - motor[2])), None

            (_, place, _), _ = jax.lax.scan(step, (jnp.zeros(6), jnp.zeros(2), 0.0), length=150)
            return jnp.linalg.norm(place - light)

        return Score(-jax.vmap(walk)(lights).mean())


class Brightness(Task):
    """A feed-forward retina says whether the left half of an image is the brighter."""

    def individual(self, key):
        return eqx.nn.MLP(36, "scalar", 10, 1, activation=jnp.tanh, final_activation=jax.nn.sigmoid, key=key)

    def stimuli(self, key):
        return jr.uniform(key, (64, 36))

    def score(self, net, images, key):
        return Score(-jnp.mean((jax.vmap(net)(images) - (images[:, :18].sum(1) > images[:, 18:].sum(1))) ** 2))
