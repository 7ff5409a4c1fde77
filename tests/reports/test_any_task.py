"""One awkward task, from evolving to its report: names like our own, a random key, and prices of another name."""

import re

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from typer.testing import CliRunner

from evojax_sensory import Fixed, InputError, Score, Task, Yardstick, load
from evojax_sensory.cli._main import app
from evojax_sensory.costs import Costs, Usage
from evojax_sensory.evolution import Anatomy
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.reports.sections import run_warnings, yardstick_warnings
from evojax_sensory.reports.sections._records import mean_records

MEASURES = ["run", "generations", "individual", "efficiency", "nonfinite", "diversity", "cost", "a.b", "a/b", "a_b"]


class Awkward(Task):
    prices: Costs = Costs(synapses=0.01)

    def individual(self, key):
        genes = {name: jr.uniform(key, (3,)) + 10 * place for place, name in enumerate(["mean_level", "x/y", "x_y"])}
        return genes | {"nonfinite": jnp.ones(2), "noise": jr.fold_in(key, 7)}

    def gene_kinds(self):
        return {"noise": Fixed()}

    def score(self, animal, stimuli, key):
        cost, terms = self.prices.charge(Usage.of(4, [animal["mean_level"]], 2.0))
        named = {name: place for place, name in enumerate(MEASURES, 1)}
        return Score(animal["mean_level"].sum() - cost, **named, **terms, draw=jr.normal(animal["noise"]))

    def yardstick(self, stimuli, key):
        return Yardstick(ideal=100.0, blind=0.0)

    def answer_probe(self, animal, stimulus):
        return {"draw": jr.normal(animal["noise"])}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """It is resumed, so that its key has been read back from a checkpoint."""
    folder = tmp_path_factory.mktemp("awkward")
    for generations in (2, 4):
        experiment = design_experiment(Awkward, algorithm="nsga2", generations=generations, population=8, replicates=2)
        Runner(experiment, folder).run()
    return load(folder, task=Awkward)


def test_no_measure_hides_or_is_hidden_by_a_column_of_ours(results):
    run = results.runs.iloc[1]
    member = results.front.iloc[-1]
    assert run[["run", "generations", "measured_run", "measured_generations"]].tolist() == [1, 4, 1, 2]
    assert (run["measured_efficiency"], run["efficiency"]) == pytest.approx((4, run["fitness"] / 100))
    assert (member["measured_individual"], member["measured_cost"]) == (3, 7)
    assert member["cost"] == pytest.approx(member["synapse_cost"])
    assert [float(results.history[name][0, 0]) for name in ("mean_a_b", "mean_a_b_")] == [10, 9]
    np.testing.assert_array_equal(results.history["champion.x_y"][0], results.champion(0)["x_y"])
    np.testing.assert_array_equal(results.history["champion.x_y_"][0], results.champion(0)["x/y"])


def test_no_name_misleads_the_report(results):
    labels = mean_records(results)
    assert not any(name.startswith("champion") for name in labels)
    assert [labels[name] for name in ("mean_a.b", "mean_diversity", "diversity")] == [
        "a.b",
        "diversity",
        "genetic diversity",
    ]
    assert run_warnings(results) == []
    assert yardstick_warnings(results) == []


def test_a_fixed_key_is_the_same_in_evolution_in_the_champion_and_in_a_probe(results):
    draws = [float(jr.normal(results.champion(run)["noise"])) for run in (0, 1)]
    assert draws[0] != draws[1]
    np.testing.assert_allclose(results.history["mean_draw"].T, [draws] * 4, rtol=1e-5)
    np.testing.assert_allclose(results.play({"silence": 0.0})["response"], draws, rtol=1e-5)
    assert results.population(0).stacked["noise"].shape == (8,)


def test_edits_to_the_front_or_to_fixed_genes_stay_with_whoever_made_them(results):
    front = results.front
    front.loc[:, "cost"] = -1.0
    assert (results.front["cost"] > 0).all()

    noise = results.champion_genes(0)["noise"]
    before = noise.copy()
    noise += 1
    np.testing.assert_array_equal(results.champion_genes(0)["noise"], before)


def test_a_key_that_is_not_fixed_is_refused():
    class Undeclared(Awkward):
        def gene_kinds(self):
            return {}

    with pytest.raises(InputError, match=r"'noise' is a random key.*Fixed\(\)"):
        Anatomy.of(Undeclared()).genome(Undeclared())


def test_the_history_as_a_table_has_a_row_for_each_run_and_generation(results):
    table = results.history.to_dataframe()
    assert table.index.tolist() == list(np.ndindex(2, 4))
    assert table.loc[(1, 3), "best_fitness"] == results.history["best_fitness"][1, 3]
    assert len(results.history.sel(run=1).to_dataframe()) == 4
    assert len(results.history[["champion.x_y"]].to_dataframe()) == 2 * 3


def test_a_tilde_is_home_and_calibrate_names_the_tasks_own_prices(results, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(results.folder)
    assert results.save("~/kept") == tmp_path / "kept"
    assert "2 done" in CliRunner().invoke(app, ["status", "~/kept"]).output
    printed = CliRunner().invoke(app, ["calibrate", "~/kept", "--total", "1"]).output
    assert re.fullmatch(
        r"--set prices.neurons=0.025 --set prices.synapses=\S+ --set prices.signalling=0.275\n", printed
    )
    (tmp_path / "wanted.toml").write_text('task = "bit-matching"\nseed = 5')
    assert design_experiment("~/wanted.toml").schedule.seed == 5
