from tests.tasks.rehearsal import rehearse

SMALL = {"population": 8, "neurons": 4, "trials": 32, "measured_trials": 8192}


def bits_under_a_flat_prior(study):
    return study.table("information").query("prior == 'flat'").pivot(index="replicate", columns="set", values="bits")


def test_the_contrast_coding_study_reaches_its_claims_and_then_takes_measured_neurons(tmp_path):
    study = rehearse("contrast-coding", tmp_path / "out", **SMALL)
    study.check_claims(may_lack_a_value=["animal-sets-carry-more"])
    assert study.findings.loc["animal-sets-carry-more", "verdict"] == "needs data"

    evolved = study.runs("evolved")
    study.check_mean("evolved-rho-encodes-prior", evolved["rho_distance"] - study.runs("drift")["rho_distance"])
    study.check_mean("evolved-rho-follows-contrast", study.runs("hazy")["mean_log_rho"] - evolved["mean_log_rho"])
    bits = bits_under_a_flat_prior(study)
    study.check_mean("evolved-sets-carry-more", bits["Evolved"] - bits["Uniform"])
    assert study.value("clustered-sets-carry-more") > 0
    assert study.figures() == ["accuracy-against-contrast", "information", "evolved-half-saturation-constants"]

    # Neurons that are saturated by every natural contrast tell less about it than any others.
    table = tmp_path / "rho.csv"
    table.write_text("animal,rho\ncat,0.05\ncat,0.2\nmole,0.001\n")
    study = rehearse("contrast-coding", tmp_path / "out", rho=table, **SMALL)
    bits = bits_under_a_flat_prior(study)
    assert (bits.idxmin(axis=1) == "Measured: mole").all()
    study.check_mean("gain-of-cat", bits["Measured: cat"] - bits["Uniform"])
    study.check_mean("animal-sets-carry-more", (bits["Measured: cat"] + bits["Measured: mole"]) / 2 - bits["Uniform"])
