import jax.random as jr
import numpy as np

from evojax_sensory.senses import (
    Examples,
    draw_rows,
    held_out,
)


def test_speakers_are_held_out_whole_and_draws_keep_to_what_is_allowed():
    speakers = np.arange(60) % 6
    examples = Examples.of(np.zeros((60, 1)), list("abc" * 20)[::-1], speakers.astype(str).tolist())
    for key in jr.split(jr.key(0), 4):
        learned, tested = held_out(examples.turns, 1 / 3, key)
        of_each = [set(speakers[examples.order][np.asarray(rows)]) for rows in (learned, tested)]
        assert (len(of_each[0]), len(of_each[1]), of_each[0] & of_each[1]) == (4, 2, set())
        first, _ = draw_rows(tested, examples.labels, 500, key)
        second, exists = draw_rows(tested, examples.labels, examples.labels[first], jr.key(1), besides=first)
        assert set(first.tolist()) == set(second.tolist()) == set(np.flatnonzero(tested))
        assert (exists & (first != second) & (examples.labels[first] == examples.labels[second])).all()
    assert not draw_rows(examples.labels > 0, examples.labels, np.zeros(3, int), key)[1].any()
