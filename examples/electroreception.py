"""A sense that is not built in: a shark finds a buried fish by its electric field. All values are assumed.

evojax-sensory run examples/electroreception.py --sweep costs.neurons=log:0.001:0.1:3 --out sharks
"""

import jax
import jax.numpy as jnp

from evojax_sensory import Illustration, Real, Score, Task, setting
from evojax_sensory.costs import Costs
from evojax_sensory.networks import FeedForward


class Electroreception(Task):
    """Place ampullae along the snout, and strike where the prey lies."""

    ampullae: int = setting(6, "pores on a snout that runs from −1 to 1", ge=1)
    depth: float = setting(0.5, "how deep the prey is buried", unit="half snouts", gt=0)
    noise: float = setting(0.05, "noise in each ampulla, against a peak field of 1", ge=0)
    costs: Costs = Costs()

    def individual(self, key):
        pore_key, brain_key = jax.random.split(key)
        brain = FeedForward((self.ampullae, 8, 1), activation=jnp.tanh, prunable=True, key=brain_key)
        return {"pores": jax.random.uniform(pore_key, (self.ampullae,), minval=-1), "brain": brain}

    def gene_kinds(self):
        return {"pores": Real(-1, 1), "brain": Real(-4, 4, scale=1)}

    def stimuli(self, key):
        prey_key, noise_key = jax.random.split(key)
        return jax.random.uniform(prey_key, (64,), minval=-1), jax.random.normal(noise_key, (64, self.ampullae))

    def score(self, shark, stimuli, key):
        prey, noise = stimuli
        potentials = (1 + ((shark["pores"] - prey[:, None]) / self.depth) ** 2) ** -1.5  # of an upright dipole
        responses = jax.vmap(shark["brain"].respond)(potentials + self.noise * noise)
        miss = jnp.abs(responses.output[:, 0] - prey).mean()
        cost, terms = self.costs.charge(shark["brain"].usage(responses.signalling))
        return Score(-miss - cost, miss=miss, **terms)

    def report_figures(self, results, runs):
        from evojax_sensory.reports import new_figure

        axes = new_figure().subplots()
        axes.eventplot(results.champions(runs).stacked["pores"].tolist(), linelengths=0.8)
        axes.set(xlabel="Place on the snout", ylabel="Champion", xlim=(-1, 1))
        return [Illustration("Where the pores lie", "Each row is one champion's snout.", axes.figure)]
