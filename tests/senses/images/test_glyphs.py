import numpy as np

from evojax_sensory.senses import (
    as_glyph,
)


def test_a_glyph_ignores_place_size_and_which_is_ink():
    mark = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0.0]]).repeat(32, 0).repeat(32, 1)
    assert abs(as_glyph(np.pad(mark, 9)) - as_glyph(1 - np.pad(mark[::2, ::2], ((40, 3), (5, 70))))).mean() < 0.02
