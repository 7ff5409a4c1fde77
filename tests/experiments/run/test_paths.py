"""Which path an experiment takes, that it keeps to it, and that whatever goes wrong leads to a safe one.

Without a card, the CPU stands in for one: it runs the programs that a GPU would, with the kernels built for the host.
"""

import dataclasses
import json
import os

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from jax import lax

from evojax_sensory import InputError, Notice, Score, Task, check, evolve, population_map
from evojax_sensory.compiler import Target, _detection, _options
from evojax_sensory.compiler._launcher import AbstractLauncher
from evojax_sensory.engine import _batch, _race
from evojax_sensory.experiments.checks import measure_throughput
from evojax_sensory.experiments.design import design_experiment
from tests.compiler.kernels import FUSED, HAS_CARD
from tests.toys import Peak, assert_identical

pytestmark = pytest.mark.filterwarnings("error::evojax_sensory.Notice")
SMALL = {"population": 24, "replicates": 3, "progress": False}


class Listener(Task):
    def individual(self, key):
        return 0.4 * jr.normal(key, (4, 4))

    def stimuli(self, key):
        return jr.normal(key, (3, 12, 4))

    def score(self, weights, sounds, key):
        last, _ = lax.scan(
            lambda state, heard: (self.step(weights, state, heard), None), sounds[:, 0], sounds.swapaxes(0, 1)
        )
        return Score(-jnp.square(last - 0.5).mean())

    def step(self, weights, state, heard):
        return jnp.tanh(state @ weights + heard)


class Solver(Listener):
    def step(self, weights, state, heard):
        return jnp.linalg.solve(weights + 9 * jnp.eye(4), (state + heard).T).T


@dataclasses.dataclass(frozen=True)
class Faulty(AbstractLauncher):
    fault: str

    def launch(self, kernel, inputs, outputs):
        if self.fault == "refused":
            raise RuntimeError("the driver is too old\nand many more lines")
        if self.fault == "wrong" or kernel.threads < SMALL["population"]:  # or wrong only for a champion
            kernel = kernel._replace(source=kernel.source.replace("tanh(", "sin("))
        return FUSED.launcher.launch(kernel, inputs, outputs)


@pytest.fixture(autouse=True)
def no_reports(monkeypatch):
    monkeypatch.setattr("evojax_sensory.reports.report", lambda results: None)
    _detection._say_once.cache_clear()


@pytest.fixture
def card(monkeypatch):
    """Gives the function that sets how many times as fast the fused path is found to be, and what launches it."""
    real_target, real_seconds = _batch.usual_target, _race._seconds_per_generation
    monkeypatch.setattr(_batch, "usual_target", lambda device: dataclasses.replace(real_target(device), platform="gpu"))

    def behave(speedup, launcher=FUSED.launcher):
        def seconds(batch, *arguments):
            assert real_seconds(batch, *arguments) > 0
            return 1 / speedup if batch.target.path == "fused" else 1

        monkeypatch.setattr(_race, "_seconds_per_generation", seconds)
        monkeypatch.setattr(_race, "fused_target", lambda device: Target("gpu", launcher=launcher))

    return behave


def paths(results):
    return [(each["path"], each["reason"]) for each in json.loads((results.folder / "shards/paths.json").read_text())]


@pytest.mark.parametrize(("speedup", "later", "path"), [(3.0, 0.1, "fused"), (1.1, 9.0, "vmap")])
def test_the_race_is_run_once_and_resuming_is_bit_for_bit(card, tmp_path, speedup, later, path):
    card(speedup)
    unbroken = evolve(Listener(), generations=6, out=tmp_path / "unbroken", **SMALL)
    evolve(Listener(), generations=2, out=tmp_path / "resumed", **SMALL)
    card(later)
    resumed = evolve(Listener(), generations=6, out=tmp_path / "resumed", **SMALL)
    assert_identical(resumed, unbroken)
    ((taken, reason),) = paths(resumed)
    assert taken == path
    assert f"{speedup:.2f} times as fast" in reason


@pytest.mark.parametrize(
    ("fault", "words"), [("wrong", "do not agree"), ("wrong alone", "do not agree"), ("refused", "driver is too old$")]
)
def test_faulty_kernels_are_never_used(card, fault, words):
    card(9.0, Faulty(fault))
    with pytest.warns(Notice, match=words):
        results = evolve(Listener(), generations=2, **SMALL)
    assert [path for path, _ in paths(results)] == ["vmap"]
    assert results.runs["fitness"].notnull().all()


def test_kernels_are_checked_again_on_resuming(card, tmp_path):
    card(3.0)
    evolve(Listener(), generations=2, out=tmp_path, **SMALL)
    card(3.0, Faulty("wrong"))
    with pytest.warns(Notice) as notices:
        results = evolve(Listener(), generations=4, out=tmp_path, **SMALL)
    assert any("not bit for bit" in str(each.message) for each in notices)
    assert [path for path, _ in paths(results)] == ["fused", "vmap"]
    card(0.1)
    with pytest.warns(Notice, match="go on by the fused one"):
        evolve(Listener(), generations=5, out=tmp_path, **SMALL)


def test_one_wrong_run_is_not_lost_among_many():
    expected = np.ones((100, 24))
    found = np.where(np.arange(100)[:, None] == 7, np.nan, expected)
    with pytest.raises(_race._Disagreement, match="100% of one run's lives"):
        _race._require_agreement(found, expected)


@pytest.mark.parametrize(
    ("task", "path", "reason"),
    [
        (Listener(), "fused", "Loops fused: 1 of 1"),
        (Solver(), "vmap", "12 steps is left to XLA"),
        (Peak(), "vmap", "no loop"),
    ],
)
def test_check_and_bench_say_which_path_and_why(card, task, path, reason):
    card(3.0)
    (advice,) = [each.advice for each in check(task) if each.name == "path"]
    assert advice.startswith(path)
    assert reason in advice
    measured = measure_throughput(design_experiment(task, population=24, replicates=2), seconds=0.01)
    assert measured.path == path
    assert reason in measured.reason


@pytest.mark.skipif(not HAS_CARD, reason="needs a GPU")
def test_on_a_card_the_main_job_is_fused_and_resumes_bit_for_bit(tmp_path):
    options = {"replicates": 64, "progress": False}
    unbroken = evolve("tungara", generations=30, out=tmp_path / "unbroken", **options)
    evolve("tungara", generations=11, out=tmp_path / "resumed", **options)
    resumed = evolve("tungara", generations=30, out=tmp_path / "resumed", **options)
    assert [path for path, _ in paths(resumed)] == ["fused"], paths(resumed)
    assert_identical(resumed, unbroken)


def test_plain_is_vmap_itself_with_no_options(monkeypatch):
    monkeypatch.setenv("EVOJAX_SENSORY_PLAIN", "1")
    task, key = Listener(), jr.key(0)
    arguments = jax.vmap(task.individual)(jr.split(key, 64)), task.stimuli(key)

    def fitness(weights, sounds):
        return task.score(weights, sounds, key).fitness

    ours, theirs = (
        jax.make_jaxpr(each)(*arguments) for each in (population_map(fitness), jax.vmap(fitness, (0, None)))
    )
    assert str(ours) == str(theirs)
    monkeypatch.setitem(_options._CPU, "xla_gone", True)  # which would be refused, if it were given
    results = evolve(task, generations=2, **SMALL)
    assert paths(results) == [("plain", "Nothing is rewritten, because EVOJAX_SENSORY_PLAIN is 1.")]


def test_an_experiment_that_began_plain_stays_plain_unless_told_otherwise(monkeypatch, tmp_path):
    monkeypatch.setenv("EVOJAX_SENSORY_PLAIN", "1")
    unbroken = evolve(Peak(), generations=4, out=tmp_path / "unbroken", **SMALL)
    evolve(Peak(), generations=2, out=tmp_path / "resumed", **SMALL)
    monkeypatch.delenv("EVOJAX_SENSORY_PLAIN")
    monkeypatch.setattr(_detection, "NEWEST_JAX", jax.__version_info__)
    with pytest.warns(Notice, match="began in plain JAX"):
        assert_identical(evolve(Peak(), generations=4, out=tmp_path / "resumed", **SMALL), unbroken)
    monkeypatch.setenv("EVOJAX_SENSORY_PLAIN", "0")
    with pytest.warns(Notice, match="not bit for bit"):
        results = evolve(Peak(), generations=5, out=tmp_path / "resumed", **SMALL)
    assert [path for path, _ in paths(results)] == ["plain", "vmap" if HAS_CARD else "lanes"]


@pytest.mark.parametrize("version", [(0, 9, 0), (0, 11, 1), (9, 0, 0)])
def test_an_untested_jax_leads_to_plain_with_a_notice(monkeypatch, version):
    usual = evolve(Listener(), generations=1, **SMALL)
    monkeypatch.delenv("EVOJAX_SENSORY_PLAIN")
    monkeypatch.setattr(jax, "__version_info__", version)
    with pytest.warns(Notice, match="has not been tested") as notices:
        results = evolve(Listener(), generations=1, **SMALL)
    assert len([each for each in notices if each.category is Notice]) == 1
    assert paths(results)[0][0] == "plain"
    np.testing.assert_allclose(results.history["mean_fitness"], usual.history["mean_fitness"], rtol=1e-5)


def test_a_compiler_option_that_has_gone_leads_to_plain_with_a_notice(monkeypatch):
    for options in (_options._CPU, _options._LOOPS_ON_THE_CARD):
        monkeypatch.setitem(options, "xla_gone", True)
    with pytest.warns(Notice, match="refuses one of our compiler options.*xla_gone"):
        results = evolve(Listener(), generations=2, **SMALL)
    assert paths(results)[0][0] == "plain"


def test_a_switch_that_is_neither_on_nor_off_is_refused(monkeypatch):
    monkeypatch.setenv("EVOJAX_SENSORY_PLAIN", "no")
    with pytest.raises(InputError, match="Set it to 1"):
        evolve(Peak(), generations=1, **SMALL)


def test_the_plain_command_loads_neither_back_end_and_sets_no_flag(command, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import atexit, os, sys\n"
        "sys.modules['evojax_sensory.compiler.cpu'] = sys.modules['evojax_sensory.compiler.gpu'] = None\n"
        "atexit.register(lambda: print('flags:', repr(os.environ['XLA_FLAGS'])))\n"
    )
    search_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment = {"EVOJAX_SENSORY_PLAIN": "1", "PYTHONPATH": search_path, "XLA_FLAGS": ""}
    done = command("run", "tungara", "--generations", 2, "--replicates", 2, "--out", "frog", environment=environment)
    assert "flags: ''" in done.stdout
    assert "Nothing is rewritten" in (tmp_path / "frog/report.html").read_text()
