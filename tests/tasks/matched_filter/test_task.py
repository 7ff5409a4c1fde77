import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import integrate, optimize

from evojax_sensory import InputError, evolve
from evojax_sensory_tasks.matched_filter import MatchedFilter

HERTZ = np.linspace(200, 8000, 8000)


def area(values):
    return integrate.trapezoid(values, HERTZ)


def peak(hz, octaves):
    shape = np.exp(-0.5 * (np.log2(HERTZ / hz) / octaves) ** 2)
    return shape / area(shape)


def fitness_in_numpy(best, bandwidth, call, distance=10, predators=0):
    ear = (1 + ((HERTZ - best) / (1.019 * bandwidth)) ** 2) ** -4
    wind = HERTZ ** (-0.6 / np.log10(2))
    noise = 1e5 * area((0.8 * wind / area(wind) + 0.2 * peak(6000, 0.2)) * ear) + 1e3
    heard = 1e9 * area(peak(call, 0.15) * 10 ** (-(distance - 1) * HERTZ / 1e5) * ear) / distance**2
    bits = np.log2(1 + np.array([heard, 10**5.5 * area(peak(1500, 0.7) * ear)]) / noise)
    return bits @ [1 - predators, predators] - 0.5 * area(ear) / 1000


def test_evolved_ears_are_the_optimum_that_scipy_finds():
    cells = [{"distance_m": 10, "predator_weight": 0}, {"distance_m": 40, "predator_weight": 0.8}]
    for _, run in evolve(MatchedFilter(male_octaves=0.0), cells=cells, replicates=2).runs.iterrows():
        scene = 3500, run["distance_m"], run["predator_weight"]
        best = optimize.minimize(lambda x, s=scene: -fitness_in_numpy(*x, *s), [3300, 600], method="Nelder-Mead")
        assert run["fitness"] == pytest.approx(-best.fun, abs=2e-3)
        assert [run["best_hz"], run["bandwidth_hz"]] == pytest.approx(best.x, rel=0.03)


def test_calls_and_ears_coevolve_to_where_neither_can_do_better():
    run = evolve(MatchedFilter(evolving="both", size_price=4.0), generations=400, replicates=2).runs.iloc[0]
    joint = optimize.minimize(
        lambda x: 4 * np.log2(x[2] / 3500) ** 2 - fitness_in_numpy(*x), [3300, 600, 3300], method="Nelder-Mead"
    )
    assert joint.x[2] < 3420
    assert [run["best_hz"], run["caller.call_hz"]] == pytest.approx(joint.x[[0, 2]], rel=0.015)


def test_ears_match_a_real_call_in_a_real_forest_and_can_be_probed(field_data):
    calls = field_data / "calls"
    task = MatchedFilter(call=calls / "physalaemus_cuvieri.wav", background=calls / "ambient_forest_dawn.wav")
    reference = pd.read_csv(calls / "reference.csv").query("file == 'physalaemus_cuvieri.wav'")
    assert task.usual_hz == pytest.approx(reference["dominant_hz"].mean(), rel=0.08)
    results = evolve(task, replicates=2)
    assert results.runs["best_hz"].between(500, 850).all()
    heard = results.probe([task.call, calls / "physalaemus_centralis.wav"], runs=[0])["response"]
    assert heard[:3].mean() == pytest.approx(results.runs["information"][0], abs=0.3)
    assert heard[:3].min() > heard[3:].max()


@pytest.mark.parametrize("settings", [{"dominant_hz": 3.5}, {"evolving": "calls", "ear_hz": 9000}, {"high_hz": 300}])
def test_frequencies_outside_the_model_are_refused(settings):
    with pytest.raises(InputError, match="high_hz"):
        MatchedFilter(**settings)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_a_call_is_not_cut_down_to_the_default_frequencies(tmp_path):
    time = np.arange(22_050) / 44_100
    call = 0.4 * np.sin(2 * np.pi * 6000 * time) + 0.2 * np.sin(2 * np.pi * 12_000 * time)
    path = tmp_path / "cricket.wav"
    soundfile.write(path, np.pad(call, 44_100), 44_100)
    with pytest.raises(InputError, match=r"20% lies outside.*high_hz"):
        MatchedFilter(call=path)
    assert MatchedFilter(call=path, high_hz=16_000).usual_hz == pytest.approx(6000, rel=0.02)
