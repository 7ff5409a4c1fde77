import equinox as eqx
import jax
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evojax_sensory import InputError, senses
from evojax_sensory_tasks.sensory_drive import SensoryDrive
from evojax_sensory_tasks.sensory_drive._ideal import d_primes


def test_the_score_is_a_numpy_loop_that_integrates_at_every_pixel():
    task = SensoryDrive(medium=senses.TanninWater(turbidity=0.3), scenes=3, rival_nm=500, mate_value=2, confusion=0.5)
    viewer = eqx.tree_at(lambda one: one.expressed, task.individual(jr.key(0)), np.array([False, True, False, True]))
    scenes, nm = jax.tree.map(np.asarray, task.stimuli(jr.key(1))), task.wavelengths
    k = np.asarray(task.medium.attenuation(nm), float)
    pigments = np.asarray(senses.pigment(viewer.peaks, nm), float)
    hidden, last = jax.tree.map(np.asarray, viewer.brain.layers)
    classes = np.array([0, 1, 1, 3])[np.asarray(viewer.mosaic)]
    light = 100 * scenes.illuminant * np.exp(-3 * k)
    veil = 0.2 * np.asarray(task.medium.scattering(nm)) / k

    def photons(reflectance):
        return 1 + 5 * pigments @ (light * (reflectance * np.exp(-k) + veil * (1 - np.exp(-k))))

    responses = np.zeros((12, 2))
    for scene, pixel in np.ndindex(12, 4):
        caught = photons(scenes.weights[scene, pixel] @ scenes.materials)
        counts = np.bincount(classes[pixel], minlength=4)
        noise = np.sqrt((0.15**2 + 1 / caught) / np.maximum(counts, 1)) * scenes.noise[scene, pixel]
        signals = np.log(caught / photons(task.background_spectra.mean(0))) + noise
        luminance = signals[classes[pixel]].mean()
        inputs = np.r_[luminance, 4 * (signals - luminance) * (counts > 0)]
        responses[scene] = np.maximum(
            responses[scene], expit(last.weight @ expit(hidden.weight @ inputs + hidden.bias) + last.bias)
        )
    ground, mate, food, rival = responses.reshape(4, 3, 2).mean(1)
    detection = np.array([mate[0], food[1]]) - (ground + 0.5 * np.array([food[0], mate[1]]) + rival) / 2.5
    assert task.score(viewer, scenes, None).fitness == pytest.approx(detection @ [2, 1] - 0.03, abs=1e-5)


def test_targets_fill_one_pixel_of_their_own_half():
    task = SensoryDrive(side=4, places="apart", scenes=200)
    materials = np.asarray(task.stimuli(jr.key(0)).weights).argmax(-1).reshape(3, 200, 16)
    assert [(kind >= 8).sum(1).tolist() for kind in materials] == [[0] * 200, [1] * 200, [1] * 200]
    assert [set(kind.argmax(1)) for kind in materials[1:]] == [set(range(8)), set(range(8, 16))]
    assert [set(kind.max(1)) for kind in materials[1:]] == [set(range(8, 12)), set(range(12, 16))]


def test_spectral_work_does_not_grow_with_pixels_times_wavelengths():
    def operations(side, step):
        task = SensoryDrive(side=side, step_nm=step)
        arguments = jax.eval_shape(lambda key: (task.individual(key), task.stimuli(key), key), jr.key(0))
        return jax.jit(lambda *given: task.score(*given)).lower(*arguments).cost_analysis()["flops"]

    small, large = (operations(side, 1) - operations(side, 5) for side in (2, 16))
    assert 0 < large == pytest.approx(small, rel=0.02)


def test_d_prime_is_what_a_linear_discriminant_reaches_on_simulated_catches():
    task, peaks, random = SensoryDrive(), np.array([520.0, 610.0]), np.random.default_rng(0)
    pigments, logs = np.asarray(senses.pigment(peaks, task.wavelengths)), []
    for spectra in (task.food_spectra, task.background_spectra):
        caught = 500 * (spectra * task.illuminant_spectra) @ pigments.T
        counts = random.poisson(4 * caught[random.integers(len(caught), size=100_000)])
        logs.append(np.log(counts) + random.normal(0, 0.3, (100_000, 1)) + random.normal(0, 0.075, counts.shape))
    axis = np.linalg.solve(sum(np.cov(each.T) for each in logs), logs[0].mean(0) - logs[1].mean(0))
    food, ground = (each @ axis for each in logs)
    expected = (food.mean() - ground.mean()) / np.sqrt((food.var() + ground.var()) / 2)
    assert d_primes(task, peaks[None])[0] == pytest.approx(expected, rel=0.02)


def test_real_flowers_finches_leaves_and_light_from_the_command_line(field_data, command, tmp_path):
    files = {"mate": "sicalis", "food": "flowers", "background": "leaves", "illuminant": "illuminants"}
    options = [f"--set={kind}={field_data}/spectra/{name}.csv" for kind, name in files.items()]
    command(
        "run",
        "sensory-drive",
        *options,
        "--set=low_nm=350",
        "--set=mate_columns=*.B",
        "--set=illuminant_units=photons",
        "--replicates=2",
        "--out=out",
    )
    assert "7 from sicalis.csv" in (tmp_path / "out/report.html").read_text()
    assert pd.read_csv(tmp_path / "out/runs.csv")[["mate_detection", "food_detection"]].min(axis=None) > 0.5
    responses = command("probe", "out", field_data / "spectra/leaves.csv", field_data / "spectra/flowers.csv").stdout
    (tmp_path / "responses.csv").write_text(responses)
    as_food = pd.read_csv(tmp_path / "responses.csv").query("output == 'food'")
    leaves, flowers = (as_food[as_food["stimulus"].str.startswith(name)]["response"] for name in ("leaves", "flowers"))
    assert (len(leaves), len(flowers)) == (20, 72)
    assert flowers.mean() > leaves.mean() + 0.4


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (range(690, 900, 5), {}, r"too little of 300 to 700 nm in common: the food \S+odd\.csv covers 690 to 895 nm"),
        (range(400, 701, 5), {}, r"odd\.csv covers 400 to 700 nm.* set low_nm to 400\."),
        (range(400, 701, 5), {"low_nm": 397}, r"odd\.csv, a covers 400 to 700 nm, but 397 to 700 nm is needed"),
        (range(300, 701, 5), {"food_scale": "proportion"}, r"odd\.csv reach 40, which is no proportion"),
        (range(300, 701, 5), {"classes": 3, "peaks_nm": "400,500"}, "one peak from 300 to 700 nm for each class"),
    ],
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_spectra_that_cannot_serve_are_refused(tmp_path, rows, settings, message):
    (path := tmp_path / "odd.csv").write_text("wl,a\n" + "".join(f"{nm},40\n" for nm in rows))
    with pytest.raises(InputError, match=message):
        SensoryDrive(food=path, **settings)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_a_real_export_whose_ultraviolet_is_negative_needs_the_setting_negatives(field_data):
    path = field_data / "spectrometers/OceanView.txt"
    with pytest.raises(InputError, match="set negatives to zero"):
        SensoryDrive(food=path)
    with pytest.raises(InputError, match=r"Correct it\.$"):
        SensoryDrive().read_probe(path)
    task = SensoryDrive(food=path, negatives="zero")
    assert not task.food_spectra[0, task.wavelengths < 380].any()
    np.testing.assert_array_equal(task.read_probe(path), task.food_spectra)


def test_an_unclear_unit_is_asked_for_by_the_name_of_its_setting(tmp_path):
    (path := tmp_path / "dim.csv").write_text("wl,a\n" + "".join(f"{nm},0.5\n" for nm in range(300, 701, 5)))
    with pytest.raises(InputError, match="set mate_scale to percent or proportion"):
        SensoryDrive(mate=path)
    with pytest.raises(InputError, match="set illuminant_units to photons or energy"):
        SensoryDrive(illuminant=path)
    task = SensoryDrive(mate=path, mate_scale="percent")
    np.testing.assert_allclose(task.mate_spectra, 0.005, rtol=1e-6)
    with pytest.raises(InputError, match=r"with \(%\) or \(proportion\)\.$"):
        task.read_probe(path)
