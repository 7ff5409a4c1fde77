import numpy as np
import pytest

from evojax_sensory import evolve
from tests.toys import Template


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    wanted = tmp_path_factory.mktemp("template") / "wanted.txt"
    wanted.write_text("1 2")
    return evolve(Template(wanted), generations=4, population=5, replicates=2, snapshot_every=2)


@pytest.fixture
def probes(tmp_path):
    path = tmp_path / "probes.txt"
    path.write_text("1 0\n0 10")
    return path


def test_champions_answer_each_stimulus_in_turn(results, probes):
    answers = results.probe(probes)
    assert list(answers) == ["stimulus", "run", "output", "response", "file", "name", "replicate"]
    assert set(answers["name"]) == {""}
    first, second = results.champions()
    np.testing.assert_allclose(answers["response"], [first[0], second[0], 10 * first[1], 10 * second[1]], rtol=1e-6)


@pytest.mark.parametrize(("options", "generation"), [({"whole_population": True}, 4), ({"generation": 2}, 2)])
def test_whole_populations_and_ancestors_can_be_probed(results, probes, options, generation):
    answers = results.probe(probes, runs=[1], **options).query("stimulus == 'probes.txt#1'")
    np.testing.assert_array_equal(answers["response"], [genes[0] for genes in results.population(1, generation)])


def test_runs_may_be_given_as_a_column_of_the_table(results, probes):
    assert results.probe(probes, runs=results.runs["run"]).equals(results.probe(probes))


def test_the_inputs_of_the_task_that_is_probed_cannot_be_edited(results):
    with pytest.raises(ValueError, match="read-only"):
        results.task().wanted[0] = 0
