import numpy as np
import pytest

from evojax_sensory import InputError
from tests.tasks.toy_studies import run_toy_study

CHEAP = 0.00025
DEAR = 0.004


def test_the_map_allocation_study_reaches_its_claims(tmp_path):
    study = run_toy_study("map-allocation", tmp_path, population=8, side=8, steps=100, settling_steps=20_000)
    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()

    runs = study.by_replicate("prices")
    units = runs.pivot(columns="costs.neurons", values="neurons")
    study.assert_claim_is_the_mean_of("cost-shrinks-map", units[DEAR] - units[CHEAP])
    one_map = runs.pivot(columns="costs.neurons", values="fitness")
    two_maps = study.by_replicate("two-maps").pivot(columns="costs.neurons", values="fitness")
    study.assert_claim_is_the_mean_of("second-map-pays-dear", two_maps[DEAR] - one_map[DEAR])
    np.testing.assert_allclose(
        runs["fitness"], runs["discrimination"] - runs["costs.neurons"] * runs["neurons"], atol=1e-5
    )

    # Even brief learning draws units to where the rate is highest, and fused fingers always feel the same.
    assert study.value("magnification-control-up") > study.value("magnification-control") > 0
    assert study.value("syndactyly") > 0

    assert study.figures() == [
        "magnification",
        "the-homunculus",
        "kohonen-maps",
        "hebbian-maps",
        "innervation-training-and-fused-fingers",
        "rules-maps-and-prices",
    ]


def test_the_study_refuses_a_table_in_place_of_the_hand(tmp_path):
    table = tmp_path / "calls.csv"
    table.write_text("pitch\n" + "40\n60\n" * 6)
    with pytest.raises(InputError, match="experiments on the hand"):
        run_toy_study("map-allocation", tmp_path / "out", inputs=table)
