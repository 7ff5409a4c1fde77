import abc
from typing import Any

from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import Score, Task, Yardstick, setting
from evojax_sensory.costs import Costs, Usage


class AbstractDecisionTask(Task):
    """An individual, the ideal and a blind animal all act on the same trials, and one rule pays them.

    That rule looks at the true states, not at the ideal's beliefs, so a wrong ideal can be beaten.
    """

    costs: Costs = setting(Costs(), "prices")

    @abc.abstractmethod
    def act(self, individual: Any, trials: Any) -> tuple[Float[Array, "trials ..."], Usage]: ...

    @abc.abstractmethod
    def act_ideally(self, trials: Any) -> Float[Array, "trials ..."]: ...

    @abc.abstractmethod
    def act_blindly(self, trials: Any) -> Float[Array, "..."]: ...

    @abc.abstractmethod
    def payoff(self, actions: Float[Array, "..."], trials: Any) -> Float[Array, ""]: ...

    def score(self, individual: Any, stimuli: Any, key: PRNGKeyArray) -> Score:
        actions, usage = self.act(individual, stimuli)
        payoff, (cost, terms) = self.payoff(actions, stimuli), self.costs.charge(usage)
        return Score(payoff - cost, payoff=payoff, **terms)

    def yardstick(self, stimuli: Any, key: PRNGKeyArray) -> Yardstick:
        return Yardstick(
            self.payoff(self.act_ideally(stimuli), stimuli), self.payoff(self.act_blindly(stimuli), stimuli), "payoff"
        )
