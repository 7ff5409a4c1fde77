import pytest

from evojax_sensory_tasks.map_allocation._magnification import Condition, settled_lines


@pytest.mark.parametrize(("reach", "exponent"), [(0, 0.333), (1, 0.600), (2, 0.641)])
def test_magnification_is_ritters(reach, exponent):
    lines = settled_lines(Condition(reach), maps=8, steps=400_000, seed=0)
    assert lines.exponents.mean() == pytest.approx(exponent, abs=0.05)
