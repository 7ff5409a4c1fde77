import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evojax_sensory import senses
from evojax_sensory_tasks.sensory_drive import SensoryDrive
from evojax_sensory_tasks.sensory_drive._ideal import d_primes


def test_the_score_is_a_numpy_loop_that_integrates_at_every_pixel():
    task = SensoryDrive(medium=senses.TanninWater(turbidity=0.3), scenes=3, rival_nm=500, mate_value=2, confusion=0.5)
    viewer = eqx.tree_at(lambda one: one.expressed, task.individual(jr.key(0)), jnp.array([False, True, False, True]))
    stimuli = task.stimuli(jr.key(1))
    scenes = jax.tree.map(np.asarray, stimuli)
    nm = task.wavelengths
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
    assert task.score(viewer, stimuli, jr.key(2)).fitness == pytest.approx(detection @ [2, 1] - 0.03, abs=1e-5)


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
    task = SensoryDrive()
    peaks = np.array([520.0, 610.0])
    random = np.random.default_rng(0)
    pigments = np.asarray(senses.pigment(peaks, task.wavelengths))
    logs = []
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
