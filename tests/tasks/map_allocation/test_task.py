import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import evolve
from evojax_sensory_tasks.map_allocation import MapAllocation


def test_the_score_is_what_a_plain_loop_gives():
    task = MapAllocation(side=4, steps=40, trials=30)
    learner = eqx.tree_at(lambda one: one.maps[0].extent, task.individual(jr.key(0)), jnp.array([0.6, 0.9]))
    genes = learner.maps[0]
    life = task.stimuli(jr.key(1))
    lessons, tests = jax.device_get((life.lessons, life.tests))

    never_learns = eqx.tree_at(lambda one: one.maps[0].rate, learner, jnp.full(2, -15.0))
    weights = np.array(task.grown(never_learns, life)[0].grid[:3]).reshape(12, -1)
    cells = np.indices((3, 4)).reshape(2, -1).T
    gains = np.sqrt(learner.densities).repeat(2)

    def winning_cell(afferent):
        return cells[np.linalg.norm(weights - afferent, axis=1).argmin()]

    boosts = np.asarray(lessons.value**learner.reward_power)
    rates = np.geomspace(*genes.rates, 40) * boosts / boosts.mean()
    radii = np.geomspace(*genes.radii, 40)
    for afferent, rate, radius in zip(gains * lessons.signal + lessons.noise, rates, radii, strict=True):
        nearness = np.exp(-np.square(cells - winning_cell(afferent)).sum(1) / (2 * radius**2))
        weights += min(rate, 1) * nearness[:, None] * (afferent - weights)

    sample, match, foil = np.apply_along_axis(winning_cell, -1, gains * tests.signal + tests.noise)
    right = (1 + np.sign(np.square(sample - foil).sum(1) - np.square(sample - match).sum(1))) / 2
    expected = np.average(right, weights=tests.value[0]) - 12 * task.costs.neurons
    assert eqx.filter_jit(task.score)(learner, life, jr.key(0)).fitness == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_held_out_speakers_vowels_are_told_apart(field_data, tmp_path):
    task = MapAllocation(inputs=field_data / "speech/hillenbrand1995.csv", side=8)
    assert task.region_names == ("dur", "f0", "f1", "f2", "f3")
    life = task.stimuli(jr.key(0))
    learned = {tuple(row) for row in life.lessons.signal.tolist()}
    assert learned.isdisjoint(tuple(row) for row in life.tests.signal.reshape(-1, 5).tolist())
    results = evolve(task, settings={"costs.neurons": 0}, generations=15, replicates=2, out=tmp_path / "out")
    assert results.runs["discrimination"].min() > 0.57  # chance is 0.5, give or take 0.01
    assert len(list((tmp_path / "out/figures").glob("*learned-maps*"))) == 1


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_the_setting_that_a_doubtful_spelling_names_decides_it(tmp_path):
    rows = [f"{label},{number}" for number, label in enumerate(["Male", "male", "female"] * 3)]
    path = tmp_path / "sexes.csv"
    path.write_text("\n".join(["label,size", *rows]))
    assert MapAllocation(inputs=path, label_case="ignored").label_names == ("Male", "female")
    assert MapAllocation(inputs=path, label_case="counts").label_names == ("Male", "female", "male")
