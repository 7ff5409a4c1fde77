import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory.networks import LearningSchedule, on_sphere, patches
from evojax_sensory_tasks.multisensory import Hierarchy
from evojax_sensory_tasks.multisensory._hierarchy import Upbringing


@pytest.mark.parametrize("architecture", ["feedback", "sumsom"])
def test_two_senses_of_three_repair_the_third(architecture):
    labels = np.arange(600) % 5
    stimuli = on_sphere(jr.normal(jr.key(0), (3, 5, 12)))  # by sense and label
    upbringing = Upbringing((6, 6), np.array([6, 6]), LearningSchedule.shrinking(600, (0.5, 0.05), (2, 0.4)))

    @jax.jit
    def named():
        hierarchy, of_lessons = Hierarchy.learned(architecture, list(stimuli[:, labels]), [upbringing] * 5, jr.key(1))
        noise = on_sphere(jr.normal(jr.key(2), (5, 12)))
        shown = jnp.stack([stimuli[0], stimuli[1], noise], axis=1)
        percepts = jax.vmap(lambda senses: hierarchy(list(senses), feedback=3.0))(shown)
        own_patches = patches(hierarchy.sensory[2], of_lessons.sensory[:, 2], labels, 5)
        recoded_patches = patches(hierarchy.recoded.map, of_lessons.recoded, labels, 5)
        return own_patches[percepts.sensory[:, 2]], recoded_patches[percepts.recoded]

    alone, repaired = (np.count_nonzero(names == np.arange(5)) for names in named())
    assert repaired >= max(3, alone + 2)
