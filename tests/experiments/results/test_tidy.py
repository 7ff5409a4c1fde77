"""Tables and variables that say what they are."""

import io

import h5py
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from evojax_sensory import InputError, NamedStimuli, Score, Task, evolve, setting
from evojax_sensory.cli import _exporting
from evojax_sensory.cli._main import app
from evojax_sensory.experiments.store._meanings import record_meaning


class Sleeper(Task):
    """Its settings have the names of columns, and only runs with a `diversity` of 1 meet the criterion."""

    diversity: float = setting(0.0, "its fitness", unit="days")
    output: float = setting(1.0, "its gain", unit="µV")

    def individual(self, key):
        return {"x": jr.normal(key, ())}

    def score(self, individual, stimuli, key):
        return Score(self.diversity, neurons=individual["x"])

    def read_probe(self, path):
        rows = [line.split() for line in path.read_text().splitlines()]
        return NamedStimuli((name, np.float32(level)) for name, level in rows)

    def answer_probe(self, individual, stimulus):
        return {"echo": self.output * stimulus}


@pytest.fixture(scope="module")
def results():
    cells = [{"diversity": 0.0, "output": 2.0}, {"diversity": 1.0, "output": 3.0}]
    stopping = {"criterion": "mean_fitness>0.5", "stop_at_criterion": True}
    return evolve(Sleeper(), cells=cells, generations=3, population=4, replicates=2, **stopping)


def test_the_history_has_a_row_for_each_generation_lived(results):
    table = results.history_table()
    assert list(table)[:6] == ["run", "replicate", "swept_diversity", "output", "generation", "best_fitness"]
    assert table["run"].tolist() == [0, 0, 0, 1, 2, 2, 2, 3]
    assert table["generation"].tolist() == [0, 1, 2, 0] * 2
    assert table["replicate"].tolist() == [0] * 4 + [1] * 4
    assert table["mean_fitness"].tolist() == table["swept_diversity"].tolist() == [0, 0, 0, 1] * 2
    np.testing.assert_array_equal(results.history_table([2])["diversity"], results.history["diversity"][2])
    with pytest.raises(InputError, match="no run -1"):
        results.history_table([-1])


@pytest.mark.parametrize(("options", "runs"), [([], None), (["--run", "3"], [3])])
def test_the_command_prints_the_same_history_in_pieces(results, monkeypatch, options, runs):
    monkeypatch.setattr(_exporting, "_ROWS_AT_ONCE", 9)
    done = CliRunner().invoke(app, ["history", str(results.folder), *options], catch_exceptions=False)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.stdout)), results.history_table(runs), check_dtype=False)


def test_probes_have_the_users_names_the_replicate_and_the_settings(results, tmp_path):
    (tmp_path / "levels.txt").write_text("quiet 1\nloud 10\nquiet 2")
    table = results.probe(tmp_path / "levels.txt", runs=[1, 2])
    assert list(table)[4:] == ["file", "name", "replicate", "diversity", "swept_output"]
    assert set(table["file"]) == {"levels.txt"}
    assert table["name"].tolist() == ["quiet", "quiet", "loud", "loud", "quiet", "quiet"]
    assert table["replicate"].tolist() == [0, 1] * 3
    assert (table["response"] / table["swept_output"]).tolist() == [1, 1, 10, 10, 2, 2]


def test_variables_are_described_and_have_units_only_where_they_are_known(results):
    history = results.history
    assert all(variable.attrs["long_name"] for variable in history.variables.values())
    assert history["swept_diversity"].attrs["units"] == "days"
    assert history["swept_diversity"].to_numpy().tolist() == [0, 1, 0, 1]
    assert history["output"].attrs["units"] == "µV"
    assert history["mean_neurons"].attrs == {"long_name": "population mean of neurons"}  # the task's own measure
    with h5py.File(results.folder / "results.nc") as file:
        assert "genes" in file["champion.x"].attrs["long_name"]
        assert "evojax-sensory export" in file["champion.x"].attrs["comment"]


def test_a_partners_neural_costs_are_in_units_of_fitness():
    records = [f"males.mean_{part}_cost" for part in ("neuron", "synapse", "signalling")]
    meaning = record_meaning("males.best_neuron_cost", records, ["focal", "males"])
    assert meaning == {
        "long_name": "the cost of neurons of the fittest individual (population males)",
        "units": "fitness",
    }
