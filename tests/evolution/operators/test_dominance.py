import jax
import jax.numpy as jnp
import numpy as np
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import sampled_from

from evojax_sensory.evolution import crowding_distances, pareto_ranks

ranked = jax.jit(pareto_ranks)


def ranks_in_python(points):
    def dominates(one, other):
        is_as_good = (points[one] >= points[other]).all()
        is_better = (points[one] > points[other]).any()
        return is_as_good and (is_better or one < other)

    ranks = [len(points)] * len(points)
    left = [i for i, point in enumerate(points) if np.isfinite(point).all()]
    for rank in range(len(points)):
        beaten = [i for i in left if any(dominates(j, i) for j in left)]
        for i in set(left) - set(beaten):
            ranks[i] = rank
        left = beaten
    return ranks


@settings(max_examples=60)
@given(arrays(np.float32, (11, 3), elements=sampled_from([0, 1, 2, 3, 4, 5, 6, np.nan, np.inf])))
def test_ranks_agree_with_a_plain_loop(points):
    assert ranked(points.T).tolist() == ranks_in_python(points)


def test_crowding_by_hand():
    objectives = jnp.array([[4.0, 0, 1, 0, 3], [0, 10, 6, 0, 5]])
    distances = crowding_distances(objectives, jnp.array([0, 0, 0, 1, 0]))
    np.testing.assert_allclose(distances, [np.inf, np.inf, 3 / 4 + 5 / 10, np.inf, 3 / 4 + 6 / 10], rtol=1e-6)
