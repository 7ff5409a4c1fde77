import jax.numpy as jnp
import numpy as np
import pytest

from evojax_sensory import InputError, Score, evolve
from tests.toys import Peak


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda x: x.sum(), "must return Score"),
        (lambda x: Score(x), r"shape \(3,\).*Take a mean"),
        (lambda x: Score(1.0 if x[0] > 0 else 0.0), r"test_diagnosis.py, line \d+[\s\S]*jnp.where"),
        (lambda x: Score(np.exp(x).sum()), "in place of np"),
        (lambda x: Score(float(x[0])), r"float\(\), int\(\)"),
        (lambda x: Score(x[x > 0].sum()), "size cannot depend"),
        (lambda x: x.__setitem__(0, 1), r"x.at\[i\].set"),
        (
            lambda x: Score(jnp.ones((10**6, 10**6)).dot(jnp.outer(x.repeat(10**6)[::3], x.repeat(10**6))).sum()),
            "Scoring needs about",
        ),
    ],
)
def test_a_fault_in_a_task_is_explained_and_nothing_is_written(tmp_path, score, message):
    class Faulty(Peak):
        def score(self, individual, stimuli, key):
            return score(individual["x"])

    with pytest.raises(InputError, match=message):
        evolve(Faulty(), out=tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_method_with_the_wrong_arguments_is_shown_the_right_ones():
    class Keyless(Peak):
        def score(self, individual, stimuli):
            return Score(0.0)

    with pytest.raises(InputError, match=r"score\(self, individual, stimuli, key\)"):
        evolve(Keyless())
