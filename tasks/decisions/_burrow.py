import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import InputError, Real, derived, setting
from evojax_sensory.costs import Usage
from evojax_sensory.networks import FeedForward
from evojax_sensory.observers import DecisionProblem, decide
from evojax_sensory.senses import read_once

from ._base import AbstractDecisionTask

_MOST_CELLS = 2**20
_read_problem = read_once(DecisionProblem.read)

Shares = Float[Array, "states data"]
"""The share of a generation's encounters that had each state and datum."""


class Burrow(AbstractDecisionTask):
    """Go out or stay, from noisy signs of a predator; or solve the problem in your own tables (Worden, §10).

    All values are assumed.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {"default": {"population": 64, "mutation.size": 0.05}}

    tables: Path | None = setting(None, "a folder of tables, as `solve` takes, in place of the next six settings")
    predator: float = setting(0.2, "chance that a predator is about", gt=0, lt=1)
    signs: int = setting(3, "independent signs of it", ge=1, le=10)
    reliability: float = setting(0.75, "chance that a sign is right", gt=0, lt=1)
    fed: float = setting(1.0, "value of going out unharmed; staying hungry is worth 0")
    dead: float = setting(-5.0, "value of meeting the predator")
    change: float = setting(
        0.0, "how fast the signs' meaning swings to its opposite and back", unit="cycles/generation", ge=0
    )
    hidden: int = setting(4, "hidden units", ge=1, le=1024)
    trials: int = setting(512, "encounters in a generation", ge=1, le=10**7)

    sensed: Float[np.ndarray, "data inputs"] = derived()  # what the network gets for each datum
    given_log_prior: Float[np.ndarray, " states"] = derived()  # these three are empty without tables
    given_log_likelihood: Float[np.ndarray, "states data"] = derived()
    given_payoffs: Float[np.ndarray, "states actions"] = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        names = "sensed", "given_log_prior", "given_log_likelihood", "given_payoffs"
        if self.tables is None:
            arrays = [np.array(list(itertools.product((-1, 1), repeat=self.signs))), *np.zeros((3, 0))]
        else:
            problem = _read_problem(self.tables)
            if max(problem.likelihood.size, len(problem.data) ** 2) > _MOST_CELLS:
                raise InputError(f"{self.tables} is too large for a network: the limit is 1,024 states and 1,024 data.")
            with np.errstate(divide="ignore"):
                arrays = [np.eye(len(problem.data)), np.log(problem.prior), np.log(problem.likelihood), problem.payoffs]
        return {name: array.astype(np.float32) for name, array in zip(names, arrays, strict=True)}

    def problem(self) -> tuple[Float[Array, " states"], Float[Array, "states data"], Float[Array, "states actions"]]:
        """The log prior, the log likelihood and the payoffs. Built in: no predator or one; and stay or go out."""
        if self.tables is not None:
            return (
                jnp.asarray(self.given_log_prior),
                jnp.asarray(self.given_log_likelihood),
                jnp.asarray(self.given_payoffs),
            )
        right = jnp.array([-1, 1])[:, None, None] == self.sensed
        log_likelihood = jnp.log(jnp.where(right, self.reliability, 1 - self.reliability)).sum(2)
        return (
            jnp.log(jnp.array([1 - self.predator, self.predator])),
            log_likelihood,
            jnp.array([[0, self.fed], [0, self.dead]]),
        )

    def at_moment(self, generation: Int[Array, ""], stage: Int[Array, ""]) -> "Burrow":
        now = 0.5 + (self.reliability - 0.5) * jnp.cos(2 * jnp.pi * self.change * generation)
        return eqx.tree_at(lambda task: task.reliability, self, now)  # type: ignore[no-any-return]

    def individual(self, key: PRNGKeyArray) -> FeedForward:
        actions = 2 if self.tables is None else self.given_payoffs.shape[1]
        return FeedForward((self.sensed.shape[1], self.hidden, actions), activation=jnp.tanh, key=key)

    def gene_kinds(self) -> Real:
        return Real(-8, 8)

    def stimuli(self, key: PRNGKeyArray) -> Shares:
        log_prior, log_likelihood, _ = self.problem()
        chances = jnp.exp(log_prior[:, None] + log_likelihood)
        drawn = jr.choice(key, chances.size, (self.trials,), p=chances.ravel())
        return jnp.bincount(drawn, length=chances.size).reshape(chances.shape) / self.trials

    def act(self, individual: FeedForward, trials: Shares) -> tuple[Float[Array, "data actions"], Usage]:
        """It acts at random, with odds that its outputs' drives set."""
        sensed = jnp.asarray(self.sensed)
        usage = individual.usage(jax.vmap(individual.respond)(sensed).signalling @ trials.sum(0))
        return jax.nn.softmax(jax.vmap(individual.drive)(sensed)), usage

    def act_ideally(self, trials: Shares) -> Float[Array, "data actions"]:
        log_prior, log_likelihood, payoffs = self.problem()
        return jax.nn.one_hot(decide(log_prior, log_likelihood.T, payoffs).action, payoffs.shape[1])

    def act_blindly(self, trials: Shares) -> Float[Array, " actions"]:
        log_prior, _, payoffs = self.problem()
        return jax.nn.one_hot(decide(0.0, log_prior, payoffs).action, payoffs.shape[1])

    def payoff(self, actions: Float[Array, "*data actions"], trials: Shares) -> Float[Array, ""]:
        return (trials.T @ self.problem()[2] * actions).sum()
