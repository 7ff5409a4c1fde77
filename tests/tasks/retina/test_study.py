import numpy as np
import pandas as pd
import pytest

from evojax_sensory import load
from evojax_sensory_tasks.retina._analysis import Versions
from tests.tasks.toy_studies import run_toy_study


def test_the_uniform_control_has_the_symmetric_patterns_mean_and_contrast():
    _, symmetric, uniform = Versions.of(np.random.default_rng(0).random((4, 4)))
    np.testing.assert_array_equal(symmetric, symmetric[:, ::-1])
    assert (uniform.mean(), uniform.std()) == pytest.approx((symmetric.mean(), symmetric.std()))
    assert not np.allclose(uniform, uniform[:, ::-1])


def test_the_study_reaches_its_claims(tmp_path):
    study = run_toy_study("hidden-preferences", tmp_path, population=16, side=5, hidden=3, trials=4)

    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()
    assert (study.runs("birds-drift")["recognition"] < 0.7).all()
    assert study.value("greatest-exaggeration") >= study.value("coevolution-exaggerates")
    for claim in ("coevolution-exaggerates", "comparing-exaggerates", "frozen-does-not-exaggerate"):
        assert -2 <= study.value(claim) <= 1  # a tail begins at 2 pixels, and this retina has room for 3

    birds = study.runs("birds")
    assert study.value("recognition") == np.mean(birds["recognition"] >= 0.7)

    responses = pd.read_csv(tmp_path / "symmetry.csv")
    study.assert_claim_is_the_mean_of("symmetry-preference", responses["symmetric"] - responses["own"])
    last_tails = load(tmp_path / "frozen").history["signaller.mean_tail"][:, -1]
    study.assert_claim_is_the_mean_of("frozen-does-not-exaggerate", last_tails.to_numpy() - 2)

    assert study.figures() == [
        "response-against-tail-length",
        "symmetry-and-uniformity",
        "tails-over-generations",
        "evolved-signals",
    ]
