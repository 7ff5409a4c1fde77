import jax
import jax.numpy as jnp

from evojax_sensory import Score, Task, evolve


class Tuning(Task):
    """Tune eight weights to the first of eight inputs, at a cost for each unit of weight."""

    cost: float = 0.01

    def individual(self, key):
        return {"w": jax.random.normal(key, (8,))}

    def stimuli(self, key):
        return jax.random.normal(key, (32, 8))

    def score(self, individual, stimuli, key):
        error = jnp.mean((stimuli @ individual["w"] - stimuli[:, 0]) ** 2)
        return Score(-error - self.cost * jnp.abs(individual["w"]).sum(), error=error)


if __name__ == "__main__":
    results = evolve(Tuning(), generations=200, population=128, replicates=20, seed=0)
    print(results.runs.head())
