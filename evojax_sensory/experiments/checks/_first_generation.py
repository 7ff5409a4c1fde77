"""The first generation of one role's population, on which its task is tried."""

from collections.abc import Callable

import equinox as eqx
import jax.random as jr
from jaxtyping import PRNGKeyArray, PyTree

from ...engine import Member, Run, jit_for_one_call
from ...evolution import Genes
from ...task import Score

Method = Callable[[PRNGKeyArray], PyTree]
"""One of a task's methods, with every argument fixed but its key."""


class FirstGeneration:
    """One role's founders, with the means to draw their stimuli and to score any of them."""

    def __init__(self, run: Run, role: str) -> None:
        self._run = run
        self._role = role
        self._state = jit_for_one_call(lambda: run.found({}))()
        self.genes: Genes = self._state.populations[role].genes
        self.count = run.evolution.population

    def stimuli(self, key: PRNGKeyArray) -> PyTree:
        return self._run.stimuli(self._role, self._state, key)

    def live(self, member: Member, stimuli: PyTree) -> Score:
        return self._run.live(self._role, self._state, member, stimuli)

    def methods(self) -> dict[str, Method]:
        """The three methods of the task that take a key, by name."""
        task = self._run.tasks[self._role]
        stimuli = jit_for_one_call(self.stimuli)(jr.key(0))
        return {
            # A module's bound method is a pytree, so without a lambda the task's own arrays would be traced.
            "individual": lambda key: task.individual(key),
            "stimuli": lambda key: task.stimuli(key),
            # Keys among the stimuli must be arguments: JAX's check of reuse fails on those that are closed over.
            "score": eqx.Partial(self._score_of_first, stimuli),
        }

    def _score_of_first(self, stimuli: PyTree, key: PRNGKeyArray) -> Score:
        return self.live(Member(self.genes.of(0), key), stimuli)
