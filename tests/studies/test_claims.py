import numpy as np
import pytest

from evojax_sensory.reports import Estimate
from evojax_sensory.studies import Claim, Expected


@pytest.mark.parametrize(
    ("interval", "expected", "verdict"),
    [
        ((1, 3), Expected(above=0), "reproduced"),
        ((0, 3), Expected(above=0), "inconclusive"),
        ((-3, -1), Expected(above=0), "not reproduced"),
        ((0, 0), Expected(above=0), "not reproduced"),
        ((-3, -1), Expected(below=0), "reproduced"),
        ((-0.05, 0.05), Expected(above=-0.1, below=0.1), "reproduced"),
        ((-0.5, 0.05), Expected(above=-0.1, below=0.1), "inconclusive"),
        ((0.2, 0.5), Expected(above=-0.1, below=0.1), "not reproduced"),
        ((np.nan, np.nan), Expected(above=0), "inconclusive"),
        ((1, 3), None, "measured"),
        (None, Expected(above=0), "needs data"),
    ],
)
def test_the_verdict_follows_from_the_interval(interval, expected, verdict):
    estimate = None if interval is None else Estimate(np.mean(interval), *interval)
    assert Claim("claim", "", estimate, expected).verdict == verdict
