import numpy as np
import pytest

from tests.tasks.toy_studies import run_toy_study

TASKS = "burrow", "dead-reckoning", "conditioning", "landmarks", "interception", "foraging"


def efficiency(runs):
    return (runs["achieved"] - runs["blind"]) / (runs["ideal"] - runs["blind"])


def test_the_yardstick_study_reaches_its_claims(tmp_path):
    study = run_toy_study("yardstick", tmp_path, hidden=2, encounters=8, patches=16, loci=64)
    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()

    study.assert_claim_is_the_mean_of(
        "evolution-nears-optimum", np.mean([efficiency(study.by_replicate(task)) for task in TASKS], axis=0)
    )
    study.assert_claim_is_the_mean_of(
        "mackintosh-efficient", efficiency(study.by_replicate("rules").query("learner == 'mackintosh'"))
    )
    study.assert_claim_is_the_mean_of(
        "backprop-always-linked", efficiency(study.by_replicate("linked").query("learner == 'backprop'"))
    )
    by_change = study.by_replicate("moving").pivot(columns="change", values="efficiency")
    study.assert_claim_is_the_mean_of("moving-optimum-lags", by_change[0.05] - by_change[0.0005])

    # These are theorems, or very nearly.
    assert study.value("ant-width") == pytest.approx(4.119, abs=0.1)
    assert study.value("no-local-maxima") < 1e-9 < study.value("falls-on-other-lines")
    assert study.value("prior-sets-speed") > 0
    assert study.value("habituation") < 0

    efficiencies = study.table("efficiencies")
    assert efficiencies["evolved"].nunique() == len(TASKS) + 4
    assert (efficiencies["blind"] < efficiencies["ideal"]).all()
    assert study.figures() == ["efficiency", "the-ideal-learner", "what-holds-evolution-back"]
