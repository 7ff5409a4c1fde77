import numpy as np
import pandas as pd
import pytest

from evojax_sensory_tasks.matched_filter._analysis import first_crossing
from tests.tasks.toy_studies import run_toy_study


def test_the_weight_at_which_a_mismatch_is_first_reached():
    weights = np.array([0, 0.5, 1])
    pulls = np.array([10, 50, 250])
    assert first_crossing(weights, pulls, 100) == 0.625
    assert np.isnan([first_crossing(weights, pulls, level) for level in (5, 300)]).all()


def test_the_study_reaches_its_claims(tmp_path):
    species = tmp_path / "frogs.csv"
    species.write_text("species,dominant_hz\nlow,500\nmiddle,1500\nhigh,4000\n")
    study = run_toy_study("matched-filter", tmp_path / "out", species=species, population=16, bins=64, males=2)

    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()
    assert study.value("bef-tracks-df") > 0.9
    assert -np.log2(10) < study.value("louder-background-less-information") < 0  # 10 dB can cost no more

    best_hz = study.runs("distance").pivot(
        index="replicate", columns=["habitat.excess_db", "distance_m"], values="best_hz"
    )
    in_forest = best_hz[0.3, 20] - best_hz[0.3, 2]
    by_spreading = best_hz[0, 20] - best_hz[0, 2]
    study.assert_claim_is_the_mean_of("distance-shifts-tuning", in_forest - by_spreading)

    chuck = study.runs("chuck")
    octaves = np.abs(np.log2(chuck["call_hz"] / chuck["ear_hz"]))
    study.assert_claim_is_the_mean_of("component-off-tuning", octaves.groupby(chuck["replicate"]).mean())

    transplants = pd.read_csv(study.folder / "transplants.csv")
    assert (transplants["forest"] < transplants["open"]).all()  # it is louder, and absorbs more
    bits = transplants.query("size_price == 1").groupby("evolved_in")[["open", "forest"]].mean()
    assert study.value("harder-habitat-transfers") == pytest.approx(
        (bits.loc["forest"] - bits.loc["open"]).min(), abs=1e-5
    )
    assert pd.read_csv(study.folder / "species.csv")["best_hz"].is_monotonic_increasing

    assert study.figures() == [
        "best-frequency-against-dominant-frequency",
        "tuning-against-call-spectra",
        "background-distance-and-predators",
        "calls-move-into-the-acoustic-window",
        "calls-and-ears-in-each-other-s-habitat",
        "a-new-call-component-finds-the-old-tuning",
    ]
