"""An experiment is what it computes, and a stored animal stays the same animal."""

import json
import random
import shutil

import jax.numpy as jnp
import numpy as np
import pytest

from evojax_sensory import InputError, Notice, TaskChanged, load, report
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.store import Shard
from tests.experiments.identity import projects
from tests.experiments.identity.projects import CHANGES_OF_EVOLUTION, CHANGES_OF_LIFE, HARMLESS, REFACTORED
from tests.toys import assert_identical, files_in


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Its results are in `out`, and go on to be those in `unbroken`."""
    project = tmp_path_factory.mktemp("project")
    projects.write(project)
    projects.evolved(project, generations=3)
    projects.evolved(project, "unbroken")
    return project


@pytest.fixture
def project(original, tmp_path):
    """A copy in another place, which is itself a harmless edit."""
    return shutil.copytree(original, tmp_path / "moved")


def edit_at_random(project, edits, seed):
    for name in random.Random(seed).sample(sorted(edits), k=len(edits) // 2):
        projects.edit(project, *edits[name])


@pytest.mark.parametrize("seed", range(2))
def test_harmless_edits_resume_bit_for_bit(original, project, seed):
    names = sorted(HARMLESS)
    random.Random(0).shuffle(names)
    for name in names[seed::2]:
        projects.edit(project, *HARMLESS[name])
    assert_identical(projects.evolved(project), load(original / "unbroken"))


def test_the_same_computation_written_otherwise_resumes_and_probes(original, project):
    for each in [*REFACTORED.values(), *HARMLESS.values(), ("moth.py", "Moth", "Noctuid")]:
        projects.edit(project, *each)
    assert_identical(projects.evolved(project), load(original / "unbroken"))
    probed = [projects.opened(each, "unbroken").probe(original / "cries.txt") for each in (original, project)]
    assert probed[0].equals(probed[1])


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CHANGES_OF_LIFE | CHANGES_OF_EVOLUTION)))
def test_a_change_among_harmless_edits_is_refused_by_name(project, seed, name):
    change = (CHANGES_OF_LIFE | CHANGES_OF_EVOLUTION)[name]
    projects.edit(project, *change)
    edit_at_random(project, HARMLESS, seed)
    before = files_in(project / "out")
    with pytest.raises(InputError, match=change[-1]):
        projects.runner(project)
    assert files_in(project / "out") == before

    results = projects.opened(project)
    if name in CHANGES_OF_LIFE:
        with pytest.raises(TaskChanged, match=change[-1]):
            results.champions()
    else:
        np.testing.assert_array_equal(results.champion(1)["ear"], results.history["champion.ear"][1])
        assert (results.task(1).noise, results.task(1).loudness[2]) == (0.1, 0.5)


def test_changed_code_is_used_only_when_asked_for_and_the_kept_source_is_the_way_back(project):
    report(projects.opened(project))
    page = (project / "out/report.html").read_bytes()
    answers = projects.opened(project).probe(project / "cries.txt")
    projects.edit(project, "ears.py", "0.9 *", "0.1 *")
    with pytest.raises(TaskChanged, match="--allow-changed"):
        report(projects.opened(project))
    assert (project / "out/report.html").read_bytes() == page

    with pytest.warns(Notice, match="may not behave as they did"):
        allowed = projects.opened(project, allow_changed=True)
        assert not allowed.probe(project / "cries.txt").equals(answers)
    assert "drawn with changed code" in report(allowed).read_text()
    assert load(project / "out", task=project / "out/source/moth.py").probe(project / "cries.txt").equals(answers)


def test_a_change_that_only_probes_meet_stops_only_probes(project):
    projects.edit(project, "ears.py", "THRESHOLD = 0.2", "THRESHOLD = 0.3")
    results = projects.evolved(project, generations=3)
    assert results.champion(0)["ear"].shape == (3,)
    with pytest.raises(TaskChanged, match="answer_probe has been edited"):
        results.probe(project / "cries.txt")


def test_opening_a_folder_runs_none_of_its_code(project):
    trap = f"open({str(project / 'sprung')!r}, 'w')\n"
    for file in project.rglob("*.py"):
        file.write_text(trap + file.read_text())
    results = load(project / "out")
    with pytest.warns(Notice, match="not an installed one"):
        report(results)
    with pytest.raises(InputError, match="not an installed one"):
        results.champion(0)
    assert results.champion_genes(0)["ear"].shape == (3,)
    assert not (project / "sprung").exists()


def test_experiment_toml_runs_in_a_moved_project_and_in_moved_results(original, project, tmp_path):
    assert str(original) not in (project / "out/experiment.toml").read_text().partition("[provenance")[0]
    assert design_experiment(project / "out/experiment.toml").base.task.cries == project / "cries.txt"
    alone = load(original / "out").save(tmp_path / "alone/results")
    assert design_experiment(alone / "experiment.toml").base.task.cries == original / "cries.txt"


def test_after_an_upgrade_it_resumes_keeps_finished_runs_and_records_who_made_what(original, project):
    projects.as_if_upgraded(project / "out")
    for file in project.glob("out/shards/*.npz"):
        shard = Shard.read(file)
        shard.versions[0]["jax"] = "0.1"
        shard.arrays["outcome"] *= np.float32(1 + 1e-6)  # as another compiler would have rounded
        shard.write(file)
    edit_at_random(project, HARMLESS, seed=0)
    finished = projects.opened(project).runs

    assert projects.evolved(project, generations=3, replicates=3).runs[:4].equals(finished)
    results = projects.evolved(project, replicates=3)
    np.testing.assert_allclose(results.runs["fitness"][:4], load(original / "unbroken").runs["fitness"], rtol=1e-5)
    made = results.versions().query("run in (0, 4)")
    assert made[["run", "first_generation", "last_generation"]].to_numpy().tolist() == [[0, 0, 2], [0, 3, 7], [4, 0, 7]]
    assert (made["jax"] == "0.1").tolist() == [True, False, False]
    assert "generations 0 to 2, in 4 runs" in report(results).read_text()

    # From here on, this environment has fingerprints of its own, which see what no stored score could.
    projects.edit(project, *CHANGES_OF_LIFE["a generation yet to come"])
    with pytest.raises(TaskChanged, match="stimuli has changed"):
        projects.opened(project).champion(0)


def test_an_edit_cannot_hide_behind_an_upgrade(project):
    projects.as_if_upgraded(project / "out")
    projects.edit(project, *CHANGES_OF_LIFE["a generation yet to come"])
    with pytest.raises(InputError, match="at_moment has been edited"):
        projects.runner(project)


@pytest.mark.parametrize(
    ("name", "message", "opens"),
    [
        ("a constant in a subpackage", "the fitness of run 0's", False),
        ("a branch that only the second cell takes", "run 1's .* where habitat=open", False),
        ("a partner's fitness", "bat.fitness", False),
        ("the founders", "run 0's founders", True),
        ("the yardstick", "the blind of run 0's champion", True),
        ("the bounds of genes", "the genes of an individual", True),
        ("an input", r"inputs \(loudness\)", True),
    ],
)
def test_stored_scores_show_a_change_that_an_upgrade_brings(project, name, message, opens):
    """With no digests of the user's code, as when a library has changed, or in a folder of format 1."""
    projects.as_if_upgraded(project / "out")
    (file,) = project.glob("out/fingerprints/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"own_code": {}}))
    projects.edit(project, *(CHANGES_OF_LIFE | CHANGES_OF_EVOLUTION)[name])
    with pytest.raises(InputError, match=message):
        projects.runner(project)
    if opens:
        assert jnp.isfinite(projects.opened(project).champion(0)["ear"]).all()
    else:
        with pytest.raises(TaskChanged, match="would now be"):
            projects.opened(project).champions()


def test_tables_are_not_overwritten_when_nothing_is_left_to_compare_with(project):
    projects.as_if_upgraded(project / "out")
    shutil.rmtree(project / "out/shards")
    with pytest.raises(InputError, match="its shards are gone"):
        projects.runner(project)
