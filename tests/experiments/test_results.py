import gc
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, evolve, load, show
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


def test_probing_champions_whole_populations_and_ancestors(tmp_path):
    (tmp_path / "wanted.txt").write_text("1 2")
    (tmp_path / "probes.txt").write_text("1 0\n0 10")
    results = evolve(Template(tmp_path / "wanted.txt"), generations=4, population=5, replicates=2, snapshot_every=2)
    champions = results.probe(tmp_path / "probes.txt")
    assert list(champions) == ["stimulus", "run", "output", "response"]
    expected = [results.champion(run)[place] * gain for place, gain in enumerate([1, 10]) for run in (0, 1)]
    np.testing.assert_allclose(champions["response"], expected, rtol=1e-6)
    for options, generation in ({"whole_population": True}, 4), ({"generation": 2}, 2):
        everyone = results.probe(tmp_path / "probes.txt", runs=[1], **options).query("stimulus == 'probes.txt#1'")
        np.testing.assert_array_equal(everyone["response"], [each[0] for each in results.population(1, generation)])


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
    monkeypatch.setattr("evojax_sensory._unsaved.WORTH_KEEPING_SECONDS", 0)
    with pytest.warns(Notice, match="are kept in"):
        lasting = evolve(Peak(), generations=1, replicates=1).folder
    gc.collect()
    assert (brief.exists(), load(lasting).finished) == (False, [0])
    shutil.rmtree(lasting)
