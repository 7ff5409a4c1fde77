"""Work is sized for where it will run, and what does not fit at once is scored in turns."""

import dataclasses
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from evojax_sensory import InputError, Notice, Score, Slurm, load
from evojax_sensory.engine import _batch
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner, _hardware
from evojax_sensory.experiments.run._hardware import Hardware
from tests.toys import Peak, assert_identical

pytestmark = pytest.mark.filterwarnings("error::evojax_sensory.Notice")
MB = 10**6


class Listener(Peak):
    """A population of 10 hears 40 bytes for each sample."""

    samples: int = 25_000

    def score(self, individual, stimuli, key):
        heard = jnp.sin(jnp.arange(self.samples) * individual["x"][0])
        return Score(heard.mean(), aim=self.target)


def runner(folder, hardware, task=None, **options):
    return Runner(design_experiment(task or Listener(), **{"population": 10} | options), folder, hardware)


@pytest.fixture
def card(monkeypatch):
    """One of the CPU's devices stands in for an accelerator with so much memory."""
    real_target = _batch.usual_target
    monkeypatch.setattr(_batch, "usual_target", lambda device: dataclasses.replace(real_target(device), platform="tpu"))
    monkeypatch.setattr(_batch, "all_devices", lambda: jax.devices()[:1])
    return lambda memory: Hardware(1, "tpu", host_bytes=8000 * MB, card_bytes=memory)


def test_a_shard_fits_its_job_and_not_the_login_node(tmp_path):
    def shard_size(memory):
        job = Slurm(cpus=32, memory=memory).hardware()
        return runner(tmp_path, job, Peak(size=500_000)).groups[0].runs_per_shard

    # A run's genes take 20 MB. Breeding needs several copies, and the process needs some memory of its own.
    assert 2 <= shard_size("2G") <= 2048 / 20 / 6
    assert shard_size("2T") == 32 * 3
    with pytest.raises(InputError, match=r"One run needs about 6\d\d MB of memory, and there is 537 MB.*--memory"):
        shard_size("512M")


def test_what_an_algorithm_remembers_counts_too(tmp_path):
    job = Slurm(cpus=4, memory="2G").hardware()
    small = runner(tmp_path, job, Peak(size=2000), algorithm="cma-es", replicates=100)
    assert small.groups[0].runs_per_shard * 4 * 2000**2 * 6 < 2 * 2**30


def test_a_card_takes_in_turns_the_runs_that_it_cannot_score_at_once(card, tmp_path):
    targets = [1.0, 2.0, 3.0, 4.0, 5.0]
    roomy = 1000 * MB
    tight = 10 * MB

    def on_card(name, memory, generations):
        return runner(tmp_path / name, card(memory), sweep={"target": targets}, replicates=1, generations=generations)

    with pytest.raises(InputError, match=r"Scoring needs about 2.* MB of an accelerator's memory.*one run at a time"):
        on_card("unbroken", 1 * MB, 4)
    evolving = on_card("unbroken", tight, 4)
    assert evolving.batches[0].at_once == 2
    evolving.run()
    unbroken = load(tmp_path / "unbroken")
    np.testing.assert_allclose(unbroken.history["mean_aim"], np.transpose([targets] * 4), rtol=1e-6)

    on_card("resumed", tight, 2).run()
    evolving = on_card("resumed", roomy, 4)
    assert evolving.batches[0].at_once == 2
    evolving.run()
    assert_identical(load(tmp_path / "resumed"), unbroken)

    (record,) = tmp_path.glob("resumed/shards/batches.json")
    record.write_text(record.read_text().replace(": 2", ": 5"))
    with pytest.warns(Notice, match="scored 5 at a time, and now there is memory for 2"):
        on_card("resumed", tight, 5).run()


def test_cores_that_there_is_no_memory_for_stay_idle(tmp_path):
    """One life has arrays of 100 MB, and XLA holds three of them."""

    def cores(memory):
        machine = Hardware(2, "cpu", host_bytes=memory)
        return runner(tmp_path, machine, Listener(samples=25_000_000), replicates=4).batches[0].mesh.size

    assert (cores(2000 * MB), cores(1000 * MB)) == (2, 1)


def test_stored_shards_that_no_longer_fit_are_refused(tmp_path):
    options = {"task": Peak(size=500_000), "replicates": 6}
    runner(tmp_path, Hardware(2, "cpu", host_bytes=8000 * MB), **options).open()
    with pytest.raises(InputError, match=r"began in shards of 6 runs.*there is 1 GB"):
        runner(tmp_path, Hardware(2, "cpu", host_bytes=1000 * MB), **options)


def test_this_machine_is_measured_by_its_job_and_its_smallest_card(monkeypatch):
    def gpu(memory):
        return types.SimpleNamespace(platform="gpu", memory_stats=lambda: {"bytes_limit": memory})

    monkeypatch.setenv("SLURM_MEM_PER_NODE", "700")
    monkeypatch.setattr(_hardware, "all_devices", lambda: [gpu(900), gpu(800)])
    assert Hardware.here() == Hardware(2, "gpu", host_bytes=700 * 2**20, card_bytes=800)
