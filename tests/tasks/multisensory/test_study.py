from tests.tasks.toy_studies import run_toy_study


def test_the_multisensory_study_reaches_its_claims(tmp_path):
    study = run_toy_study(
        "multisensory", tmp_path, population=4, side=4, steps=50, trials=16, large_side=8, large_steps=300
    )
    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()

    fitness = study.by_replicate("evolved").pivot(columns="architecture", values="fitness")
    study.assert_claim_is_the_mean_of("evolved-sumsom-pays", fitness["sumsom"] - fitness["muson"])

    accuracy = study.table("accuracy")
    heavy = accuracy.query("architecture == 'feedback' and corrupted == 'sound' and level in (0.6, 0.8)")
    by_map = heavy.pivot_table("accuracy", index="replicate", columns="map")
    study.assert_claim_is_the_mean_of("feedback-repairs-phonemes", by_map["recoded"] - by_map["sound"])

    # The picture's own map is the same in every architecture, and takes no notice of the sound.
    pictures = accuracy.query("map == 'image'")
    assert (pictures.query("corrupted == 'sound'").groupby("replicate")["accuracy"].nunique() == 1).all()
    by_level = pictures.query("corrupted == 'image'").groupby("level")["accuracy"].mean()
    assert by_level[1.0] < 0.12 < by_level[0.0]  # chance is 1 in 23

    assert study.figures() == ["labelled-patches", "activity-surfaces", "accuracy-against-corruption"]
