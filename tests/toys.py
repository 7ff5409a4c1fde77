"""Small tasks that several tests share."""

from pathlib import Path

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import xarray as xr

from evojax_sensory import Real, Score, Task, derived, setting
from evojax_sensory.costs import Costs, Usage


class Peak(Task):
    """Genes should equal `target`, and are judged with noise."""

    target: float = setting(1.0, "where fitness peaks", unit="mV")
    size: int = 3
    label: str = ""

    def individual(self, key):
        return {"x": jr.normal(key, (self.size,))}

    def stimuli(self, key):
        return 0.01 * jr.normal(key, (self.size,))

    def score(self, individual, stimuli, key):
        error = jnp.mean((individual["x"] - self.target + stimuli) ** 2)
        return Score(-error, error=error, luck=jr.uniform(key), weather=stimuli[0])


class Template(Task):
    """Genes should equal the numbers in a file."""

    file: Path
    wanted: np.ndarray = derived()

    def read_inputs(self):
        return {"wanted": np.loadtxt(self.file)}

    def individual(self, key):
        return jr.normal(key, self.wanted.shape)

    def score(self, individual, stimuli, key):
        return Score(-jnp.mean((individual - self.wanted) ** 2))

    def read_probe(self, path):
        return list(np.loadtxt(path, ndmin=2))

    def answer_probe(self, individual, stimulus):
        return {"sum": individual @ stimulus}


def assert_identical(one, other):
    """Bit for bit: the table, the histories, the champions and the last populations."""
    assert (one.folder / "runs.csv").read_bytes() == (other.folder / "runs.csv").read_bytes()
    xr.testing.assert_equal(one.history, other.history)
    for run in one.runs["run"]:
        np.testing.assert_equal(one.population_genes(run), other.population_genes(run))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Spender(Task):
    """Performance rises with the weights, which have a price."""

    costs: Costs = Costs()

    def individual(self, key):
        return jr.uniform(key, (2,))

    def gene_kinds(self):
        return Real(0, 2)

    def score(self, weights, stimuli, key):
        cost, terms = self.costs.charge(Usage.of(4, [weights], jnp.square(weights).sum()))
        return Score(jnp.tanh(weights.sum()) - cost, **terms)
