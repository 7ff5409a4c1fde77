"""Other species, silence, and calls that are held out of evolution."""

import shutil

import jax
import jax.random as jr
import numpy as np
import pytest
import soundfile

from evojax_sensory import InputError, Notice, evolve, load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.senses import FrogCall
from evojax_sensory_tasks.tungara import Tungara, responses

OWN = FrogCall(900, 500)
OTHER = FrogCall(1200, 2000, duration_s=0.6)
SMALL = {"steps": 12, "features": 3, "context": 2, "weight_limit": 1.5}


def save_calls(path, *calls):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.concatenate([np.pad(0.5 * call.sound(16_000).samples, 4000) for call in calls]), 16_000)
    return path


def save_males(folder, count):
    for number in range(count):
        save_calls(folder / f"{number}.wav", *[FrogCall(900 + 10 * number, 500)] * 2)
    return folder


def bare(names):
    return [name.split()[0] for name in names]


def held_out_names(task, to_reject=False):
    return bare(call.name for call in task.held_out_calls(to_reject=to_reject))


def test_bands_and_step_suit_both_species_however_many_calls_each_has(tmp_path):
    own = save_calls(tmp_path / "own.wav", OWN)
    other = save_calls(tmp_path / "other.wav", *[OTHER] * 8)
    task = Tungara(call=own, reject=other)
    assert task.edges_hz[0] < 500
    assert task.edges_hz[-1] > 2000
    assert task.reject_steps.max() <= 0.6 * task.steps
    assert task.reject_steps[0] == pytest.approx(2 * task.call_steps[0], rel=0.15)
    assert Tungara(reject=other).edges_hz[[0, -1]].tolist() == [261, task.edges_hz[-1]]
    assert Tungara(history="mimetic", reject=other).seconds_per_step == task.seconds_per_step
    with pytest.warns(Notice, match="raise steps"):
        Tungara(call=own, reject=save_calls(tmp_path / "trill.wav", FrogCall(duration_s=2.0)))


def test_a_call_must_lead_the_strongest_of_its_noise_silence_and_another_species(tmp_path):
    task = Tungara(reject=save_calls(tmp_path / "other.wav", OTHER), speckle=0.0, **SMALL)
    stimuli = task.stimuli(jr.key(0))
    assert len(stimuli) == 14
    np.testing.assert_allclose(stimuli[10:12].sum(1), np.tile(task.reject_sonograms[0].sum(0), (2, 1)), rtol=1e-5)
    assert not stimuli[12:].any()

    score = jax.jit(lambda net: task.score(net, stimuli, jr.key(1)))
    answer = jax.jit(lambda net, sound: net(sound)[0])
    silent_steps_before = [0, 1, 0, 1, 0] * 2 + [0, 1] * 2
    trials = [np.pad(sound, ((early, 0), (0, 0))) for sound, early in zip(stimuli, silent_steps_before, strict=True)]
    deciders = set()
    for seed in range(60):
        net = task.individual(jr.key(seed))
        calls, noises, rejects, silences = np.split([answer(net, trial) for trial in trials], [5, 10, 12])
        foils = np.array([[noises[pair], rejects[pair % 2], silences.max()] for pair in range(5)])
        leads = calls - foils.max(1)
        mean_square = np.mean(leads * abs(leads))
        scored = score(net)
        assert scored.fitness == pytest.approx(np.sqrt(max(mean_square, 0)) + 0.01, abs=1e-4)
        assert scored.measures["reject_response"] == pytest.approx(rejects.mean(), abs=1e-5)
        assert scored.measures["silence_response"] == pytest.approx(silences.mean(), abs=1e-5)
        if mean_square > 1e-6:
            deciders.update(foils.argmax(1))
    assert deciders == {0, 1, 2}


@pytest.mark.parametrize("protocol", ["classic", "paper-stimuli"])
def test_the_papers_stimuli_are_every_call_and_its_noise_alone(tmp_path, protocol):
    call = save_calls(tmp_path / "own.wav", OWN, OWN, OWN)
    task = design_experiment("tungara", protocol=protocol, settings={"call": call}).base.task
    trials = task.by_kind(task.stimuli(jr.key(0)))
    assert {kind: len(sounds) for kind, sounds in trials.items()} == {"call": 6, "noise": 6}
    assert len(task.sonograms) == 3
    assert task.report_facts()["Held-out calls"] == "none, since held_out_share is 0"


def test_whole_files_are_held_out_where_there_are_several_and_else_some_calls_of_one(tmp_path):
    other = save_calls(tmp_path / "other.wav", *[OTHER] * 3)
    task = Tungara(call=save_males(tmp_path / "males", 8), reject=other)
    assert held_out_names(task) == ["3.wav#1", "3.wav#2", "7.wav#1", "7.wav#2"]
    assert {name[0] for name in task.call_names} == set("012456")
    assert bare(task.reject_names) == ["other.wav#1", "other.wav#2"]
    assert held_out_names(task, to_reject=True) == ["other.wav#3"]
    assert task.held_out_shares_recording.tolist() == [False] * 4 + [True]

    assert bare(Tungara(call=tmp_path / "males", held_out_share=0.99).call_names) == ["6.wav#1", "6.wav#2"]
    too_few = Tungara(call=tmp_path / "males/0.wav")
    assert len(too_few.sonograms) == 2
    assert too_few.report_facts()["Held-out calls"].startswith("none, since that needs several recordings")


def test_named_recordings_and_their_copies_are_left_out_of_training(tmp_path):
    males = save_males(tmp_path / "males", 3)
    copy = shutil.copy(males / "0.wav", tmp_path / "copy.wav")
    for named in (males / "0.wav", copy):
        task = Tungara(call=males, held_out=named)
        assert {name[0] for name in task.call_names} == {"1", "2"}
        assert held_out_names(task) == [f"{named.name}#1", f"{named.name}#2"]
    with pytest.raises(InputError, match="Every recording of call is held out"):
        Tungara(call=copy, held_out=males)
    for setting in ("reject", "held_out_reject"):
        with pytest.raises(InputError, match=r"copy\.wav is among both"):
            Tungara(call=males, **{setting: copy})


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")  # that the odd call does not suit the ear
def test_held_out_calls_have_no_part_in_evolution_and_are_reported_apart(tmp_path):
    other = save_calls(tmp_path / "other.wav", OTHER, FrogCall(1300, 1900, duration_s=0.5))
    for name, last in {"usual": OWN, "odd": FrogCall(3000, 1500, duration_s=1.5)}.items():
        save_calls(tmp_path / name / "a.wav", OWN, FrogCall(950, 450))
        save_calls(tmp_path / name / "b.wav", last)
    sweep = {"call": [tmp_path / "usual", tmp_path / "odd"], "silence": [True]}
    settings = {"reject": other, **SMALL}
    evolve("tungara", settings=settings, sweep=sweep, generations=4, population=8, replicates=2, out=tmp_path / "out")
    (tmp_path / "odd").rename(tmp_path / "moved")
    results = load(tmp_path / "out")
    usual, odd = results.runs_by_cell()
    np.testing.assert_array_equal(usual["fitness"], odd["fitness"])

    table = responses(results)
    assert list(table)[:5] == ["run", "replicate", "call", "silence", "to_training_call"]
    assert table["to_held_out_reject"].isna().all()
    np.testing.assert_array_equal(table["to_noise"], results.runs["noise_response"])
    runs = odd["run"].tolist()
    files = {"training_call": tmp_path / "moved/a.wav", "held_out_call": tmp_path / "moved/b.wav"}
    for sound, file in {**files, "training_reject": other}.items():
        probed = results.probe(file, runs=runs).groupby("run")["response"].mean()
        np.testing.assert_allclose(table.loc[runs, f"to_{sound}"], probed, atol=1e-5)

    _, figure = results.task(runs[0]).report_figures(results, runs)
    labels = [label.get_text() for label in figure.figure.axes[0].get_xticklabels()]
    assert [label.endswith("(none held out)") for label in labels] == [False, False, True, False, False]
    assert "answer the held-out calls above 0.7, and the training calls to reject (none was held out)" in figure.caption


@pytest.mark.thorough
@pytest.mark.parametrize(("own", "other"), [("cuvieri", "centralis"), ("centralis", "cuvieri")])
def test_most_champions_know_held_out_calls_of_their_own_species_from_the_others(field_data, own, other):
    call, reject = (field_data / f"calls/physalaemus_{species}.wav" for species in (own, other))
    table = responses(evolve(Tungara(call=call, reject=reject), replicates=64))
    strongest_foil = table[["to_held_out_reject", "to_noise", "to_silence"]].max(axis=1, skipna=False)
    assert ((table["to_held_out_call"] > 0.7) & (strongest_foil < 0.3)).mean() >= 14 / 16


@pytest.mark.thorough
def test_nearly_all_champions_of_the_first_run_answer_the_call_and_ignore_silence():
    table = responses(evolve("tungara", replicates=64))
    assert (
        (table["to_training_call"] > 0.7) & (table["to_noise"] < 0.3) & (table["to_silence"] < 0.3)
    ).mean() >= 15 / 16
