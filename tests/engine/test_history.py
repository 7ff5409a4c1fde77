import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import InputError, Notice, Score, Task, evolve, load
from evojax_sensory.experiments.design import design_experiment
from tests.toys import Peak, assert_identical

HISTORY = {
    "stages": {"target": [1, -2, 3]},
    "criterion": "mean_error<0.02 and best_luck>0.2",
    "settings": {"criterion_generations": 3},
    "population": 16,
    "replicates": 3,
}


def test_any_task_takes_stages_and_each_run_advances_on_its_own_streak(tmp_path):
    results = evolve(Peak, generations=1000, stop_at_criterion=True, out=tmp_path / "whole", **HISTORY)
    assert results.runs["stages_left"].tolist() == [0, 0, 0]
    assert results.runs["generations"].nunique() == 3
    np.testing.assert_array_equal(results.generations_in_stages().sum(axis=1), results.runs["generations"])
    broken_streaks = 0
    for run, last in enumerate(results.runs["generations"]):
        history, streak, passed = results.history.sel(run=run), 0, [0]
        for met in ((history["mean_error"] < 0.02) & (history["best_luck"] > 0.2)).to_numpy()[:last]:
            broken_streaks += streak > 0 and not met
            completes, streak = divmod((streak + 1) * met, 3)
            passed.append(passed[-1] + completes)
        np.testing.assert_array_equal(history["stages_passed"][:last], passed[1:])
        assert history["mean_error"][passed.index(1)] == pytest.approx(9, abs=1)  # the target has moved by 3
        np.testing.assert_allclose(results.champion(run)["x"], 3, atol=0.3)
    assert broken_streaks > 0
    assert results.task().target == 3
    assert "Generations in each stage" in (results.folder / "report.html").read_text()

    within_a_streak = int(results.generations_to_criterion(stage=0)[0]) - 1
    with pytest.warns(Notice, match="3 of 3 runs ended before their last stage"):
        evolve(Peak, generations=within_a_streak, stop_at_criterion=True, out=tmp_path / "parts", **HISTORY)
    assert_identical(results, evolve(Peak, generations=1000, stop_at_criterion=True, out=tmp_path / "parts", **HISTORY))
    with pytest.raises(InputError, match="list of stages has changed"):
        evolve(Peak, out=tmp_path / "parts", **HISTORY | {"stages": {"target": [0, 3]}})


def test_a_stage_reads_its_inputs_anew_and_a_stored_history_runs_again():
    options = {"stages": {"dominant_hz": "1000,2000"}, "criterion": "mean_information>10", "replicates": 2}
    results = evolve("matched-filter", generations=100, **options)
    assert results.history["mean_call_hz"][0, [0, -1]].to_numpy() == pytest.approx([1000, 2000], rel=0.05)
    again = design_experiment(results.folder / "experiment.toml").base
    assert (again.stages, again.schedule.criterion) == ({"dominant_hz": [1000, 2000]}, "mean_information>10")
    assert load(results.folder).task().usual_hz == 2000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": None}, "has no criterion"),
        ({"criterion": "mean_eror<1"}, "Did you mean 'mean_error'"),
        ({"criterion": "__import__('os')"}, "Write it as"),
        ({"stages": {"size": [2, 3]}}, "only settings that are real numbers"),
        ({"stages": {"targe": [2, 3]}}, "Did you mean 'target'"),
        ({"stages": {"target": [2]}}, "from 2 to 1000"),
        ({"sweep": {"target": [2, 3]}}, "cannot also be set or swept"),
    ],
)
def test_histories_that_cannot_work_are_refused(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        evolve(Peak, out=tmp_path / "out", **HISTORY | options)
    assert not (tmp_path / "out").exists()


class Follower(Task):
    """Wants to be `offset` beyond the mean of the population that it follows, or at `offset` if it follows none."""

    offset: float = 1.0
    follows: str = ""

    def individual(self, key):
        return 0.1 * jr.normal(key)

    def partner_tasks(self):
        return {"second": Follower(1.0, "focal"), "third": Follower(-3.0, "second")}

    def meet_partners(self, stimuli, partners):
        return partners[self.follows].mean() if self.follows else 0.0

    def score(self, place, leader, key):
        return Score(-jnp.abs(place - leader - self.offset), place=place)


def test_three_populations_coevolve_through_stages_and_resume(tmp_path):
    options = {"stages": {"offset": [-1, 2]}, "criterion": "third.mean_place<-2.9", "population": 32, "replicates": 2}
    whole = evolve(Follower, generations=300, **options)
    np.testing.assert_allclose(whole.runs[["place", "second.place", "third.place"]], [[2, 3, 0]] * 2, atol=0.15)
    evolve(Follower, generations=120, out=tmp_path, **options)
    assert_identical(whole, evolve(Follower, generations=300, out=tmp_path, **options))
