"""An experiment survives being stopped, extended, damaged and contested."""

import errno
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from evojax_sensory import InputError, Notice, Score, evolve, load, status
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.experiments.run._hardware import Hardware
from evojax_sensory.experiments.store import Folder, _history_file, _tables
from tests.toys import Peak, Template, assert_identical, files_in

ROOT = Path(__file__).parents[3]
SWEEP = {"sweep": {"size": [2, 3], "target": [0.0, 1.0]}, "population": 8, "snapshot_every": 4}


def run(folder, task=None, progress=None, **options):
    """As `evolve`, but in shards of three runs and without the report."""
    options = SWEEP | {"generations": 10, "replicates": 3} | options
    experiment = design_experiment(Peak() if task is None else task, **options)
    Runner(experiment, folder, Hardware(2, "cpu", most_runs=3)).run(progress)
    return load(folder)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return run(tmp_path_factory.mktemp("unbroken"))


def test_more_generations_and_replicates_extend_it_bit_for_bit(unbroken, tmp_path):
    run(tmp_path, generations=4, replicates=1)
    run(tmp_path, generations=6, replicates=2)
    extended = run(tmp_path)
    assert_identical(extended, unbroken)
    for number in range(12):
        for generation in (0, 4, 8):
            np.testing.assert_equal(
                extended.population_genes(number, generation), unbroken.population_genes(number, generation)
            )


def test_a_finished_experiment_is_left_alone(unbroken):
    before = {path: path.stat().st_mtime_ns for path in unbroken.folder.rglob("*.n[pc]*")}
    run(unbroken.folder)
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_an_interrupt_saves_and_what_is_there_can_be_read(unbroken, tmp_path):
    def interrupt(done, total):
        if 33 < done < 60:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, progress=interrupt)
    state = status(tmp_path)
    partial = load(tmp_path)
    assert (state.done, state.running, state.queued, state.failed, state.missing) == (3, 0, 0, 0, 9)
    assert state.seconds_left > 0
    assert partial.runs["generations"].between(1, 9).sum() == 3
    assert partial.runs["fitness"].notna().sum() == 3
    assert_identical(run(tmp_path), unbroken)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: data[:700] + b"rot" + data[703:]],
    ids=["cut short", "emptied", "rotten"],
)
def test_a_damaged_shard_is_evolved_again_and_no_other(unbroken, tmp_path, damage):
    unbroken.save(tmp_path)
    hurt, *others = sorted(tmp_path.glob("shards/*.npz"))
    hurt.write_bytes(damage(hurt.read_bytes()))
    stamps = [path.stat().st_mtime_ns for path in others]
    assert load(tmp_path).runs.equals(unbroken.runs)
    with pytest.warns(Notice, match="is damaged"):
        assert_identical(run(tmp_path), unbroken)
    assert stamps == [path.stat().st_mtime_ns for path in others]


def test_a_full_disk_loses_no_finished_run(unbroken, tmp_path, monkeypatch):
    earlier = run(tmp_path, generations=4).runs
    write = np.savez

    def half_written(stream, **arrays):
        write(stream, **arrays)
        stream.truncate(100)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(np, "savez", half_written)
        run(tmp_path)
    assert not list(tmp_path.rglob("*.partial"))
    assert load(tmp_path).runs["generations"].equals(earlier["generations"])
    assert_identical(run(tmp_path), unbroken)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_disk_that_fills_under_hdf5_is_an_ordinary_error(unbroken, tmp_path, monkeypatch):
    class OnFullDisk(_history_file.ErrorsOnClose):
        def __init__(self, path, mode):
            super().__init__("/dev/full", mode)

        def truncate(self, size):
            return size

    monkeypatch.setattr(_history_file, "ErrorsOnClose", OnFullDisk)
    with pytest.raises(OSError, match="No space"):
        _tables.write_tables(Folder(unbroken.folder), tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("lock", ["folder", "0-00001"])
def test_a_second_writer_is_refused(unbroken, lock):
    before = files_in(unbroken.folder)
    with Folder(unbroken.folder).lock(lock), pytest.raises(InputError, match="Another process is writing"):
        run(unbroken.folder, generations=20)
    assert files_in(unbroken.folder) == before


class Changed(Peak):
    def score(self, individual, stimuli, key):
        return Score(individual["x"].sum())


Changed.__qualname__ = "Peak"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"generations": 9}, "generations was 10 and is now 9, but it can only grow"),
        ({"settings": {"mutation.size": 0.2}}, "mutation.size was 0.1 and is now 0.2"),
        ({"sweep": {"size": [2, 3], "target": [0.0, 2.0]}}, "the sweep has changed"),
        ({"task": Changed()}, r"score \(fitness\) has changed"),
    ],
)
def test_another_experiment_is_refused_by_its_difference(unbroken, change, message):
    before = files_in(unbroken.folder)
    with pytest.raises(InputError, match=message):
        run(unbroken.folder, **change)
    assert files_in(unbroken.folder) == before


def test_a_changed_input_and_other_peoples_files_are_refused(tmp_path):
    file = tmp_path / "wanted.txt"
    file.write_text("1 2")
    with pytest.raises(InputError, match=r"holds other files, such as wanted\.txt"):
        evolve(Template(file), out=tmp_path)
    run(tmp_path / "out", Template(file), sweep={})
    file.write_text("1 3")
    with pytest.raises(InputError, match=r"the input wanted\.txt has changed"):
        run(tmp_path / "out", Template(file), sweep={})


VICTIM = """
import sys
from pathlib import Path
from evojax_sensory import configure
configure()
from evojax_sensory.experiments.run import _shard_runner
from tests.experiments.run.test_resume import run

def at_work(done, total):
    if done > first.setdefault("done", done):
        print(flush=True)

first = {}
_shard_runner.CHECKPOINT_SECONDS = 0
_shard_runner.LONGEST_STRIDE = 8
sizes = {"generations": 600, "replicates": 60, "snapshot_every": 200}
run(Path(sys.argv[1]), progress=at_work, sweep={"target": [0.0, 1.0]}, **sizes)
"""


@pytest.mark.slow
def test_killed_at_twenty_random_moments_it_ends_as_if_unbroken(tmp_path):
    def start(name):
        return subprocess.Popen([sys.executable, "-c", VICTIM, tmp_path / name], cwd=ROOT, stdout=subprocess.PIPE)

    with start("unbroken") as process:
        process.stdout.readline()
        began = time.monotonic()
        process.stdout.read()
        working = time.monotonic() - began
    finished = []
    for pause in np.random.default_rng(0).uniform(0, working / 25, 20):
        with start("killed") as process:
            process.stdout.readline()
            time.sleep(pause)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        finished.append(status(tmp_path / "killed").done)
    assert finished == sorted(finished)
    assert finished[0] < finished[-1] < 120
    with start("killed") as process:
        process.stdout.read()
    assert_identical(load(tmp_path / "killed"), load(tmp_path / "unbroken"))


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_sigterm_save_and_leave(tmp_path, stop):
    arguments = ["run", ROOT / "examples/tuning.py", "--generations", "1000000", "--replicates", "2", "--out", tmp_path]
    # A job in the background inherits an ignored SIGINT, which one at a terminal does not.
    code = "import signal, evojax_sensory.cli as cli; signal.signal(2, signal.default_int_handler); cli.main()"
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True) as process:
        assert "left" in process.stderr.readline()
        assert status(tmp_path).running == 2
        process.send_signal(stop)
        assert "resumes" in process.stderr.read()
    assert process.returncode == 130
    assert load(tmp_path).runs["generations"].between(1, 999_999).all()
