import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import Score, check
from evojax_sensory._catalogue import registered
from evojax_sensory.experiments.checks import _scores, check_experiment
from evojax_sensory.experiments.design import design_experiment
from tests.toys import Peak

LIKE_ANOTHER = "multisensory", "landmarks", "interception"


def complaints(task):
    return {done.name: done for done in check(task) if done.outcome != "passed"}


def installed_tasks():
    for name in registered("tasks"):
        marks = [pytest.mark.thorough] if name in LIKE_ANOTHER else []
        yield pytest.param(name, marks=marks)


@pytest.mark.parametrize("task", list(installed_tasks()))
def test_every_installed_task_passes(task):
    assert [done.outcome for done in check_experiment(design_experiment(task))] == ["passed"] * 7


@pytest.mark.thorough
@pytest.mark.parametrize("task", registered("tasks"))
def test_every_installed_tasks_figures_pass(task):
    assert complaints(task) == {}


@pytest.mark.parametrize(
    ("score", "name", "outcome", "advice"),
    [
        (lambda x, key: x, "shapes", "failed", "one number"),
        (lambda x, key: x.sum() + np.random.default_rng().normal(), "purity", "failed", "np.random"),
        (lambda x, key: x.sum() + jr.normal(key) * jr.uniform(key), "use of keys", "failed", "one key for two draws"),
        (lambda x, key: x.sum() + jr.normal(jr.key(0)), "use of keys", "failed", "a key of its own"),
        (lambda x, key: jnp.log(x[0]), "finite scores", "failed", "fitness is NaN"),
        (lambda x, key: 1.0, "variation", "warning", "nothing to act on"),
    ],
)
def test_each_usual_mistake_is_named(score, name, outcome, advice):
    class Faulty(Peak):
        def score(self, individual, stimuli, key):
            return Score(score(individual["x"], key))

    found = complaints(Faulty())
    assert list(found) == [name]
    assert found[name].outcome == outcome
    assert advice in found[name].advice


def test_disagreement_with_vmap_is_noticed(monkeypatch):
    real = _scores.population_map
    monkeypatch.setattr(_scores, "population_map", lambda live: real(lambda one, stimuli: live(one, stimuli + 1)))
    assert list(complaints(Peak())) == ["agreement with vmap"]


def decay(activity):
    return 0.9 * activity


class Unrolled(Peak):
    def score(self, individual, stimuli, key):
        activity = individual["x"]
        for _ in range(300):
            activity = decay(activity)
        return Score(activity.sum())


def test_a_long_python_loop_is_found_and_not_compiled():
    _, loop, others = check(Unrolled())
    assert (loop.outcome, others.outcome) == ("warning", "skipped")
    assert f"test_check.py, line {decay.__code__.co_firstlineno + 1}, is run 300 times" in loop.advice
    assert "jax.lax.scan" in loop.advice


def test_a_tasks_figures_are_tried_on_a_task_that_scans():
    class Misdrawn(Peak):
        def score(self, individual, stimuli, key):
            return Score(jax.lax.scan(lambda x, _: (decay(x), None), individual["x"], length=300)[0].sum())

        def report_figures(self, results, runs):
            return results.champion(runs[0])["y"]

    line = Misdrawn.report_figures.__code__.co_firstlineno + 1
    (complaint,) = complaints(Misdrawn()).values()
    assert (complaint.name, complaint.outcome) == ("figures", "failed")
    assert f"test_check.py, line {line}" in complaint.advice
    assert "KeyError: 'y'" in complaint.advice
