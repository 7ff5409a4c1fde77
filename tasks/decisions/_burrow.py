"""One choice from noisy signs: the simplest problem that the Requirement Equation solves."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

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

_SAFETY = -1  # what a sign can show
_DANGER = 1
_LARGEST_TABLE = 1024 * 1024  # entries

_read_problem = read_once(DecisionProblem.read)

Shares = Float[Array, "states data"]
"""The share of a generation's encounters that had each state of the world and each datum of the senses."""


class Problem(NamedTuple):
    """How likely each state is, what the senses make of it, and what each action is worth in it."""

    log_prior: Float[Array, " states"]
    log_likelihood: Float[Array, "states data"]
    payoffs: Float[Array, "states actions"]


class Burrow(AbstractDecisionTask[FeedForward, Shares]):
    """Go out or stay, from noisy signs of a predator; or solve the problem in your own tables (Worden, §10).

    All values are assumed.

    Example:
        With one sign, the ideal goes out when that shows safety, and stays when it shows danger.

        >>> task = Burrow(signs=1)
        >>> shares = jnp.array([[0.6, 0.2], [0.05, 0.15]])  # rows: no predator, and a predator
        >>> round(float(task.yardstick(shares, jr.key(0)).ideal), 2)  # 0.6 × 1 − 0.05 × 5
        0.35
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
    # The parts of the `Problem` in the user's tables. Without tables they are empty.
    given_log_prior: Float[np.ndarray, "..."] = derived()
    given_log_likelihood: Float[np.ndarray, "..."] = derived()
    given_payoffs: Float[np.ndarray, "..."] = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        if self.tables is not None:
            return _inputs_from_tables(self.tables)
        every_set_of_signs = list(itertools.product((_SAFETY, _DANGER), repeat=self.signs))
        empty = np.zeros(0, np.float32)
        return {
            "sensed": np.array(every_set_of_signs, np.float32),
            "given_log_prior": empty,
            "given_log_likelihood": empty,
            "given_payoffs": empty,
        }

    def individual(self, key: PRNGKeyArray) -> FeedForward:
        """A network with one hidden layer, and an output for each action."""
        inputs = self.sensed.shape[1]
        actions = 2 if self.tables is None else self.given_payoffs.shape[1]
        return FeedForward((inputs, self.hidden, actions), activation=jnp.tanh, key=key)

    def gene_kinds(self) -> Real:
        return Real(-8, 8)

    def problem(self) -> Problem:
        """In the built-in problem, the states are no predator and a predator. The actions are to stay and to go out."""
        if self.tables is not None:
            return Problem(
                log_prior=jnp.asarray(self.given_log_prior),
                log_likelihood=jnp.asarray(self.given_log_likelihood),
                payoffs=jnp.asarray(self.given_payoffs),
            )
        states = jnp.array([_SAFETY, _DANGER])
        sign_is_right = states[:, None, None] == self.sensed
        chance_of_sign = jnp.where(sign_is_right, self.reliability, 1 - self.reliability)
        return Problem(
            log_prior=jnp.log(jnp.array([1 - self.predator, self.predator])),
            log_likelihood=jnp.log(chance_of_sign).sum(axis=2),  # the signs are independent
            payoffs=jnp.array([[0, self.fed], [0, self.dead]]),
        )

    def at_moment(self, generation: Int[Array, ""], stage: Int[Array, ""]) -> "Burrow":
        """In a changing habitat, the signs' reliability swings about one half."""
        phase = 2 * jnp.pi * self.change * generation
        reliability = 0.5 + (self.reliability - 0.5) * jnp.cos(phase)
        changed: Burrow = eqx.tree_at(lambda task: task.reliability, self, reliability)
        return changed

    def stimuli(self, key: PRNGKeyArray) -> Shares:
        """Encounters are drawn at random and then counted, so that a network meets each datum only once."""
        problem = self.problem()
        chances = jnp.exp(problem.log_prior[:, None] + problem.log_likelihood)
        encounters = jr.choice(key, chances.size, (self.trials,), p=chances.ravel())
        counts = jnp.bincount(encounters, length=chances.size)
        return counts.reshape(chances.shape) / self.trials

    def act(self, individual: FeedForward, trials: Shares) -> tuple[Float[Array, "data actions"], Usage]:
        """The chance of each action, for each datum, is the softmax of the drives to the network's outputs."""
        sensed = jnp.asarray(self.sensed)
        signalling = jax.vmap(individual.respond)(sensed).signalling
        share_of_datum = trials.sum(axis=0)
        usage = individual.usage(signalling @ share_of_datum)
        drives = jax.vmap(individual.drive)(sensed)
        return jax.nn.softmax(drives), usage

    def act_ideally(self, trials: Shares) -> Float[Array, "data actions"]:
        """For each datum, the ideal takes the action with the highest expected payoff."""
        log_prior, log_likelihood, payoffs = self.problem()
        best = decide(log_prior, log_likelihood.T, payoffs).action
        return jax.nn.one_hot(best, payoffs.shape[1])

    def act_blindly(self, trials: Shares) -> Float[Array, " actions"]:
        """A blind animal has only the prior for evidence."""
        log_prior, _, payoffs = self.problem()
        best = decide(0.0, log_prior, payoffs).action
        return jax.nn.one_hot(best, payoffs.shape[1])

    def payoff(self, actions: Float[Array, "*data actions"], trials: Shares) -> Float[Array, ""]:
        value_by_datum_and_action = trials.T @ self.problem().payoffs
        return (value_by_datum_and_action * actions).sum()


def _inputs_from_tables(folder: Path) -> dict[str, Float[np.ndarray, "..."]]:
    """The `derived()` fields for a user's problem, in which each datum has an input of its own."""
    problem = _read_problem(folder)
    data = len(problem.data)
    if max(problem.likelihood.size, data**2) > _LARGEST_TABLE:
        raise InputError(f"{folder} is too large for a network: the limit is 1,024 states and 1,024 data.")
    with np.errstate(divide="ignore"):  # what is impossible has a logarithm of −∞
        return {
            "sensed": np.eye(data, dtype=np.float32),
            "given_log_prior": np.log(problem.prior).astype(np.float32),
            "given_log_likelihood": np.log(problem.likelihood).astype(np.float32),
            "given_payoffs": problem.payoffs.astype(np.float32),
        }
