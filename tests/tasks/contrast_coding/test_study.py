from tests.tasks.toy_studies import run_toy_study

SMALL = {"population": 8, "neurons": 4, "trials": 32, "measured_trials": 8192}


def bits_under_a_flat_prior(study):
    return study.table("information").query("prior == 'flat'").pivot(index="replicate", columns="set", values="bits")


def test_the_contrast_coding_study_reaches_its_claims_and_then_takes_measured_neurons(tmp_path):
    study = run_toy_study("contrast-coding", tmp_path / "out", **SMALL)
    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values(may_be_empty=["animal-sets-carry-more"])
    assert study.findings.loc["animal-sets-carry-more", "verdict"] == "needs data"

    evolved = study.by_replicate("evolved")
    study.assert_claim_is_the_mean_of(
        "evolved-rho-encodes-prior", evolved["rho_distance"] - study.by_replicate("drift")["rho_distance"]
    )
    study.assert_claim_is_the_mean_of(
        "evolved-rho-follows-contrast", study.by_replicate("hazy")["mean_log_rho"] - evolved["mean_log_rho"]
    )
    bits = bits_under_a_flat_prior(study)
    study.assert_claim_is_the_mean_of("evolved-sets-carry-more", bits["Evolved"] - bits["Uniform"])
    assert study.value("clustered-sets-carry-more") > 0
    assert study.figures() == ["accuracy-against-contrast", "information", "evolved-half-saturation-constants"]

    # Neurons that are saturated by every natural contrast tell less about it than any others.
    table = tmp_path / "rho.csv"
    table.write_text("animal,rho\ncat,0.05\ncat,0.2\nmole,0.001\n")
    study = run_toy_study("contrast-coding", tmp_path / "out", rho=table, **SMALL)
    bits = bits_under_a_flat_prior(study)
    assert (bits.idxmin(axis=1) == "Measured: mole").all()
    study.assert_claim_is_the_mean_of("gain-of-cat", bits["Measured: cat"] - bits["Uniform"])
    study.assert_claim_is_the_mean_of(
        "animal-sets-carry-more", (bits["Measured: cat"] + bits["Measured: mole"]) / 2 - bits["Uniform"]
    )
