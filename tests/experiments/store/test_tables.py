"""What goes into which table."""

import pytest

from evojax_sensory import Score, load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from tests.toys import Peak


class Forager(Peak):
    algorithm: str = "greedy"  # its own way of foraging, which has nothing to do with breeding

    def score(self, individual, stimuli, key):
        return Score(-individual["x"].var(), size=individual["x"].mean())


@pytest.fixture(scope="module")
def foragers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("foragers")
    experiment = design_experiment(
        Forager(),
        algorithm="map-elites",
        sweep={"algorithm": ["greedy"]},
        generations=1,
        population=4,
        replicates=1,
    )
    Runner(experiment, folder).run()
    return folder


def test_an_archive_is_written_though_the_task_sweeps_a_setting_called_algorithm(foragers):
    assert load(foragers).manifest.algorithm["kind"] == "map-elites"
    assert (foragers / "archive.csv").exists()
    assert not (foragers / "front.csv").exists()


def test_a_folder_of_an_algorithm_that_is_not_imported_still_opens(foragers, tmp_path):
    archive = load(foragers).archive
    copy = load(foragers).save(tmp_path / "copy")
    manifest = copy / "experiment.toml"
    manifest.write_text(manifest.read_text().replace('kind = "map-elites"', 'kind = "my-own"'))
    (copy / "runs.csv").unlink()
    assert load(copy).front.equals(archive)
