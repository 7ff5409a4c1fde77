"""When to leave a patch: a problem whose ideal comes from dynamic programming."""

from collections.abc import Mapping
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import Real, setting
from evojax_sensory.costs import Usage
from evojax_sensory.networks import Recurrent

from ._base import AbstractDecisionTask

Catches = Float[Array, "patches steps"]
"""1 for each step in each patch that would bring a catch, if the animal stayed so long."""

Staying = Float[Array, "patches steps"]
"""The chance that the animal stays for each step, if it has stayed for those before."""

_DECISIVENESS = 4.0  # the gain from the network's output to the log odds of staying
_MEAN_RICHNESS = 0.5


class Foraging(AbstractDecisionTask[Recurrent, Catches]):
    """Decide when to leave a patch of unknown richness (Worden, §47).

    Each step in it brings a catch with a chance that is its own, uniform from 0 to 1. All values are assumed.

    Example:
        The ideal tries a patch, and leaves when its first step brings nothing.

        >>> Foraging(steps=3).act_ideally(jnp.array([[1.0, 1.0, 0.0], [0.0, 0.0, 1.0]])).tolist()
        [[1.0, 1.0, 1.0], [1.0, 0.0, 0.0]]
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 200, "population": 64, "crossover": "simulated-binary", "mutation.size": 0.05}
    }

    elsewhere: float = setting(0.5, "what a step would bring elsewhere, travel included", unit="catches", ge=0, le=1)
    steps: int = setting(16, "the longest stay", ge=1, le=1000)
    patches: int = setting(64, "patches in a generation", ge=1, le=100_000)
    hidden: int = setting(3, "recurrent units", ge=1, le=1024)

    def individual(self, key: PRNGKeyArray) -> Recurrent:
        return Recurrent(inputs=1, units=self.hidden, outputs=1, key=key)

    def gene_kinds(self) -> Real:
        return Real(-4, 4)

    def stimuli(self, key: PRNGKeyArray) -> Catches:
        uniforms = jr.uniform(key, ((1 + self.steps) * self.patches,)).reshape(-1, self.patches)
        richness = uniforms[0]
        is_caught = uniforms[1:] < richness
        return is_caught.T.astype(float)

    def act(self, individual: Recurrent, trials: Catches) -> tuple[Staying, Usage]:
        """Before each step, the network senses the last: 1 for a catch, −1 for none, and 0 on arrival."""
        sensed = _one_step_late(2 * trials - 1)
        responses = jax.vmap(individual.respond)(sensed[..., None])
        staying = jax.nn.sigmoid(_DECISIVENESS * responses.output[..., 0])
        return staying, individual.usage(responses.signalling)

    def worth_of_staying(self) -> Float[Array, "steps catches"]:
        """The gain from staying after so many steps and catches, if the best is done from then on."""

        def step_back(worth_later: Array, step: Array) -> tuple[Array, Array]:
            catches = jnp.arange(self.steps + 1)
            chance = jnp.minimum((catches + 1) / (step + 2), 1)  # Laplace's rule of succession
            worth_of_catch = 1 + jnp.roll(worth_later, -1)
            if_staying = chance * worth_of_catch + (1 - chance) * worth_later - self.elsewhere
            return jnp.maximum(if_staying, 0), if_staying  # leaving gains 0

        _, worth = jax.lax.scan(step_back, jnp.zeros(self.steps + 1), jnp.arange(self.steps), reverse=True)
        return worth

    def act_ideally(self, trials: Catches) -> Staying:
        catches_so_far = _one_step_late(trials).cumsum(axis=1).astype(int)
        worth = self.worth_of_staying()[jnp.arange(self.steps), catches_so_far]
        return (worth > 0).astype(float)

    def act_blindly(self, trials: Catches) -> Staying:
        """A blind animal stays to the end if the mean patch beats going elsewhere, and otherwise leaves at once."""
        return jnp.full(trials.shape, self.elsewhere < _MEAN_RICHNESS, float)

    def payoff(self, actions: Staying, trials: Catches) -> Float[Array, ""]:
        """The expected catches in a patch, minus what the same steps would have brought elsewhere."""

        def step_back(gain_later: Array, step: tuple[Array, Array]) -> tuple[Array, None]:
            staying, catch = step
            return staying * (catch - self.elsewhere + gain_later), None

        gains, _ = jax.lax.scan(step_back, jnp.zeros(len(trials)), (actions.T, trials.T), reverse=True)
        return gains.mean()


def _one_step_late(values: Float[Array, "patches steps"]) -> Float[Array, "patches steps"]:
    """For each step, the value of the step before it, and 0 for the first."""
    return jnp.pad(values[:, :-1], ((0, 0), (1, 0)))
