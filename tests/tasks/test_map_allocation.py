import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import InputError, evolve
from evojax_sensory.task import without_inputs
from evojax_sensory_tasks.map_allocation import MapAllocation
from evojax_sensory_tasks.map_allocation._magnification import LAW, settled_lines


def test_magnification_is_ritters():
    np.testing.assert_allclose(settled_lines(LAW, 8, 400_000, 0)[0].mean(1), [0.333, 0.600, 0.641], atol=0.05)


def test_the_score_is_what_a_plain_loop_gives():
    task = MapAllocation(side=4, steps=40, trials=30)
    learner = eqx.tree_at(lambda one: one.maps[0].extent, task.individual(jr.key(0)), jnp.array([0.6, 0.9]))
    life, genes = task.stimuli(jr.key(1)), learner.maps[0]
    start = task.grown(eqx.tree_at(lambda one: one.maps[0].rate, learner, jnp.full(2, -15.0)), life)[0].grid
    weights = np.array(start[:3]).reshape(12, -1)
    cells = np.indices((3, 4)).reshape(2, -1).T
    gain = np.sqrt(learner.densities).repeat(2)

    def winner(signal, noise):
        return np.linalg.norm(weights - (gain * signal + noise), axis=1).argmin()

    boosts = np.asarray(life.lessons.value**learner.reward_power)
    plan = np.geomspace(*genes.rates, 40) * boosts / boosts.mean(), np.geomspace(*genes.radii, 40)
    for signal, noise, rate, radius in zip(*map(np.asarray, life.lessons[:2]), *plan, strict=True):
        near = np.exp(-np.square(cells - cells[winner(signal, noise)]).sum(1) / (2 * radius**2))
        weights += min(rate, 1) * near[:, None] * (gain * signal + noise - weights)
    sample, match, foil = (
        cells[list(map(winner, *pair))] for pair in zip(*map(np.asarray, life.tests[:2]), strict=True)
    )
    right = (1 + np.sign(np.square(sample - foil).sum(1) - np.square(sample - match).sum(1))) / 2
    expected = np.average(right, weights=life.tests.value[0]) - 12 * task.costs.neurons
    assert eqx.filter_jit(task.score)(learner, life, None).fitness == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_held_out_speakers_vowels_are_told_apart(field_data, tmp_path):
    task = MapAllocation(inputs=field_data / "speech/hillenbrand1995.csv", side=8)
    assert task.region_names == ("dur", "f0", "f1", "f2", "f3")
    life = task.stimuli(jr.key(0))
    assert not {*map(tuple, life.lessons.signal.tolist())} & {*map(tuple, life.tests.signal.reshape(-1, 5).tolist())}
    results = evolve(task, settings={"costs.neurons": 0}, generations=15, replicates=2, out=tmp_path / "out")
    assert results.runs["discrimination"].min() > 0.57  # chance is 0.5, give or take 0.01
    assert len(list((tmp_path / "out/figures").glob("*learned-maps*"))) == 1


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_the_setting_that_a_doubtful_spelling_names_decides_it(tmp_path):
    rows = [f"{label},{number}" for number, label in enumerate(["Male", "male", "female"] * 3)]
    (path := tmp_path / "sexes.csv").write_text("\n".join(["label,size", *rows]))
    assert MapAllocation(inputs=path, label_case="ignored").label_names == ("Male", "female")
    assert MapAllocation(inputs=path, label_case="counts").label_names == ("Male", "female", "male")


def trained_on(tmp_path, header, sign=""):
    (path := tmp_path / "calls.csv").write_text(header + "".join(f"{40 + row % 2 * 20}{sign}\n" for row in range(12)))
    return MapAllocation(inputs=path)


def probed(task, tmp_path, text):
    (path := tmp_path / "probe.csv").write_text(text)
    return task.read_probe(path)


@pytest.mark.parametrize("header", ["pitch\nHz\n", "pitch\n(hz)\n", "pitch (Hz)\n", "pitch\n"])
def test_a_probe_in_the_maps_unit_is_standardised_as_its_table_was(tmp_path, header):
    assert probed(trained_on(tmp_path, "pitch\nHz\n"), tmp_path, header + "70\n") == pytest.approx([2])


@pytest.mark.parametrize(
    ("header", "sign", "probe", "message"),
    [
        ("pitch\nHz\n", "", "pitch\nkHz\n0.07\n", "unit kHz, but the map learned it with the unit Hz"),
        ("pitch\nm/s\n", "", "pitch\nms\n70\n", "unit ms, but"),
        ("pitch\nHz\n", "", "pitch\n0.07\n", "put Hz in a row of units"),
        ("pitch\n", "", "pitch\nkHz\n0.07\n", "leave the unit out"),
        ("cover (%)\n", "", "cover (%)\n70%\n", "unit proportion, but"),
        ("cover\n", "%", "cover\n70\n", "units may differ"),
    ],
)
def test_a_probe_in_another_unit_is_refused(tmp_path, header, sign, probe, message):
    with pytest.raises(InputError, match=message):
        probed(trained_on(tmp_path, header, sign), tmp_path, probe)


def test_a_map_that_was_stored_without_its_units_can_be_probed(tmp_path):
    fields = vars(trained_on(tmp_path, "pitch\nHz\n"))
    stored = without_inputs(MapAllocation, **fields | {"feature_units": None})
    assert probed(stored, tmp_path, "pitch\nHz\n70\n") == pytest.approx([2])
    with pytest.raises(InputError, match="units may differ"):
        probed(stored, tmp_path, "pitch\nkHz\n0.07\n")
