import jax.numpy as jnp
import jax.random as jr
import numpy as np

from evojax_sensory_tasks.tungara import Tungara


def test_histories_share_their_ear_and_their_last_call_and_each_stage_plays_its_own():
    mimetic, mirrored, modern = (Tungara(history=name, speckle=0.0) for name in ("mimetic", "mirrored", "modern"))
    assert [task.stage_count() for task in (mimetic, mirrored, modern)] == [4, 4, 1]
    for task in (mimetic, mirrored):
        np.testing.assert_array_equal(task.edges_hz, modern.edges_hz)
        np.testing.assert_array_equal(task.sonograms[-1], modern.sonograms[0])
    for stage, call in enumerate(mimetic.sonograms):
        calls = mimetic.by_kind(mimetic.at_moment(0, jnp.int32(stage)).stimuli(jr.key(0)))["call"]
        np.testing.assert_allclose(calls.sum(1), np.tile(call.sum(0), (len(calls), 1)), rtol=1e-5)
    ends = [task.sonograms[0, task.call_steps[0] - 3].argmax() for task in (mirrored, modern, mimetic)]
    assert ends[0] < ends[1] < ends[2]
    assert len(set(Tungara(history="mimetic", isolated=True).call_steps)) == 1
