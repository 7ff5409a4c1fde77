import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import InputError, Notice, Score, Task, evolve, load, rescore, score_lesions
from evojax_sensory.networks import FeedForward, edit, lesion


class Relay(Task):
    """Should pass on its first input. Luck and the stage add to its fitness."""

    level: float = 1.0
    bonus: float = 0.0

    def individual(self, key):
        return {"brain": FeedForward((2, 1), activation=jnp.positive, key=key)}

    def stimuli(self, key):
        return jr.uniform(key, (2,))

    def score(self, individual, stimuli, key):
        answer = individual["brain"](stimuli)[0]
        luck = jr.uniform(key)
        return Score(self.level * answer + self.bonus + luck, first=stimuli[0], second=stimuli[1], luck=luck)


@pytest.fixture(scope="module")
def results():
    stages = {"stages": {"bonus": [0.0, 10.0, 20.0]}, "criterion": "mean_fitness<5"}
    return evolve(Relay(), generations=2, population=4, replicates=2, seed=3, sweep={"level": [1.0, 2.0]}, **stages)


def test_the_champion_and_other_animals_meet_the_stimuli_luck_and_stage_of_runs_csv(results):
    stored = results.runs.iloc[3]
    assert stored["stages_left"] == 1
    only_first = edit(results.champion(3), weights={"I1->O1": 1, "I2->O1": 0}, biases={"O1": 0})
    broken = jax.tree.map(lambda array: array * np.nan, only_first)
    scores = rescore(results, 3, {"first": only_first, "broken": broken}).set_index("animal")
    shared = ["fitness", "first", "second", "luck"]
    np.testing.assert_allclose(scores.loc["intact", shared], stored[shared].astype(float), rtol=1e-6)
    expected = stored["level"] * stored["first"] + 10 + stored["luck"]
    assert scores.loc["first", "fitness"] == pytest.approx(expected)
    assert scores.loc["first", "change"] == pytest.approx(expected - stored["fitness"], abs=1e-5)
    assert scores["nonfinite_rounds"].tolist() == [0, 0, 32]


def test_every_unit_is_lesioned_and_the_worst_comes_first(results):
    stored = results.runs.iloc[1]
    (layer,) = results.champion(1)["brain"].layers
    by_input = stored["level"] * np.asarray(layer.weight[0]) * stored[["first", "second"]].to_numpy(float)
    losses = {"I1": by_input[0], "I2": by_input[1], "O1": by_input.sum() + stored["level"] * float(layer.bias[0])}
    table = score_lesions(results, 1)
    assert table["lesion"].tolist() == sorted(losses, key=losses.get, reverse=True)
    np.testing.assert_allclose(table["change"], [-losses[name] for name in table["lesion"]], atol=1e-5)
    spread = stored["level"] * abs(float(layer.weight[0, 0])) / np.sqrt(12)  # of a uniform input
    assert table.set_index("lesion").loc["I1", "change_se"] == pytest.approx(spread / np.sqrt(32), rel=0.35)
    with pytest.raises(InputError, match="no unit or link 'H1'"):
        score_lesions(results, 1, ["H1"])


@pytest.mark.thorough
def test_a_champion_that_no_longer_gets_its_stored_fitness_is_pointed_out(results):
    class Generous(Relay):
        def score(self, individual, stimuli, key):
            return Score(super().score(individual, stimuli, key).fitness + 5)

    with pytest.warns(Notice) as notices:
        rescore(load(results.folder, task=Generous, allow_changed=True), 0, {})
    assert any("now has a fitness of" in str(notice.message) for notice in notices)


@pytest.mark.thorough
@pytest.mark.parametrize("task", ["tungara", "retina", "sensory-drive", "dead-reckoning", "path-integration"])
def test_built_in_tasks_score_their_lesioned_champions(task):
    results = evolve(task, generations=2, population=8, replicates=1)
    table = score_lesions(results)
    np.testing.assert_allclose(table["fitness"] - table["change"], results.runs["fitness"][0], rtol=1e-3, atol=1e-5)
    worst = table.iloc[0]
    again = rescore(results, 0, {"worst": lesion(results.champion(0), worst["lesion"])})
    np.testing.assert_allclose(again["fitness"], [results.runs["fitness"][0], worst["fitness"]], rtol=1e-3, atol=1e-5)
