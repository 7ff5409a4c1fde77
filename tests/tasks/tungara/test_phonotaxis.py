import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import stats

from evojax_sensory import InputError, evolve, load
from evojax_sensory.senses import FrogCall
from evojax_sensory_tasks.tungara import Tungara, phonotaxis
from evojax_sensory_tasks.tungara._phonotaxis import resampled_fits


def test_one_and_two_choice_tests_come_from_a_table_even_when_the_clades_files_are_gone(tmp_path):
    tree = tmp_path / "tree.nwk"
    tree.write_text("((A,B),C);")
    table = tmp_path / "calls.csv"
    table.write_text("species,start_hz,end_hz\nA,800,500\nB,900,400\nC,1000,600\n")
    task = Tungara(history="mimetic", tree=tree, table=table, species="a", weight_limit=1.0)
    with pytest.warns(UserWarning, match="before their last stage"):
        evolved = evolve(task, generations=1, population=4, replicates=2)
    tree.unlink()
    table.unlink()
    soundfile.write(tmp_path / "b.wav", np.pad(FrogCall().sound().samples / 2, 20_000), 48_000)
    tests = tmp_path / "females.csv"
    tests.write_text(
        "stimulus;against;end_hz;file;chose;tested\nlow;;450;;5;20\nA;noise;;;18;20\nlow;a;;;1;4\nA;A;;;;\n"
        "recorded;;;b.wav;;\nB;;;;;\nancestor 1;;;;;"
    )
    results = load(evolved.folder)
    found = phonotaxis(results, tests).query("run == 1")
    np.testing.assert_array_equal(found["observed"][:4], [0.25, 0.9, 0.25, np.nan])
    low, own, choice, tie, recorded, synthetic, _ = found["predicted"]
    assert low == results.play({"low": task.hear(FrogCall(800, 450))})["response"][1] != own
    assert (choice, tie) == pytest.approx(((low + 0.01) / (low + own + 0.02), 0.5))
    assert recorded == pytest.approx(synthetic, abs=1e-3)
    probed = results.probe(tests, runs=[0])
    assert probed["output"].tolist()[:3] == ["call", "call", "choice"]
    assert probed["name"].tolist()[:3] == ["low", "A vs noise", "low vs a"]
    for row, message in {
        "Z,,,": "line 2: There is no call named 'Z'",
        "A,,21,20": "chose the smaller",
        "A,500,,\nA,600,,": "line 3: A was another call above",
    }.items():
        tests.write_text(f"stimulus,end_hz,chose,tested\n{row}")
        with pytest.raises(InputError, match=message):
            phonotaxis(results, tests)


def test_the_fit_is_the_squared_correlation_with_its_sign():
    random = np.random.default_rng(0)
    observed = random.uniform(size=30)
    predicted = observed + random.normal(0, 0.5, (8, 30))
    run, test = np.indices(predicted.shape).reshape(2, -1)
    tests = pd.DataFrame({"run": run, "test": test, "observed": observed[test], "predicted": predicted.ravel()})
    value, *resampled = resampled_fits(tests)
    assert value == pytest.approx(stats.pearsonr(observed, predicted.mean(0)).statistic ** 2)
    assert 0.03 < np.std(resampled) < 0.2
    assert resampled_fits(tests.assign(predicted=1 - tests["predicted"]))[0] == pytest.approx(-value)
