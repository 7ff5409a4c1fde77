import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import stats

from evojax_sensory import InputError, evolve, load
from evojax_sensory.senses import FrogCall
from evojax_sensory.studies import run_study
from evojax_sensory_tasks.tungara import Tungara, phonotaxis
from evojax_sensory_tasks.tungara._phonotaxis import resampled_fits


def test_histories_share_their_ear_and_their_last_call_and_each_stage_plays_its_own():
    mimetic, mirrored, modern = (Tungara(history=name, speckle=0.0) for name in ("mimetic", "mirrored", "modern"))
    assert [task.stage_count() for task in (mimetic, mirrored, modern)] == [4, 4, 1]
    for task in (mimetic, mirrored):
        np.testing.assert_array_equal(task.edges_hz, modern.edges_hz)
        np.testing.assert_array_equal(task.sonograms[-1], modern.sonograms[0])
    for stage, call in enumerate(mimetic.sonograms):
        calls, _ = mimetic.at_moment(0, jnp.int32(stage)).stimuli(jr.key(0))
        np.testing.assert_allclose(calls.sum(1), np.tile(call.sum(0), (6, 1)), rtol=1e-5)
    ends = [task.sonograms[0, task.call_steps[0] - 3].argmax() for task in (mirrored, modern, mimetic)]
    assert ends[0] < ends[1] < ends[2]
    assert len(set(Tungara(history="mimetic", isolated=True).call_steps)) == 1


def test_a_real_background_is_heard_at_the_stated_level_in_call_and_noise_alike(field_data):
    options = {"pairs": 3000, "speckle": 0.0}
    task = Tungara(background=field_data / "calls/ambient_forest_afternoon.wav", signal_to_noise_db=6.0, **options)
    noisy, clean = (np.square(np.asarray(each.stimuli(jr.key(0)), float)) for each in (task, Tungara(**options)))
    np.testing.assert_allclose(*(noisy - clean), atol=1e-4)
    call_power = clean[0].sum((1, 2)).mean() / task.call_steps[0]
    assert 10 * np.log10(call_power / (noisy - clean).sum(3).mean()) == pytest.approx(6, abs=0.2)


def test_one_and_two_choice_tests_come_from_a_table_even_when_the_clades_files_are_gone(tmp_path):
    (tree := tmp_path / "tree.nwk").write_text("((A,B),C);")
    (table := tmp_path / "calls.csv").write_text("species,start_hz,end_hz\nA,800,500\nB,900,400\nC,1000,600\n")
    task = Tungara(history="mimetic", tree=tree, table=table, species="a", weight_limit=1.0)
    with pytest.warns(UserWarning, match="before their last stage"):
        evolved = evolve(task, generations=1, population=4, replicates=2)
    tree.unlink(), table.unlink()
    soundfile.write(tmp_path / "b.wav", np.pad(FrogCall().sound().samples / 2, 20_000), 48_000)
    (tests := tmp_path / "females.csv").write_text(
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
    assert results.probe(tests, runs=[0])["output"].tolist()[:3] == ["call", "call", "choice"]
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
