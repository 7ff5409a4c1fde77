"""Classical conditioning, by an evolved network or by a learning rule whose rates evolve."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import InputError, Real, setting
from evojax_sensory.costs import Usage
from evojax_sensory.networks import FeedForward, Recurrent

from ._base import AbstractDecisionTask
from ._bayes import chance_of_shock, events
from ._learners import Backprop, Mackintosh, RescorlaWagner

Learner = Recurrent | RescorlaWagner | Mackintosh | Backprop

_RULE_GENES = 5  # as many as the largest rule has
_HIDDEN_FACTS = 4  # of an encounter: whether there is a link, and three chances
_WITH_TONE = 0  # a network's outputs
_WITHOUT_TONE = 1


class Encounters(NamedTuple):
    """Runs of trials, each with a new tone. 1 marks a trial that has the tone, or the shock."""

    tones: Float[Array, "encounters trials"]
    shocks: Float[Array, "encounters trials"]
    birth: PRNGKeyArray  # decides the weights that back-propagation starts from

    @property
    def last_events(self) -> Float[Array, "encounters trials 4"]:
        """What happened in the trial before each. Before the first, nothing did."""
        all_but_last = events(self.tones, self.shocks)[:, :-1]
        return jnp.pad(all_but_last, ((0, 0), (1, 0), (0, 0)))


class Conditioning(AbstractDecisionTask[Learner, Encounters]):
    """Learn within a lifetime whether a tone predicts a shock (Worden, §28–35).

    Before each trial the animal braces itself by some amount, and loses the square of its error. That is assumed.

    Example:
        An animal that always braces halfway loses ¼ in every trial.

        >>> task = Conditioning(trials=2, encounters=1)
        >>> trials = Encounters(tones=jnp.array([[1.0, 0.0]]), shocks=jnp.array([[1.0, 0.0]]), birth=jr.key(0))
        >>> float(task.payoff(task.act_blindly(trials), trials))
        -0.25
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
        """A recurrent network with an input for each kind of event, or a rule with genes from 0 to 1."""
        if self.learner == "network":
            return Recurrent(inputs=4, units=self.hidden, outputs=2, key=key)
        gene_key, weight_key = jr.split(key)
        genes = jr.uniform(gene_key, (_RULE_GENES,))
        if self.learner == "backprop":
            inherited = self._newborn(weight_key) if self.inherit_weights else None
            return Backprop(pace=genes[0], inherited=inherited)
        if self.learner == "mackintosh":
            return Mackintosh(rate=genes[0], shift=genes[1], attention=genes[2:4], start=genes[4])
        return RescorlaWagner(rates=genes[:2], start=genes[2])

    def _newborn(self, key: PRNGKeyArray) -> FeedForward:
        """The random network that back-propagation starts from."""
        return FeedForward((1, self.hidden, 1), key=key)

    def gene_kinds(self) -> Mapping[str, Real]:
        if self.learner == "network":
            return {"": Real(-4, 4)}
        kinds = {"": Real(0, 1, scale=2.0)}
        if self.inherit_weights:
            kinds["inherited"] = Real(-8, 8)
        return kinds

    def stimuli(self, key: PRNGKeyArray) -> Encounters:
        """Each encounter has its own chances of a tone and of a shock, uniform from 0 to 1.

        If the two are linked, the shock has another chance in trials with the tone.
        """
        birth, trial_key = jr.split(key)
        draws_each = _HIDDEN_FACTS + 2 * self.trials
        uniforms = jr.uniform(trial_key, (draws_each * self.encounters,)).reshape(-1, self.encounters).T
        link_draw, tone_chance, usual_chance, chance_after_tone = uniforms[:, :_HIDDEN_FACTS].T[..., None]
        tone_draws, shock_draws = jnp.split(uniforms[:, _HIDDEN_FACTS:], 2, axis=1)

        is_linked = link_draw < self.prior
        tones = tone_draws < tone_chance
        shock_chances = jnp.where(tones & is_linked, chance_after_tone, usual_chance)
        shocks = shock_draws < shock_chances
        return Encounters(tones.astype(float), shocks.astype(float), birth)

    def act(self, individual: Learner, trials: Encounters) -> tuple[Float[Array, "encounters trials"], Usage]:
        """How much the animal braces itself before each trial, once it has heard whether there is a tone."""
        tones, shocks, birth = trials
        if isinstance(individual, Recurrent):
            responses = jax.vmap(individual.respond)(trials.last_events)
            drives = tones * responses.output[..., _WITH_TONE] + (1 - tones) * responses.output[..., _WITHOUT_TONE]
            return jax.nn.sigmoid(drives), individual.usage(responses.signalling)
        if isinstance(individual, Backprop):
            expectations = jax.vmap(individual, in_axes=(0, 0, None))(tones, shocks, self._newborn(birth))
            return expectations, Usage(neurons=self.hidden + 1.0, synaptic_weight=0.0, signalling=0.0)
        expectations = jax.vmap(individual)(tones, shocks)
        return jnp.clip(expectations, 0, 1), Usage(neurons=0.0, synaptic_weight=0.0, signalling=0.0)

    def act_ideally(self, trials: Encounters) -> Float[Array, "encounters trials"]:
        """The ideal braces itself by the posterior chance of a shock."""
        counts_so_far = trials.last_events.cumsum(axis=1)
        return chance_of_shock(counts_so_far, trials.tones, self.prior)

    def act_blindly(self, trials: Encounters) -> Float[Array, ""]:
        return jnp.array(0.5)

    def payoff(self, actions: Float[Array, "..."], trials: Encounters) -> Float[Array, ""]:
        return -jnp.square(actions - trials.shocks).mean()
