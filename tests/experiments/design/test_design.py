import jax.numpy as jnp
import numpy as np
import pytest

from evojax_sensory import InputError, Score, Task, evolve
from evojax_sensory.evolution import GeneticAlgorithm, Roulette, Tournament
from evojax_sensory.experiments.design import design_experiment
from tests.toys import Peak


def test_grids_ranges_and_listed_cells():
    grid = design_experiment(Peak(), sweep={"target": "log:0.01:1:3", "size": "lin:2:4:2"})
    assert grid.cells == [{"target": target, "size": size} for target in (0.01, 0.1, 1.0) for size in (2, 4)]
    listed = design_experiment(Peak(target=5), cells=[{"size": "1"}, {"target": 2}], sweep={"elites": np.array([0])})
    assert listed.cells == [{"size": 1, "elites": 0, "target": 5.0}, {"size": 3, "elites": 0, "target": 2.0}]
    parts = design_experiment(Peak(), sweep={"selection": [Tournament(9), Roulette()]})
    assert [setup.algorithm.selection for setup in parts.setups] == [Tournament(9), Roulette()]


def test_later_settings_override_the_protocol_and_a_given_algorithm_stands():
    assert design_experiment("tungara").base.algorithm.crossover.kind == "uniform"
    assert design_experiment("tungara", settings={"selection": "roulette"}).base.algorithm.selection == Roulette()
    assert design_experiment("tungara", algorithm=GeneticAlgorithm()).base.algorithm == GeneticAlgorithm()
    classic = design_experiment("tungara", protocol="classic", generations=7).base
    assert (classic.schedule.population, classic.schedule.generations) == (100, 7)
    assert (classic.algorithm.crossover.rate, classic.algorithm.mutation.bit_rate) == (0.5, 0.001)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_toml_file_says_what_python_does_with_paths_relative_to_itself(tmp_path, encoding):
    (tmp_path / "toys.py").write_text("from tests.toys import Template as Base\nclass Mine(Base): pass")
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("1 2")
    text = """
        task = "toys.py"
        replicates = 3
        [algorithm]
        mutation.size = 0.5
        [sweep]
        file = ["a.txt", "b.txt"]
        [[cells]]
        selection.size = 2
    """
    (tmp_path / "plan.toml").write_text(text, encoding, newline="\r\n")
    experiment = design_experiment(tmp_path / "plan.toml", seed=4)
    assert experiment.cells == [{"selection.size": 2, "file": tmp_path / f"{name}.txt"} for name in "ab"]
    assert (experiment.schedule.replicates, experiment.schedule.seed) == (3, 4)
    assert experiment.setups[1].algorithm.mutation.size == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"tagret": 1}}, "Did you mean 'target'"),
        ({"settings": {"mutation.sise": 1}}, "Did you mean 'mutation.size'"),
        ({"settings": {"target.x": 1}}, "no setting 'target.x'"),
        ({"settings": {"selection": "rulette"}}, "Did you mean 'roulette'"),
        ({"settings": {"mutation": 0.1}}, "such as mutation.rate"),
        ({"settings": {"target": "1,5"}}, "target cannot be '1,5'"),
        ({"settings": {"target": "nan"}}, "finite"),
        ({"settings": {"mutation.rate": 2}}, "mutation.rate cannot be 2.*less than or equal to 1"),
        ({"settings": {"size": 2.5}}, "size cannot be 2.5"),
        ({"settings": {"elites": 3}, "population": 3}, "no children"),
        ({"settings": {"size": 10**6}, "population": 10**6}, "needs about 24 TB.*Reduce population"),
        ({"generations": 10**9}, "Reduce generations"),
        ({"population": 1}, "population cannot be 1"),
        ({"replicates": 0}, "replicates cannot be 0"),
        ({"replicates": 10**7, "generations": 10**5}, "on the disk"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"protocol": "clasic"}, "no protocol"),
        ({"sweep": {"target": [1, 1.0]}}, "twice"),
        ({"sweep": {"target": []}}, "needs a list"),
        ({"sweep": {"target": "log:0:1:5"}}, "cannot reach zero"),
        ({"sweep": {"target": "lin:0:1:999", "size": "lin:1:999:999"}}, "limit is 100,000"),
        ({"sweep": {"generations": [1, 2]}}, "cannot be swept"),
        ({"sweep": {"target": [1, 2]}, "settings": {"target": 1}}, "both set and swept"),
    ],
)
def test_bad_input_is_refused_by_name_and_nothing_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        evolve(Peak(), out=tmp_path / "out", **options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = 1", "names no task"),
        ('task = "burrow"\nsede = 1', "Did you mean 'seed'"),
        ('task = "burrow"\nsweep = 1', r"written as \[sweep\]"),
        ('task = "burrow"\ncells = [1]', r"written as \[\[cells\]\]"),
    ],
)
def test_a_malformed_toml_file_is_refused(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        design_experiment(tmp_path / "plan.toml")


def test_a_task_may_have_its_own_init_and_settings_that_are_arrays():
    class Handmade(Task):
        goal: jnp.ndarray

        def __init__(self, size):
            self.goal = jnp.arange(size, dtype=float)

        def individual(self, key):
            return jnp.zeros_like(self.goal)

        def score(self, individual, stimuli, key):
            return Score(-jnp.abs(individual - self.goal).sum())

    np.testing.assert_allclose(evolve(Handmade(3), replicates=1).champion(), [0, 1, 2], atol=0.02)
