"""A task and a study, as a package of their own. The textures are synthetic.

With evojax-sensory installed, `pip install examples/plugin` makes `evojax-sensory run whisker` work.
"""

import jax
import jax.numpy as jnp
import jax.random as jr

from evojax_sensory import Score, Task, setting
from evojax_sensory.costs import Costs
from evojax_sensory.networks import Elman
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import Arm, Claim, Expected, Study


class Whisker(Task):
    """Tell a rough surface from a smooth one by how hard a whisker shakes."""

    roughness: float = setting(3.0, "how much harder it shakes on the rough surface", gt=0)
    costs: Costs = Costs()

    def individual(self, key):
        return Elman(1, 4, 4, 1, spread=4.0, key=key)

    def stimuli(self, key):
        is_rough = jnp.arange(16) % 2
        shaking = jnp.abs(jr.normal(key, (16, 20))) * jnp.where(is_rough, self.roughness, 1)[:, None]
        return shaking[..., None], is_rough

    def score(self, rat, stimuli, key):
        shaking, is_rough = stimuli
        responses = jax.vmap(rat.respond)(shaking)
        accuracy = 1 - jnp.mean(jnp.abs(responses.output[:, 0] - is_rough))
        cost, terms = self.costs.charge(rat.usage(responses.signalling))
        return Score(accuracy - cost, accuracy=accuracy, **terms)


class WhiskerCosts(Study):
    """Does touch need selection, and does a price on signalling make the brain quieter?"""

    price: float = setting(0.002, "price of signalling in the costly arm", unit="fitness", gt=0)

    def arms(self):
        length = {"generations": 20 if self.quick else 200}
        free = Arm(Whisker, length)
        return {
            "free": free,
            "drift": free.under_drift(),
            "costly": Arm(Whisker, length | {"costs.signalling": self.price}),
        }

    def claims(self, results):
        free, drift, costly = (results[name].runs for name in ("free", "drift", "costly"))
        return [
            Claim(
                "selection-helps",
                "Accuracy, less that under drift.",
                paired_difference(free, drift, "accuracy"),
                Expected(above=0),
            ),
            Claim(
                "price-quietens",
                "Signalling at a price, less that when free.",
                paired_difference(costly, free, "signalling"),
                Expected(below=0),
            ),
            Claim("accuracy-at-a-price", "Accuracy when signalling is costly.", mean_estimate(costly["accuracy"])),
        ]
