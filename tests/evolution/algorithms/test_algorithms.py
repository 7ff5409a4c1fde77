"""What every algorithm must do."""

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest

from evojax_sensory import Bits, Choice, InputError, Real, Score, Task, evolve, load
from evojax_sensory.evolution import AbstractAlgorithm
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.settings import kinds_of

KINDS = ["ga", "nsga2", "map-elites", "cma-es", "sep-cma-es", "open-es", "pgpe", "gradient"]


class Bowl(Task):
    """Its best point lies on one bound and on a grid of bits, and some of its founders are not viable."""

    goal: float = 1.0

    def individual(self, key):
        free, bounded, coded = jr.uniform(key, (3, 2), minval=-1)
        return {"free": free, "bounded": bounded, "coded": coded}

    def gene_kinds(self):
        return {"bounded": Real(-1, 0.5), "coded": Bits(6, -2, 2)}

    def score(self, genes, stimuli, key):
        error = sum(jnp.square(x - self.goal).sum() for x in genes.values())
        return Score(jnp.where(genes["free"][0] < -0.8, jnp.nan, -error), place=genes["bounded"][0], error=error)

    def objectives_of(self, score):
        return jnp.stack([score.fitness, -score.measures["place"]])


def test_the_list_is_whole():
    assert {name for name, cls in kinds_of(AbstractAlgorithm).items() if "evojax" in cls.__module__} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_it_improves_keeps_its_bounds_sweeps_and_resumes(kind, tmp_path):
    def run(folder, generations):
        options = {"population": 37, "replicates": 2, "sweep": {"goal": [0.25, 1.0]}}
        Runner(design_experiment(Bowl, algorithm=kind, generations=generations, **options), tmp_path / folder).run()
        return load(tmp_path / folder, task=Bowl)

    whole = run("whole", 400)
    run("resumed", 7)
    resumed = run("resumed", 400)
    pd.testing.assert_frame_equal(whole.runs, resumed.runs, check_exact=True)
    assert whole.history["mean_fitness"].equals(resumed.history["mean_fitness"])
    np.testing.assert_allclose(whole.runs["fitness"], [0, -0.5] * 2, atol=0.4 if kind == "map-elites" else 0.15)
    assert whole.history["nonfinite"][:, 0].sum() > 0
    last = whole.population(1).stacked
    assert last["bounded"].shape == (37, 2)
    assert -1 <= last["bounded"].min() <= last["bounded"].max() <= 0.5


def test_algorithms_are_swept_and_reported_together(tmp_path):
    cells = [{"algorithm": "ga"}, {"algorithm": "map-elites", "bins": 3}, {"algorithm": "nsga2"}, {"algorithm": "pgpe"}]
    results = evolve(
        "burrow", cells=cells, settings={"costs.synapses": 0.01}, generations=3, replicates=2, out=tmp_path / "a"
    )
    assert results.runs["algorithm"].tolist() == [cell["algorithm"] for cell in cells] * 2
    assert (set(results.archive["run"]), set(results.front["run"])) == ({1, 5}, {2, 6})
    assert {"the-archive", "the-front"} <= {path.stem[3:] for path in (tmp_path / "a/figures").iterdir()}
    again = design_experiment(tmp_path / "a/experiment.toml")
    anew = design_experiment("burrow", cells=cells)
    assert [setup.algorithm for setup in again.setups] == [setup.algorithm for setup in anew.setups]
    with pytest.raises(InputError, match="belongs in a cell"):
        design_experiment("burrow", sweep={"algorithm": "cma-es,pgpe"}, settings={"step_size": 1})


@pytest.mark.parametrize(
    ("kind", "genes", "fitness", "message"),
    [
        *((kind, Choice(3), jnp.sum, f"{kind} moves genes by small steps") for kind in KINDS[3:]),
        ("map-elites", Real(), jnp.sum, "needs measures"),
        ("gradient", Real(), lambda x: jnp.round(x).sum(), "no gradient: every founder's is zero"),
        ("gradient", Real(), lambda x: jax.lax.while_loop(lambda y: y < 9, lambda y: y * y + 1, x[0]), "while loop"),
    ],
)
def test_what_it_cannot_do_is_refused_before_anything_is_written(kind, genes, fitness, message, tmp_path):
    class Awkward(Task):
        def individual(self, key):
            return jr.uniform(key, (2,)).astype(int if isinstance(genes, Choice) else float)

        def gene_kinds(self):
            return genes

        def score(self, individual, stimuli, key):
            return Score(fitness(individual))

    with pytest.raises(InputError, match=message):
        evolve(Awkward, algorithm=kind, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
