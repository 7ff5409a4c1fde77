"""What the decision tasks share: an animal, the ideal and a blind animal are all paid by one rule."""

import abc
from typing import Generic, TypeVar

from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import Score, Task, Yardstick, setting
from evojax_sensory.costs import Costs, Usage

Individual = TypeVar("Individual")
Trials = TypeVar("Trials")


class AbstractDecisionTask(Task, Generic[Individual, Trials]):
    """An individual, the ideal and a blind animal all act on the same trials, and one rule pays them.

    That rule looks at the true states, not at the ideal's beliefs, so a wrong ideal can be beaten.
    """

    costs: Costs = setting(Costs(), "prices")

    @abc.abstractmethod
    def act(self, individual: Individual, trials: Trials) -> tuple[Float[Array, "trials ..."], Usage]:
        """What the individual does in each trial, and how much brain it uses to do so."""

    @abc.abstractmethod
    def act_ideally(self, trials: Trials) -> Float[Array, "trials ..."]:
        """What the best possible brain does with the same senses."""

    @abc.abstractmethod
    def act_blindly(self, trials: Trials) -> Float[Array, "..."]:
        """The best that can be done with no senses."""

    @abc.abstractmethod
    def payoff(self, actions: Float[Array, "..."], trials: Trials) -> Float[Array, ""]:
        """The mean value of these actions over the trials."""

    def score(self, individual: Individual, stimuli: Trials, key: PRNGKeyArray) -> Score:
        """Fitness is the payoff minus the cost of the brain."""
        actions, usage = self.act(individual, stimuli)
        payoff = self.payoff(actions, stimuli)
        cost, cost_measures = self.costs.charge(usage)
        return Score(payoff - cost, payoff=payoff, **cost_measures)

    def yardstick(self, stimuli: Trials, key: PRNGKeyArray) -> Yardstick:
        ideal = self.payoff(self.act_ideally(stimuli), stimuli)
        blind = self.payoff(self.act_blindly(stimuli), stimuli)
        return Yardstick(ideal, blind, measure="payoff")
