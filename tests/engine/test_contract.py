"""The optional members of `Task`, each carrying what it was made for."""

from typing import ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import optax
import pytest

from evojax_sensory import Bits, Choice, Fixed, Real, Score, Task, Yardstick, evolve
from evojax_sensory.evolution import AbstractAlgorithm
from tests.toys import Peak


def test_a_closed_loop_with_evolving_wiring():
    class Thermostat(Task):
        def individual(self, key):
            sense_key, gain_key = jr.split(key)
            return {"sense": jr.randint(sense_key, (), 0, 4), "gain": jr.normal(gain_key), "on": jnp.array(False)}

        def gene_kinds(self):
            return {"sense": Choice(4), "gain": Real(-1, 1)}

        def score(self, animal, stimuli, key):
            def step(warmth, distractions):
                felt = jax.nn.one_hot(animal["sense"], 4) @ jnp.append(distractions, warmth)
                return warmth + animal["on"] * animal["gain"] * felt, warmth**2

            return Score(-jax.lax.scan(step, 5.0, jr.normal(key, (20, 3)))[1].mean())

    results = evolve(Thermostat(), generations=40, population=50, replicates=3)
    for run in range(3):
        champion = results.champion(run)
        assert (champion["sense"], champion["on"]) == (3, True)
        assert -1 <= champion["gain"] < -0.9


def test_learning_within_a_lifetime_is_not_inherited():
    class Learner(Task):
        def individual(self, key):
            return {"rate": 0.1 * jr.uniform(key), "start": jnp.zeros(2)}

        def gene_kinds(self):
            return {"rate": Bits(8, 0, 1), "start": Fixed()}

        def stimuli(self, key):
            return jr.normal(key, (2,))

        def score(self, animal, goal, key):
            weights, optimiser = animal["start"], optax.sgd(animal["rate"])
            gradient = jax.grad(lambda w: jnp.sum((w - goal) ** 2))(weights)
            weights = optax.apply_updates(weights, optimiser.update(gradient, optimiser.init(weights))[0])
            return Score(-jnp.sum((weights - goal) ** 2))

        def yardstick(self, goal, key):
            return Yardstick(ideal=0.0, blind=-jnp.sum(goal**2))

    results = evolve(Learner(), generations=40, replicates=2)
    champion = results.champion(1)
    assert champion["rate"] == pytest.approx(0.5, abs=0.02)  # Newton's step
    np.testing.assert_array_equal(champion["start"], 0)
    assert results.runs["efficiency"][1] == pytest.approx(1 - (1 - 2 * float(champion["rate"])) ** 2, abs=1e-5)


class Stairs(Peak):
    def stage_count(self):
        return 3

    def at_moment(self, generation, stage):
        return eqx.tree_at(lambda task: task.target, self, jnp.array([1.0, 2.0, 3.0])[stage])

    def meets_criterion(self, scores):
        return scores.fitness.max() > -0.01


def test_each_run_passes_its_stages_on_its_own_criterion_and_may_stop():
    results = evolve(Stairs(), generations=400, population=32, replicates=4, stop_at_criterion=True)
    lived = results.runs["generations"]
    assert lived.nunique() > 1
    assert lived.max() < 400
    np.testing.assert_array_equal(results.generations_to_criterion(stage=2), lived)
    for run, last in enumerate(lived):
        history = results.history.sel(run=run)
        met = history["best_fitness"][:last] > -0.01
        np.testing.assert_array_equal(history["stages_passed"][:last], np.cumsum(met))
        assert history["best_fitness"][last:].isnull().all()
        np.testing.assert_allclose(results.champion(run)["x"], 3, atol=0.25)


class Hider(Task):
    def individual(self, key):
        return {"place": 0.1 * jr.normal(key, (2,))}

    def meet_partners(self, stimuli, partners):
        return partners["focal"]

    def score(self, hider, seekers, key):
        return Score(jnp.minimum(hider["place"][0] - seekers.mean(), 0.3))


class Seeker(Task):
    def individual(self, key):
        return 0.1 * jr.normal(key)

    def partner_tasks(self):
        return {"hider": Hider()}

    def meet_partners(self, stimuli, partners):
        return partners["hider"]["place"][:, 0]

    def score(self, seeker, places, key):
        return Score(-jnp.abs(places - seeker).mean(), place=seeker)


def test_two_populations_chase_each_other():
    results = evolve(Seeker(), generations=150, population=32, replicates=2)
    seeker, hider = results.champion(0), results.champion(0, role="hider")["place"][0]
    assert seeker > 2  # either alone would have stopped near 0.3
    assert abs(hider - seeker) < 1
    assert {"fitness", "place", "hider.fitness"} <= set(results.runs)
    assert results.history["hider.mean_fitness"].shape == (2, 150)


def test_an_algorithm_gets_the_objectives_and_keeps_its_memory():
    class Lucky(Peak):
        def objectives_of(self, score):
            return jnp.stack([score.fitness, score.measures["error"]])

    class BestEver(AbstractAlgorithm):
        """Clones whoever has ever had the highest second objective."""

        kind: ClassVar[str] = "best-ever"

        def init(self, founders, genome, key):
            return {"highest": jnp.array(-jnp.inf), "genes": founders.of(0)}

        def breed(self, population, evaluation, memory, genome, key):
            merit = evaluation.objectives[:, 1]
            new = {"highest": merit.max(), "genes": population.of(merit.argmax())}
            memory = jax.tree.map(lambda a, b: jnp.where(merit.max() > memory["highest"], a, b), new, memory)
            return jax.tree.map(lambda x: jnp.broadcast_to(x, (len(merit), *x.shape)), memory["genes"]), memory

    results = evolve(Lucky(), algorithm=BestEver(), generations=3, replicates=1, snapshot_every=3)
    founders = results.population_genes(0, 0)["x"]
    np.testing.assert_array_equal(results.champion(0)["x"], founders[((founders - 1) ** 2).sum(1).argmax()])


def test_a_float_that_an_individual_carries_is_no_gene_and_one_that_sets_a_shape_still_works():
    class Timed(Task):
        step: float = 0.1
        duration: float = 1.0

        def individual(self, key):
            return {"x": jr.normal(key), "step": self.step, "squash": jnp.tanh}

        def score(self, animal, stimuli, key):
            steps = jnp.ones(round(self.duration * 10))
            return Score(animal["squash"](animal["x"]) + animal["step"], step_used=animal["step"], steps=steps.sum())

    results = evolve(Timed(), generations=5, replicates=1, sweep={"step": [0.1, 0.2], "duration": [1, 2]})
    np.testing.assert_allclose(results.runs["step_used"], [0.1, 0.1, 0.2, 0.2], rtol=1e-5)
    np.testing.assert_allclose(results.runs["steps"], [10, 20, 10, 20])
    assert results.champion(3)["step"] == 0.2
    assert len(list(results.folder.glob("shards/*.npz"))) == 2  # only `duration` compiles again
