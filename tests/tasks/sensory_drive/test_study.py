import pytest

from tests.tasks.toy_studies import run_toy_study


def test_the_study_reaches_its_claims(tmp_path):
    study = run_toy_study("sensory-drive", tmp_path, population=8, scenes=4, cones=4, hidden=2, step_nm=20)

    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()
    # The best pair near an eye's peaks is no better than the best of all, which a 5 nm grid misses only by a little.
    assert 0 < study.value("tuning-near-ideal") <= study.value("tuning-near-local-best") < 1.05

    fruit_alone = study.runs("fruit")
    assert fruit_alone["cone_classes"].between(1, 2).all()
    worth = fruit_alone["food_detection"] - 0.01 * fruit_alone["cone_classes"]
    assert fruit_alone["fitness"].tolist() == pytest.approx(worth.tolist(), abs=1e-5)

    detection = study.runs("classes").pivot(index="replicate", columns="classes", values="food_detection")
    study.assert_claim_is_the_mean_of("trichromat-finds-fruit", detection[3] - detection[2])
    isolation = study.runs("turbidity").pivot(index="replicate", columns="medium.turbidity", values="isolation")
    study.assert_claim_is_the_mean_of("turbidity-breaks-isolation", isolation[1.0] - isolation[0.05])

    assert study.figures() == [
        "sensitivities-over-the-habitat-s-spectra",
        "evolved-and-ideal-tuning",
        "the-cone-mosaic",
        "male-colour-over-generations",
    ]
