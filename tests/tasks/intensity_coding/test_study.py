from tests.tasks.toy_studies import run_toy_study

PRICES = ["costs.neurons", "costs.synapses", "costs.signalling"]
COSTS = ["neuron_cost", "synapse_cost", "signalling_cost"]


def test_the_study_reaches_its_claims(tmp_path):
    study = run_toy_study("neural-costs", tmp_path, population=16, steps=12, features=3, context=2, most_neurons=4)

    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values(may_be_empty=["cost-performance-front"])  # if no frog is good enough

    frogs = study.runs("prices").set_index("replicate")
    has_price = frogs[PRICES] > 0
    assert ((frogs[COSTS] > 0).to_numpy() == has_price.to_numpy()).all()
    free = frogs[~has_price.any(axis=1)]
    only_synapses = frogs[(has_price == [False, True, False]).all(axis=1)]
    all_priced = frogs[has_price.all(axis=1)]
    assert free["fitness"].equals(free["recognition"])
    study.assert_claim_is_the_mean_of(
        "synapse-cost-weakens", only_synapses["synaptic_weight"] - free["synaptic_weight"]
    )
    study.assert_claim_is_the_mean_of(
        "evolved-signalling-share", all_priced["signalling_cost"] / all_priced[COSTS].sum(axis=1)
    )

    coders = study.runs("coding").set_index("replicate")
    at_middle_price = coders[coders["costs.neurons"] == coders["costs.neurons"].median()]
    neurons = at_middle_price.pivot(columns="signalling_cost", values="coding_neurons")
    study.assert_claim_is_the_mean_of("accelerating-cost-spreads-coding", neurons["accelerating"] - neurons["linear"])

    assert study.figures() == [
        "each-cost-and-its-quantity",
        "the-front-of-recognition-against-cost",
        "how-the-range-is-shared",
        "rate-against-level",
    ]
