import numpy as np

from evojax_sensory.senses import (
    Components,
)


def test_components_are_those_of_a_singular_value_decomposition():
    vectors = np.random.default_rng(0).normal(size=(40, 9)) * np.arange(1, 10) + 5
    left, values, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    np.testing.assert_allclose(abs(Components.of(vectors, 3)(vectors)), abs(left * values)[:, :3], atol=1e-8)
