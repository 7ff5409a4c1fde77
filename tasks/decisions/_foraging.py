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
_DECISIVENESS = 4.0


class Foraging(AbstractDecisionTask):
    """Decide when to leave a patch of unknown richness (Worden, §47).

    Each step in it brings a catch with a chance that is its own, uniform from 0 to 1. All values are assumed.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 200, "population": 64, "crossover": "simulated-binary", "mutation.size": 0.05}
    }

    elsewhere: float = setting(0.5, "what a step would bring elsewhere, travel included", unit="catches", ge=0, le=1)
    steps: int = setting(16, "the longest stay", ge=1, le=1000)
    patches: int = setting(64, "patches in a generation", ge=1, le=100_000)
    hidden: int = setting(3, "recurrent units", ge=1, le=1024)

    def individual(self, key: PRNGKeyArray) -> Recurrent:
        return Recurrent(1, self.hidden, 1, key=key)

    def gene_kinds(self) -> Real:
        return Real(-4, 4)

    def stimuli(self, key: PRNGKeyArray) -> Catches:
        lots = jr.uniform(key, ((1 + self.steps) * self.patches,)).reshape(-1, self.patches)
        return (lots[1:] < lots[0]).T.astype(float)

    def act(self, individual: Recurrent, trials: Catches) -> tuple[Catches, Usage]:
        """The chance of staying for each step, given the steps before it."""
        responses = jax.vmap(individual.respond)(_before(2 * trials - 1)[..., None])
        return jax.nn.sigmoid(_DECISIVENESS * responses.output[..., 0]), individual.usage(responses.signalling)

    def worth_of_staying(self) -> Float[Array, "steps catches"]:
        """After so many steps and catches, if the best is done from then on: by dynamic programming."""

        def earlier(later: Array, step: Array) -> tuple[Array, Array]:
            chance = jnp.minimum((jnp.arange(self.steps + 1) + 1) / (step + 2), 1)
            staying = chance * (1 + jnp.roll(later, -1)) + (1 - chance) * later - self.elsewhere
            return jnp.maximum(staying, 0), staying

        return jax.lax.scan(earlier, jnp.zeros(self.steps + 1), jnp.arange(self.steps), reverse=True)[1]

    def act_ideally(self, trials: Catches) -> Catches:
        return (self.worth_of_staying()[jnp.arange(self.steps), _before(trials).cumsum(1).astype(int)] > 0).astype(
            float
        )

    def act_blindly(self, trials: Catches) -> Catches:
        return jnp.full(trials.shape, self.elsewhere < 0.5, float)

    def payoff(self, actions: Catches, trials: Catches) -> Float[Array, ""]:
        def earlier(later: Array, now: tuple[Array, Array]) -> tuple[Array, None]:
            return now[0] * (now[1] - self.elsewhere + later), None

        return jax.lax.scan(earlier, jnp.zeros(len(trials)), (actions.T, trials.T), reverse=True)[0].mean()


def _before(values: Catches) -> Catches:
    return jnp.pad(values[:, :-1], ((0, 0), (1, 0)))
