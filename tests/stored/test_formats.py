"""Results that each format version stored must keep opening. Never remake an archive; add one for a new version."""

import tarfile
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest
import soundfile

from evojax_sensory import load, report, status
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.experiments.store import FORMAT
from evojax_sensory.senses import FrogCall


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_stored_results_open_whole(tmp_path, version):
    folder = tmp_path / "results"
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    results = load(folder)
    assert results.runs["speckle"].tolist() == [0, 0.1, 0, 0.1]
    assert results.history["best_fitness"].notnull().sum() == 4 * 4
    assert status(folder).done == 4
    champion = results.champion(3)
    assert champion.usage(0.0).synaptic_weight == pytest.approx(results.runs["synaptic_weight"][3])
    np.testing.assert_array_equal(champion.feedback, results.history["champion.feedback"][3])
    assert results.population(3, generation=2)[0](jnp.ones((8, 3))).shape == (1,)
    soundfile.write(tmp_path / "call.wav", np.pad(FrogCall().sound(8000).samples, 4000) / 2, 8000)
    assert results.probe(tmp_path / "call.wav")["response"].between(0, 1).sum() == 4

    stored = results.runs
    (folder / "runs.csv").unlink()
    assert "What the networks heard" in report(folder).read_text()
    assert load(folder).runs.equals(stored)

    # Its own description still asks for the same experiment, whatever defaults have changed since.
    assert Runner(design_experiment(folder / "experiment.toml", generations=5), folder).manifest.generations == 5
