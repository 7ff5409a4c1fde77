import gc
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, evolve, load, report, show
from evojax_sensory.task import EvolvedRuns
from tests.toys import Peak, Template


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    options = {"generations": 10, "population": 6, "replicates": 3, "snapshot_every": 4}
    return evolve(Peak(), sweep={"size": [2, 4], "target": [0, 1]}, out=tmp_path_factory.mktemp("swept"), **options)


def test_the_table_has_its_documented_columns(swept):
    table = pd.read_csv(swept.folder / "runs.csv")
    assert list(table) == ["run", "replicate", "size", "target", "generations", "fitness", "error", "luck", "weather"]
    assert table["replicate"].tolist() == [0] * 4 + [1] * 4 + [2] * 4
    pd.testing.assert_frame_equal(table, swept.runs)


def test_each_row_is_its_own_champions_score(swept):
    for row in swept.runs.itertuples():
        genes = swept.champion(row.run)["x"]
        assert np.mean((genes - row.target) ** 2) == pytest.approx(row.error, abs=0.01)
        assert (swept.population_genes(row.run)["x"] == genes).all(1).any()
        stored = swept.history["champion.x"].sel(run=row.run)
        np.testing.assert_array_equal(stored, np.pad(genes, (0, 4 - row.size), constant_values=np.nan))


def test_histories_carry_their_settings_and_open_as_plain_hdf5(swept):
    assert swept.history["best_fitness"].groupby("target").mean().shape == (2, 10)
    with h5py.File(swept.folder / "results.nc") as file:
        np.testing.assert_array_equal(file["diversity"], swept.history["diversity"])


def test_results_are_what_a_tasks_figures_are_promised(swept):
    assert isinstance(swept, EvolvedRuns)


def test_runs_are_tabled_by_cell(swept):
    by_settings = swept.runs.pivot(index="replicate", columns=["size", "target"], values="fitness")
    np.testing.assert_array_equal(swept.by_cell("fitness"), by_settings)
    pd.testing.assert_frame_equal(swept.runs_by_cell()[1], swept.runs.query("size == 2 and target == 1"))
    with pytest.raises(InputError, match="each of the 12 runs, not 8"):
        swept.by_cell(np.zeros(8))


def test_edits_to_the_runs_last_but_reach_no_report(swept):
    page = report(swept).read_text()
    results = load(swept.folder, task=swept.task())
    results.runs.loc[0, "fitness"] = 99.0
    results.runs["added"] = 1
    results.by_cell("luck")[:] = 99.0
    assert (results.by_cell("added") == 1).all()
    assert (results.runs["luck"] != 99).all()
    assert report(results).read_text() == page
    pd.testing.assert_frame_equal(results.as_stored().runs, pd.read_csv(swept.folder / "runs.csv"))


@pytest.mark.parametrize("is_large", [False, True])
def test_edits_to_the_history_stay_with_whoever_made_them(swept, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr("evojax_sensory.experiments.results._history._MOST_BYTES_IN_MEMORY", 0)
    results = load(swept.folder)
    history = results.history
    if is_large:
        history["state"][0] = 0
    else:
        with pytest.raises(ValueError, match=r"view|read-only"):
            history["state"][0] = 0
    del history["diversity"]
    history.attrs["seconds"] = -1
    history.close()
    assert results.as_stored().history.identical(swept.history)
    assert results.finished == list(range(12))

    own = results.history.copy(deep=True)
    own["state"][0] = 0
    assert own["state"][0] == 0


def test_tables_and_genes_need_no_task_but_networks_do(swept):
    results = load(swept.folder)
    assert results.population_genes(2, generation=8)["x"].shape == (6, 4)
    with pytest.raises(InputError, match="not an installed one"):
        results.champion(0)
    with pytest.raises(InputError, match="not with Template"):
        load(swept.folder, task=Template).champion(0)
    assert load(swept.folder, task=Peak).task(3) == Peak(target=1.0, size=4)


def test_what_is_not_there_is_named(swept, tmp_path):
    with pytest.raises(InputError, match="every 4 generations, up to 10"):
        swept.population(0, generation=5)
    with pytest.raises(InputError, match="from 0 to 11"):
        swept.champion(12)
    with pytest.raises(InputError, match="not a result folder"):
        load(tmp_path)


def test_tables_open_without_their_shards_and_a_newer_format_is_refused(swept, tmp_path):
    copy = swept.save(tmp_path / "copy")
    shutil.rmtree(copy / "shards")
    pd.testing.assert_frame_equal(load(copy).runs, swept.runs)
    manifest = copy / "experiment.toml"
    manifest.write_text(manifest.read_text().replace("format = 2", "format = 99"))
    with pytest.raises(InputError, match="newer evojax-sensory"):
        load(copy)


def test_runs_can_be_founded_from_saved_populations(swept):
    options = {"generations": 1, "replicates": 2, "snapshot_every": 1, "founders": swept.folder}
    heirs = evolve(Peak(size=4), population=8, sweep={"target": [1, 0]}, **options)
    ancestors = swept.population_genes(7)["x"]  # replicate 1, size 4, target 1
    np.testing.assert_array_equal(heirs.population_genes(2, generation=0)["x"], ancestors[[0, 1, 2, 3, 4, 5, 0, 1]])
    with pytest.raises(InputError, match="no runs with"):
        evolve(Peak(size=3), **options)
    with pytest.raises(InputError, match="only 3 replicates"):
        evolve(Peak(size=4), **options | {"replicates": 4})


def test_a_notebook_shows_the_curves_and_keeps_a_users_text_as_text():
    results = evolve(Peak(), sweep={"label": ["<b>", "plain"]}, generations=4, replicates=2)
    shown = results._repr_html_()
    assert (shown.count("<polyline"), shown.count("&lt;b&gt;"), shown.count("<tr")) == (4, 1, 3)
    assert "Fitness over generations" in show(results)._repr_html_()


def test_unsaved_runs_outlive_their_results_only_if_they_took_long(monkeypatch):
    brief = evolve(Peak(), generations=1, replicates=1).folder
    monkeypatch.setattr("evojax_sensory._api._unsaved.WORTH_KEEPING_SECONDS", 0)
    with pytest.warns(Notice, match="are kept in"):
        lasting = evolve(Peak(), generations=1, replicates=1).folder
    gc.collect()
    assert (brief.exists(), load(lasting).finished) == (False, [0])
    shutil.rmtree(lasting)
