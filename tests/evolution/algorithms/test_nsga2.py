import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from evojax_sensory import InputError, Notice, Real, Score, Task, evolve, load, report
from evojax_sensory.experiments.design import design_experiment
from tests.toys import Peak, Spender, assert_identical


def second_objective(problem, first, distance):
    ratio = first / distance
    ripple = ratio * jnp.sin(10 * jnp.pi * first) * (problem == 3)
    return distance * (1 - jnp.where((problem == 2) | (problem == 6), ratio**2, jnp.sqrt(ratio)) - ripple)


class ZDT(Task):
    """Zitzler, Deb and Thiele's problems. Their fronts are where `distance` is 1."""

    problem: float = 1.0

    def individual(self, key):
        return jr.uniform(key, (30,))

    def gene_kinds(self):
        return Real(0, 1)

    def score(self, x, stimuli, key):
        first = jnp.where(self.problem == 6, 1 - jnp.exp(-4 * x[0]) * jnp.sin(6 * jnp.pi * x[0]) ** 6, x[0])
        wide = 10 * x[1:10] - 5
        bumpy = 91 + jnp.sum(wide**2 - 10 * jnp.cos(4 * jnp.pi * wide))
        distance = jnp.select(
            [self.problem == 4, self.problem == 6], [bumpy, 1 + 9 * x[1:10].mean() ** 0.25], 1 + 9 * x[1:].mean()
        )
        return Score(-first, f1=first, f2=second_objective(self.problem, first, distance))


def test_nsga2_reaches_the_known_fronts_of_the_zdt_problems():
    options = {"population": 200, "generations": 400, "replicates": 2, "sweep": {"problem": [1, 2, 3, 4, 6]}}
    front = evolve(ZDT, algorithm="nsga2", settings={"objectives": "-f1,-f2"}, **options).front
    assert front["run"].nunique() == 10
    for (problem, _), found in front.groupby(["problem", "run"]):
        first = np.linspace(0.2808 if problem == 6 else 0, 1, 1000)
        second = np.asarray(second_objective(problem, first, 1.0))
        known = np.c_[first, second][second == np.minimum.accumulate(second)]
        apart = cdist(known, found[["f1", "f2"]])
        assert apart.min(1).mean() < 0.01  # all of the front is covered
        assert np.median(apart.min(0)) < 0.01  # by points that lie on it


def test_any_task_with_costs_gives_its_front_and_resumes_and_repeats(tmp_path):
    options = {"algorithm": "nsga2", "population": 33, "replicates": 2}
    with pytest.warns(Notice, match="Ames's shares"):
        whole = evolve(Spender, generations=60, out=tmp_path / "whole", **options)
        evolve(Spender, generations=25, out=tmp_path / "parts", **options)
        parts = evolve(Spender, generations=60, out=tmp_path / "parts", **options)
    assert_identical(whole, parts)
    pd.testing.assert_frame_equal(whole.front, parts.front)
    front = whole.front[whole.front["run"] == 1]
    assert list(front)[:5] == ["run", "replicate", "individual", "performance", "cost"]
    assert front["cost"].is_monotonic_increasing
    assert front["performance"].iloc[0] < 0.1 < 0.95 < front["performance"].iloc[-1]
    dearest = whole.population(1)[front["individual"].iloc[-1]]
    assert float(jnp.tanh(dearest.sum())) == pytest.approx(front["performance"].iloc[-1], abs=1e-5)

    (whole.folder / "front.csv").unlink()
    assert "The front" in report(load(whole.folder, task=Spender)).read_text()
    assert (whole.folder / "front.csv").read_bytes() == (parts.folder / "front.csv").read_bytes()


def test_luck_does_not_oust_the_reliable_end_of_a_noisy_front():
    class Gamble(Task):
        """Paying less is a bet on the same reward, in six trials."""

        def individual(self, key):
            return jr.uniform(key)

        def gene_kinds(self):
            return Real(0, 1)

        def score(self, paid, stimuli, key):
            won = (jr.uniform(key, (6,)) < paid).mean()
            return Score(won, paid=paid)

    cells = [{"lives": 1, "caution": 0}, {}]
    results = evolve(Gamble, algorithm="nsga2", settings={"objectives": "fitness,-paid"}, cells=cells, replicates=8)
    plain, careful = (results.front.groupby("run")["paid"].max()[cell::2] for cell in (0, 1))
    assert plain.median() < careful.min()
    assert careful.median() > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs 2 to 8 objectives"),
        ({"settings": {"objectives": "fitness,-eror"}}, "Did you mean 'error'"),
        ({"settings": {"objectives": "fitness,-error"}, "population": 5000}, "up to 4,096"),
        ({"algorithm": "nsga"}, "Did you mean 'nsga2'"),
    ],
)
def test_what_nsga2_cannot_do_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evolve(Peak, **{"algorithm": "nsga2"} | options)


def test_a_stored_experiment_keeps_its_algorithm(tmp_path):
    results = evolve(
        "matched-filter", algorithm="nsga2", settings={"objectives": "information,-bandwidth_hz"}, generations=1
    )
    again = design_experiment(results.folder / "experiment.toml").base.algorithm
    assert (again.kind, again.objectives, again.mutation.rate) == ("nsga2", ("information", "-bandwidth_hz"), 0.3)
    assert design_experiment(results.folder / "experiment.toml", algorithm="ga").base.algorithm.kind == "ga"
