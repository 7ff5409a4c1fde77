"""Folders that commit 6f1f431 wrote, of every built-in task and every algorithm. Never remake the archive.

Opening one lives its champion's fresh rounds again, and refuses unless they give the stored scores. So a change to a
built-in task that alters stored animals fails here, until a setting's `formerly` keeps them as they were.
`played.npz` has a stimulus, and what that release's champion answered to it.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest

from evojax_sensory import InputError, TaskChanged, load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner

ALGORITHMS = {
    "bit-matching": "ga",
    "burrow": "cma-es",
    "conditioning": "ga",
    "contrast-coding": "sep-cma-es",
    "dead-reckoning": "gradient",
    "foraging": "open-es",
    "intensity-coding": "nsga2",
    "interception": "pgpe",
    "landmarks": "ga",
    "map-allocation": "ga",
    "matched-filter": "ga",
    "multisensory": "ga",
    "path-integration": "ga",
    "retina": "map-elites",
    "sensory-drive": "ga",
    "tungara": "ga",
}


@pytest.fixture
def project(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1-tasks.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("task", ALGORITHMS)
def test_a_built_in_tasks_champion_behaves_as_it_did(project, task):
    results = load(project / task)
    assert results.manifest.algorithm["kind"] == ALGORITHMS[task]
    assert results.history["best_fitness"].notnull().sum() == 3
    assert len(results.population(0)) == 8
    assert (results.front is not None) == (ALGORITHMS[task] == "nsga2")
    assert (results.archive is not None) == (ALGORITHMS[task] == "map-elites")
    file = project / task / "played.npz"
    if file.exists():
        with np.load(file) as played:
            responses = results.play({"stimulus": played["stimulus"]})["response"]
            np.testing.assert_allclose(responses, played["responses"], rtol=1e-4, atol=1e-6)

    stored = results.runs
    (project / task / "runs.csv").unlink()
    assert load(project / task).runs.equals(stored)


@pytest.mark.parametrize("task", ["burrow", "intensity-coding"])
def test_it_is_extended_with_its_algorithms_memory(project, task):
    before = load(project / task).history["best_fitness"]
    Runner(design_experiment(project / task / "experiment.toml", generations=5), project / task).run()
    results = load(project / task)
    np.testing.assert_array_equal(results.history["best_fitness"][:, :3], before)
    assert results.history["best_fitness"].notnull().all()
    assert results.versions()["last_generation"].tolist() == [2, 4]


def test_an_algorithm_whose_rule_was_mended_does_not_go_on_by_the_new_one(project):
    with pytest.raises(InputError, match="another rule with sep-cma-es"):
        Runner(design_experiment(project / "contrast-coding/experiment.toml"), project / "contrast-coding")


MOTHS = {
    "moth": {"stages": {"noise": [0.0, 0.1]}, "criterion": "mean_fitness>-100", "replicates": 3, "generations": 3},
    "moth-heirs": {"founders": "moth", "replicates": 2, "generations": 3},
    "moth-unfinished": {"replicates": 2, "generations": 40},
}


@pytest.mark.parametrize("name", MOTHS)
def test_a_users_moved_project_resumes_unless_its_task_has_changed(project, name, monkeypatch):
    def runner():
        experiment = design_experiment("moth.py", settings={"cries": "cries.txt"}, population=8, **MOTHS[name])
        return Runner(experiment, project / name)

    monkeypatch.chdir(project)
    text = Path("moth.py").read_text()
    Path("moth.py").write_text(text.replace("0.01 *", "0.02 *").replace("- heard", "- 1.01 * heard"))
    with pytest.raises(InputError, match="would now be"):
        runner()
    with pytest.raises(TaskChanged, match="would now be"):
        load(name, task="moth.py").population(0)

    Path("moth.py").write_text(f"# Moths.\n{text}")
    before = load(name)
    finished = before.runs.loc[before.finished]
    runner().run()
    results = load(name, task="moth.py")
    assert len(results.champions()) == MOTHS[name]["replicates"]
    assert results.runs.loc[finished.index, "fitness"].tolist() == finished["fitness"].tolist()
