import pytest

from tests.tasks.toy_studies import run_toy_study

OF_HOMING_CHAMPIONS = "home-vector-inside", "clamping-ends-homing", "search-is-bell-shaped"


def test_the_path_integration_study_reaches_its_claims(tmp_path):
    study = run_toy_study("path-integration", tmp_path, population=24, journeys=3, steps=512)
    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values(may_be_empty=OF_HOMING_CHAMPIONS)

    modctrnn = study.by_replicate("modctrnn")
    ctrnn = study.by_replicate("ctrnn")
    study.assert_claim_is_the_mean_of("modctrnn-beats-ctrnn", modctrnn["homed"] - ctrnn["homed"])
    study.assert_claim_is_the_mean_of(
        "ctrnn-solves-in-part", ctrnn["closest_approach"] - study.by_replicate("no-compass")["closest_approach"]
    )
    is_reliable = modctrnn["homed"] >= 0.8
    assert study.value("evolves-from-scratch") == pytest.approx(is_reliable.mean())
    assert study.findings.loc["home-vector-inside"].notna()["value"] == is_reliable.any()

    # The controls cannot know where they are, and the hand-built network needs no evolution.
    assert study.value("needs-a-compass") == 0
    assert study.value("position-without-compass") < 0.1
    assert study.value("published-network-homes") > max(0.75, study.value("homes-without-decay"))
    assert study.value("l-journey-errors") < study.value("l-journey-without-leak") / 2

    assert study.table("champions")["homed"].tolist() == pytest.approx(modctrnn["homed"].tolist())
    assert study.figures() == [
        "routes",
        "a-journey-in-motion",
        "search-density",
        "the-home-vector-over-time",
        "wiring",
        "errors-after-l-shaped-journeys",
    ]
