from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jax.scipy.special import gammaln
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory import InputError, Real, setting
from evojax_sensory.costs import Usage
from evojax_sensory.networks import FeedForward, Recurrent

from ._base import AbstractDecisionTask
from ._learners import Backprop, Mackintosh, RescorlaWagner

Learner = Recurrent | RescorlaWagner | Mackintosh | Backprop


def log_bayes_factor(counts: Float[ArrayLike, "*encounters 4"]) -> Float[Array, "*encounters"]:
    def log_beta(one: Array, other: Array) -> Array:
        return gammaln(one + 1) + gammaln(other + 1) - gammaln(one + other + 2)

    a, b, c, d = jnp.moveaxis(jnp.asarray(counts, float), -1, 0)
    return log_beta(b, d) + log_beta(c, a) - log_beta(b + c, a + d)


def bayes_factor(counts: Float[ArrayLike, "*encounters 4"]) -> Float[Array, "*encounters"]:
    """For a link between tone and shock, from the counts of the tone alone, the shock alone, both and neither."""
    return jnp.exp(log_bayes_factor(counts))


def belief(counts: Float[ArrayLike, "*encounters 4"], prior: float) -> Float[Array, "*encounters"]:
    """The posterior probability of that link."""
    return jax.nn.sigmoid(log_bayes_factor(counts) + jnp.log(prior) - jnp.log1p(-prior))


def events(tones: Float[Array, "*trials"], shocks: Float[Array, "*trials"]) -> Float[Array, "*trials 4"]:
    return jnp.stack([tones * (1 - shocks), (1 - tones) * shocks, tones * shocks, (1 - tones) * (1 - shocks)], axis=-1)


class Encounters(NamedTuple):
    tones: Float[Array, "encounters trials"]
    shocks: Float[Array, "encounters trials"]
    birth: PRNGKeyArray

    @property
    def last_events(self) -> Float[Array, "encounters trials 4"]:
        """What happened in the trial before each."""
        return jnp.pad(events(self.tones, self.shocks)[:, :-1], ((0, 0), (1, 0), (0, 0)))


class Conditioning(AbstractDecisionTask):
    """Learn within a lifetime whether a tone predicts a shock (Worden, §28–35).

    Before each trial the animal braces itself by some amount, and loses the square of its error. That is assumed.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 2000, "population": 64, "crossover": "simulated-binary", "mutation.size": 0.02}
    }

    learner: Literal["network", "rescorla-wagner", "mackintosh", "backprop"] = setting("network", "what evolves")
    inherit_weights: bool = setting(False, "backprop's first weights evolve too, and not only its rate")
    prior: float = setting(0.5, "chance that the tone is linked to the shock, e", gt=0, lt=1)
    trials: int = setting(24, "trials in an encounter", ge=2, le=10_000)
    encounters: int = setting(32, "encounters in a generation", ge=1, le=100_000)
    hidden: int = setting(4, "hidden units of a network", ge=1, le=1024)

    def __check_init__(self) -> None:
        if self.inherit_weights and self.learner != "backprop":
            raise InputError("inherit_weights is for learner=backprop.")

    def individual(self, key: PRNGKeyArray) -> Learner:
        if self.learner == "network":
            return Recurrent(4, self.hidden, 2, key=key)
        gene_key, weight_key = jr.split(key)
        genes = jr.uniform(gene_key, (5,))
        if self.learner == "backprop":
            return Backprop(genes[0], self._newborn(weight_key) if self.inherit_weights else None)
        if self.learner == "mackintosh":
            return Mackintosh(genes[0], genes[1], genes[2:4], genes[4])
        return RescorlaWagner(genes[:2], genes[2])

    def _newborn(self, key: PRNGKeyArray) -> FeedForward:
        return FeedForward((1, self.hidden, 1), key=key)

    def gene_kinds(self) -> Mapping[str, Real]:
        weights = {"inherited": Real(-8, 8)} if self.inherit_weights else {}
        return {"": Real(-4, 4) if self.learner == "network" else Real(0, 1, scale=2.0)} | weights

    def stimuli(self, key: PRNGKeyArray) -> Encounters:
        birth, key = jr.split(key)
        lots = jr.uniform(key, ((4 + 2 * self.trials) * self.encounters,)).reshape(-1, self.encounters).T
        linked, tone, usual, after_tone = lots[:, :4].T[..., None]
        for_tones, for_shocks = jnp.split(lots[:, 4:], 2, 1)
        tones = for_tones < tone
        shocks = for_shocks < jnp.where(tones & (linked < self.prior), after_tone, usual)
        return Encounters(tones.astype(float), shocks.astype(float), birth)

    def act(self, individual: Learner, trials: Encounters) -> tuple[Float[Array, "encounters trials"], Usage]:
        """The network has one output for a trial with the tone, and one for a trial without."""
        if isinstance(individual, Recurrent):
            responses = jax.vmap(individual.respond)(trials.last_events)
            drives = trials.tones * responses.output[..., 0] + (1 - trials.tones) * responses.output[..., 1]
            return jax.nn.sigmoid(drives), individual.usage(responses.signalling)
        if isinstance(individual, Backprop):
            newborn = self._newborn(trials.birth)
            return jax.vmap(lambda tones, shocks: individual(tones, shocks, newborn))(*trials[:2]), Usage(
                self.hidden + 1.0, 0.0, 0.0
            )
        return jnp.clip(jax.vmap(individual)(*trials[:2]), 0, 1), Usage(0.0, 0.0, 0.0)

    def act_ideally(self, trials: Encounters) -> Float[Array, "encounters trials"]:
        counts = trials.last_events.cumsum(1)
        (a, b, c, d), linked = jnp.moveaxis(counts, -1, 0), belief(counts, self.prior)
        if_linked = jnp.where(trials.tones, (c + 1) / (a + c + 2), (b + 1) / (b + d + 2))
        return jnp.asarray(linked * if_linked + (1 - linked) * (b + c + 1) / (a + b + c + d + 2))

    def act_blindly(self, trials: Encounters) -> Float[Array, ""]:
        return jnp.array(0.5)

    def payoff(self, actions: Float[Array, "..."], trials: Encounters) -> Float[Array, ""]:
        return -jnp.square(actions - trials.shocks).mean()
