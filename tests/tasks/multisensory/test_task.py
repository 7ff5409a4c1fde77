import equinox as eqx
import jax.random as jr
import pytest

from evojax_sensory import InputError
from evojax_sensory_tasks.multisensory import Multisensory
from evojax_sensory_tasks.multisensory._experiments import Size, examine
from evojax_sensory_tasks.multisensory._synthetic import letters, phonemes


def test_real_digits_are_named_for_held_out_speakers_and_images(field_data):
    task = Multisensory(images=field_data / "letters/optdigits_8x8.npz", sounds=field_data / "speech/digits")
    assert "180 sounds by 6 makers" in task.account
    life = eqx.filter_jit(task.stimuli)(jr.key(0))
    for learned, tested in zip(life.lessons.vectors, life.tests.vectors, strict=True):
        assert {tuple(row) for row in learned.tolist()}.isdisjoint(tuple(row) for row in tested.tolist())
    right = examine(task, "muson", Size(side=14, steps=1500), jr.key(0)).accuracy
    assert right["image"][0, 0] > 0.8
    assert right["sound"][0, 0] > 0.3
    assert right["image"][0, -1] < 0.25  # chance is 0.1


def test_digits_do_not_pair_with_the_built_in_letters(field_data):
    with pytest.raises(InputError, match="which the other sense lacks"):
        Multisensory(sounds=field_data / "speech/digits")


@pytest.mark.parametrize("make", [letters, lambda: phonemes(36, 1)], ids=["letters", "phonemes"])
def test_no_caller_can_change_the_built_in_examples_for_the_next(make):
    examples = make()
    with pytest.raises(ValueError, match="read-only"):
        examples.vectors[0] = 0
    examples.labels.clear()
    assert len(make().labels) == len(examples.vectors)
