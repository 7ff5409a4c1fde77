import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError
from evojax_sensory.studies import run_study
from tests.tasks.toy_studies import run_toy_study

FEMALES = "stimulus,end_hz,share\nmodern,,0.9\nsister,,0.6\nancestor 1,,0.5\nlow,300,0.4\nhigh,800,0.1\n"


def test_the_study_reaches_its_claims(tmp_path):
    females = tmp_path / "females.csv"
    females.write_text(FEMALES)
    # Any population meets this criterion, so every stage lasts just the five generations for which it must hold.
    easy = {"criterion_best": 0, "criterion_mean": 0, "generations": 30}
    small = {"population": 8, "steps": 12, "features": 3, "context": 2, "weight_limit": 1}
    study = run_toy_study("tungara-history", tmp_path / "out", females=females, **easy, **small)

    study.assert_claims_are_the_published_ones()
    study.assert_intervals_hold_their_values()
    assert study.runs("mimetic")["generations"].tolist() == [20, 20, 20]
    assert study.value("history-eases-learning") == study.value("history-eases-the-modern-call") == 0
    assert study.value("recognition-needs-selection") == 0

    modern = study.runs("modern")
    assert study.value("recognition") == np.mean(modern["call_response"] - modern["noise_response"] >= 0.7)

    responses = pd.read_csv(study.folder / "responses.csv")
    series = responses[responses["stimulus"].str.startswith("half frequency")]
    by_history = {name: rows["response"].to_numpy().reshape(13, 3) for name, rows in series.groupby("history")}
    leans = {name: table[7:].mean(0) - table[:6].mean(0) for name, table in by_history.items()}
    study.assert_claim_is_the_mean_of("vestigial-preference", leans["mimetic"])
    study.assert_claim_is_the_mean_of("isolated-beyond-control", leans["mimetic-isolated"] - leans["modern"])

    tests = pd.read_csv(study.folder / "females.csv").query("history == 'mimetic'")
    correlation = tests.groupby("test")[["observed", "predicted"]].mean().corr().iloc[0, 1]
    assert study.value("female-fit-mimetic") == pytest.approx(correlation * abs(correlation), abs=1e-3)

    assert study.figures() == [
        "the-two-histories",
        "the-clade-s-call-space",
        "how-long-each-stage-took",
        "responses-to-novel-calls",
        "preference-along-time-to-half-frequency",
        "females-against-networks",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"females": "few.csv"}, "needs 4 or more tests"),
        ({"tree": "few.csv"}, "both its tree and its table"),
        ({"species": "modrn"}, "Did you mean 'modern'"),
        ({"history": "modern"}, "decides history itself"),
        ({"selection.size": 2}, "decides selection.size itself"),
        ({"femals": "few.csv"}, "Did you mean 'females'"),
        ({"speckle": 2}, "speckle cannot be '2'"),
    ],
)
def test_the_study_refuses_bad_input_before_it_runs(tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.csv").write_text("stimulus,share\nmodern,0.9\nsister,0.5\n")
    with pytest.raises(InputError, match=message):
        run_study("tungara-history", tmp_path / "out", settings=settings)
    assert not (tmp_path / "out").exists()
