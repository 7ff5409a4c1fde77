import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import InputError
from evojax_sensory.networks import LearningSchedule, on_sphere, patches
from evojax_sensory_tasks.multisensory import Hierarchy, Multisensory
from evojax_sensory_tasks.multisensory._experiments import examined
from evojax_sensory_tasks.multisensory._hierarchy import Upbringing


@pytest.mark.parametrize("architecture", ["feedback", "sumsom"])
def test_two_senses_of_three_repair_the_third(architecture):
    labels, kinds = np.arange(600) % 5, on_sphere(jr.normal(jr.key(0), (3, 5, 12)))
    plan = Upbringing((6, 6), np.array([6, 6]), LearningSchedule.shrinking(600, (0.5, 0.05), (2, 0.4)))

    @jax.jit
    def named():
        hierarchy, had = Hierarchy.learned(architecture, list(kinds[:, labels]), [plan] * 5, jr.key(1))
        shown = jnp.stack([kinds[0], kinds[1], on_sphere(jr.normal(jr.key(2), (5, 12)))], axis=1)
        percepts = jax.vmap(lambda senses: hierarchy(list(senses), feedback=3.0))(shown)
        own = patches(hierarchy.sensory[2], had.sensory[:, 2], labels, 5)[percepts.sensory[:, 2]]
        return own, patches(hierarchy.recoded.map, had.recoded, labels, 5)[percepts.recoded]

    alone, repaired = ((each == np.arange(5)).sum() for each in named())
    assert repaired >= max(3, alone + 2)


def test_real_digits_are_named_for_held_out_speakers_and_images(field_data):
    task = Multisensory(images=field_data / "letters/optdigits_8x8.npz", sounds=field_data / "speech/digits")
    assert "180 sounds by 6 makers" in task.account
    life = eqx.filter_jit(task.stimuli)(jr.key(0))
    for learned, tested in zip(life.lessons.vectors, life.tests.vectors, strict=True):
        assert not {*map(tuple, learned.tolist())} & {*map(tuple, tested.tolist())}
    right = examined(task, "muson", 14, 1500, jr.key(0))["accuracy"]
    assert right["image"][0, 0] > 0.8
    assert right["sound"][0, 0] > 0.3
    assert right["image"][0, -1] < 0.25  # chance is 0.1


def test_digits_do_not_pair_with_the_built_in_letters(field_data):
    with pytest.raises(InputError, match="which the other sense lacks"):
        Multisensory(sounds=field_data / "speech/digits")
