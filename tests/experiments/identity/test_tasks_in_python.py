"""What only Python can give a task, and files that share names."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import (
    InputError,
    Score,
    Task,
    TaskChanged,
    Yardstick,
    derived,
    evolve,
    load,
    population_map,
    setting,
)
from evojax_sensory.evolution import AbstractSelection, GeneticAlgorithm
from evojax_sensory.experiments.design import design_experiment, find_task
from evojax_sensory.experiments.run import Runner
from tests.experiments.identity import projects
from tests.experiments.identity.projects import as_if_upgraded
from tests.toys import Peak

SMALL = {"generations": 3, "population": 6, "replicates": 1}


def stored(task, folder, **options):
    Runner(design_experiment(task, **SMALL | options), folder).run()


def admits(task, folder, **options):
    return Runner(design_experiment(task, **SMALL | options), folder).manifest.run_count > 0


class Curved(Task):
    curve: Callable = jnp.abs
    weights: jax.Array | None = None

    def individual(self, key):
        return jr.uniform(key, (4,))

    def score(self, genes, stimuli, key):
        return Score(self.curve(genes if self.weights is None else genes * self.weights).sum())


def on_the_host(power):
    return lambda x: jax.pure_callback(lambda values: np.asarray(values) ** power, x, x, vmap_method="expand_dims")


@pytest.mark.parametrize(
    "make",
    [
        lambda number: Curved(curve=lambda x: x**number),
        lambda number: Curved(weights=jnp.array([1.0, 1.0, 1.0, number])),
        lambda number: Curved(curve=on_the_host(number)),
    ],
    ids=["a function", "an array", "a callback"],
)
def test_functions_and_arrays_count_by_what_they_compute(tmp_path, make):
    stored(make(2), tmp_path)
    assert admits(make(2), tmp_path)
    assert load(tmp_path, task=make(2)).champion(0).shape == (4,)
    with pytest.raises(InputError, match="different experiment"):
        admits(make(3), tmp_path)
    with pytest.raises(TaskChanged):
        load(tmp_path, task=make(3)).champion(0)


def test_defaults_that_toml_cannot_hold_need_no_instance(tmp_path):
    stored(Curved(), tmp_path)
    assert load(tmp_path, task=Curved).task(0).weights is None


def test_a_new_setting_can_say_how_stored_results_were_made(tmp_path):
    def later(**options):
        class Peak_(Peak):
            offset: float = setting(0.5, "added to every stimulus", **options)

            def stimuli(self, key):
                return super().stimuli(key) + self.offset

        Peak_.__name__ = "Peak"
        return Peak_

    stored(Peak(), tmp_path)
    as_if_upgraded(tmp_path)
    assert load(tmp_path, task=later(formerly=0.0)).task(0).offset == 0
    with pytest.raises(TaskChanged, match="would now be"):
        load(tmp_path, task=later()).task(0)


class Namesakes(Peak):
    def score(self, individual, stimuli, key):
        return Score(-individual["x"].var(), **{"efficiency": 7.0, "run": 8.0, "-dB": 9.0})

    def yardstick(self, stimuli, key):
        return Yardstick(0.0, -1.0)


def test_measures_with_awkward_names_are_recognised_and_keep_them(tmp_path):
    stored(Namesakes(), tmp_path)
    as_if_upgraded(tmp_path)
    assert admits(Namesakes(), tmp_path)
    assert load(tmp_path).runs.loc[0, ["measured_efficiency", "measured_run", "-dB"]].tolist() == [7, 8, 9]


class Chaos(Task):
    def individual(self, key):
        return jr.uniform(key, minval=0.1, maxval=0.9)

    def stimuli(self, key):
        return jr.uniform(key, minval=3.9, maxval=4.0)

    def score(self, start, rate, key):
        first = jnp.clip(start * (1 + ROUNDING), 0.01, 0.99)
        return Score(jax.lax.fori_loop(0, 100, lambda _, x: rate * x * (1 - x), first))


ROUNDING = 0.0


def test_a_chaotic_animal_is_recognised_though_it_rounds_otherwise(tmp_path, monkeypatch):
    stored(Chaos(), tmp_path)
    as_if_upgraded(tmp_path)
    monkeypatch.setitem(globals(), "ROUNDING", 2e-7)
    assert load(tmp_path, task=Chaos).champion(0).shape == ()


def test_heirs_know_their_founders_by_their_genes(tmp_path):
    stored(Peak(), tmp_path / "ancestors")
    stored(Peak(), tmp_path / "heirs", founders=tmp_path / "ancestors")
    moved = shutil.move(tmp_path / "ancestors", tmp_path / "moved")
    stored(Peak(), moved, replicates=2)
    assert admits(Peak(), tmp_path / "heirs", founders=moved, replicates=2)
    stored(Peak(), moved, replicates=2, generations=4)
    with pytest.raises(InputError, match="founded from have changed"):
        admits(Peak(), tmp_path / "heirs", founders=moved)


class Amplified(Task):
    gain: float = 1.0

    def individual(self, key):
        return {"w": jr.normal(key, (2,)), "gain": self.gain}

    def score(self, individual, stimuli, key):
        return Score(-jnp.sum((individual["gain"] * individual["w"] - 1) ** 2))


def test_each_champion_keeps_its_own_cells_numbers():
    champions = evolve(Amplified(), sweep={"gain": [1.0, 5.0]}, **SMALL | {"replicates": 2}).champions()
    assert [champion["gain"] for champion in champions] == [1, 5, 1, 5]
    outputs = population_map(lambda one, _: one["gain"] * one["w"])(champions.stacked, None)
    np.testing.assert_allclose(outputs, [each["gain"] * each["w"] for each in champions], rtol=1e-6)
    assert champions[1::2].stacked["gain"] == 5


TASK = """
from evojax_sensory import Task
import helpers
class Animal(Task):
    def individual(self, key): ...
    def score(self, individual, stimuli, key):
        from deep.down import LATE
        return helpers.TARGET, LATE
"""


def test_each_task_file_has_its_own_helpers_as_they_are_now(tmp_path):
    def task(name, number):
        (tmp_path / name / "deep").mkdir(parents=True, exist_ok=True)
        (tmp_path / name / "helpers.py").write_text(f"TARGET = {number}")
        (tmp_path / name / "deep/down.py").write_text("from helpers import TARGET\nLATE = -TARGET")
        (tmp_path / name / "task.py").write_text(TASK)
        return find_task(str(tmp_path / name / "task.py"))()

    path = list(sys.path)
    tasks = [task("a", 1), task("b", 2), task("a", 3)]
    assert [each.score(None, None, None) for each in tasks] == [(1, -1), (2, -2), (3, -3)]
    assert sys.path == path
    assert "helpers" not in sys.modules


class Tuned(Task):
    khz: float = 2.0
    widths: tuple = (1, 2)
    hz: float = eqx.field(init=False)

    def __post_init__(self):
        self.hz = 1000 * self.khz

    def individual(self, key):
        return jr.normal(key)

    def score(self, genes, stimuli, key):
        return Score(-((genes - self.hz / sum(self.widths)) ** 2))


@pytest.mark.filterwarnings("ignore:Using `field")
def test_fields_that_a_task_makes_itself_are_made_again_for_each_cell():
    results = evolve(Tuned(), cells=[{"khz": 1.0}, {"khz": 5.0, "widths": (3,)}], **SMALL)
    for each in (results, load(results.folder, task=Tuned), load(results.folder, task=Tuned())):
        assert [(each.task(run).hz, each.task(run).widths) for run in (1, 0)] == [(5000, (3,)), (1000, (1, 2))]


class Echo(Peak):
    echo: float = 0.0
    delay: float = 0.25
    squash: Callable = setting(jnp.exp, "a function", formerly=jnp.tanh)

    def score(self, individual, stimuli, key):
        heard = individual["x"] * self.delay
        if self.echo > 0:
            heard += self.echo * jnp.roll(heard, int(self.delay / 0.1))
        return Score(self.squash(heard).sum())


def test_cells_that_need_different_values_run_and_open_in_any_order(tmp_path):
    stored(Echo(), tmp_path, sweep={"echo": [0.0, 0.5]})
    for order in ([0, 1], [1, 0]):
        results = load(tmp_path, task=Echo)
        assert [results.task(run).echo for run in order] == [0.5 * run for run in order]
        assert results.task(0).squash is jnp.exp


def test_a_former_value_may_compute_the_same_by_another_program(tmp_path):
    class Noisy(Peak):
        noise: float = setting(0.5, "in every life", formerly=0.0)

        def score(self, individual, stimuli, key):
            return super().score(individual, stimuli + self.noise * jr.normal(key), key)

    stored(Peak(), tmp_path)
    assert load(tmp_path, task=Noisy).task(0).noise == 0


def test_what_a_callback_reads_is_judged_by_stored_scores(tmp_path):
    def scaled(values):
        return np.asarray(values) * np.loadtxt(tmp_path / "gain.txt", dtype=np.float32)

    task = Curved(curve=lambda x: jax.pure_callback(scaled, x, x, vmap_method="expand_dims"))
    (tmp_path / "gain.txt").write_text("2")
    stored(task, tmp_path / "out")
    assert admits(task, tmp_path / "out")
    (tmp_path / "gain.txt").write_text("3")
    with pytest.raises(InputError, match="would now be"):
        admits(task, tmp_path / "out")


def test_an_upgrade_hides_no_edit_to_an_operator_or_an_array(tmp_path):
    def algorithm(sign):
        class Picky(AbstractSelection):
            def choose(self, fitness, viable, count, key):
                return jnp.full(count, jnp.argmax(sign * fitness))

        return GeneticAlgorithm(selection=Picky())

    stored(Curved(weights=jnp.ones(4)), tmp_path, algorithm=algorithm(1))
    as_if_upgraded(tmp_path)
    assert admits(Curved(weights=jnp.ones(4)), tmp_path, algorithm=algorithm(1))
    with pytest.raises(InputError, match="the algorithm has been edited"):
        admits(Curved(weights=jnp.ones(4)), tmp_path, algorithm=algorithm(-1))
    with pytest.raises(InputError, match=r"weights.* been edited"):
        admits(Curved(weights=jnp.ones(4) + 1e-6), tmp_path, algorithm=algorithm(1))


PROBED = """
from collections.abc import Callable
from pathlib import Path
from pathlib import Path
import jax, jax.numpy as jnp, pandas as pd
from evojax_sensory import Score, Task
HERE, TABLE, SEEN = Path(__file__).parent, pd.DataFrame({"gain": [2.0]}), {}
class Ear(Task):
    squash: Callable = jnp.tanh
    def individual(self, key): return jax.random.normal(key)
    def score(self, ear, stimuli, key): return Score(ear)
    def answer_probe(self, ear, level):
        from late import OFFSET
        SEEN[HERE.name] = 1
        return {"y": self.squash(ear * level) * TABLE["gain"][0] + OFFSET}
"""


@pytest.mark.parametrize("edit", [("ear.py", "jnp.tanh", "jnp.exp"), ("ear.py", "2.0", "3.0"), ("late.py", "1", "2")])
def test_probes_follow_a_moved_project_but_no_edit(tmp_path, edit):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/ear.py").write_text(PROBED)
    (tmp_path / "a/late.py").write_text("OFFSET = 1")
    stored(tmp_path / "a/ear.py", tmp_path / "a/out")
    project = Path(shutil.move(tmp_path / "a", tmp_path / "b"))
    results = load(project / "out", task=project / "ear.py")
    assert results.play({"x": 0.0}).equals(results.play({"x": 0.0}))
    assert (project / "out/source/late.py").exists()
    projects.edit(project, *edit)
    with pytest.raises(TaskChanged, match="answer_probe has been edited"):
        load(project / "out", task=project / "ear.py").play({"x": 0.0})


class Loud(Task):
    level: float = 1.0
    heard: np.ndarray = derived()

    def read_inputs(self):
        return {"heard": np.full(2, self.level)}

    def individual(self, key):
        return jr.normal(key, (2,))

    def score(self, genes, stimuli, key):
        return Score(-jnp.sum((genes - OPTIMUM * self.heard) ** 2))


OPTIMUM = 2.0


def test_a_run_that_stopped_in_an_early_stage_is_recognised_by_that_stages_inputs(tmp_path, monkeypatch):
    stored(Loud, tmp_path, stages={"level": [1.0, 3.0]}, criterion="mean_fitness>0")
    as_if_upgraded(tmp_path)
    assert load(tmp_path, task=Loud).champion(0).shape == (2,)
    monkeypatch.setitem(globals(), "OPTIMUM", 20.0)
    with pytest.raises(TaskChanged, match="would now be"):
        load(tmp_path, task=Loud).champion(0)
