import jax.numpy as jnp
import jax.random as jr
import numpy as np

from evojax_sensory import Score, Task, evolve


def test_map_elites_finds_the_best_of_every_cell():
    class Plane(Task):
        def individual(self, key):
            return 0.1 * jr.normal(key, (3,))

        def score(self, genes, stimuli, key):
            return Score(-jnp.square(genes[2] - genes[0]) + 0.01 * jr.normal(key), x=genes[0], y=genes[1])

    settings = {"measures": "x y", "ranges": "-2 2 -2 2", "bins": 4, "mutation.rate": 0.5, "mutation.size": 0.5}
    archive = evolve(Plane, algorithm="map-elites", settings=settings, replicates=1).archive
    cells = np.clip(np.floor(archive[["x", "y"]]), -2, 1).to_numpy() + 2
    assert sorted(tuple(cell) for cell in cells) == list(np.ndindex(4, 4))
    assert archive["fitness"].min() > -0.05
