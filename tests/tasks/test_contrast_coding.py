import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import stats

from evojax_sensory import InputError
from evojax_sensory.senses import equivalent_contrasts
from evojax_sensory_tasks.contrast_coding import ContrastCoding
from evojax_sensory_tasks.contrast_coding._code import LOG_CONTRASTS
from evojax_sensory_tasks.contrast_coding._inputs import read_rhos
from evojax_sensory_tasks.contrast_coding._measures import measured


def test_information_is_what_a_plain_simulation_gives():
    task = ContrastCoding(neurons=3)
    random = np.random.default_rng(0)
    log_rhos = np.array([-1.4, -1.0, -0.55])
    means = 10 / (1 + 10 ** (2 * (log_rhos - LOG_CONTRASTS[:, None])))
    hidden = np.arange(60)
    chances = stats.poisson.pmf(hidden, means[..., None]) @ stats.poisson.pmf(hidden, hidden[:, None])
    shown = random.choice(311, 40_000, p=task.chances / task.chances.sum(dtype=float))
    counts = random.poisson(random.poisson(means[shown]))
    guesses = sum(np.log(chances[:, neuron, counts[:, neuron]]) for neuron in range(3)).argmax(0)
    joint = np.histogram2d(shown, guesses, [np.arange(0, 316, 5), np.arange(0, 316, 5)])[0]
    bits = sum(
        sign * stats.entropy(x, base=2) for sign, x in ((1, joint.sum(0)), (1, joint.sum(1)), (-1, joint.ravel()))
    )
    assert measured(task, log_rhos[None], 131_072, 0)["flat"].bits[0] == pytest.approx(bits, abs=0.04)


def test_counts_have_twice_their_mean_as_variance():
    chances = np.exp(ContrastCoding().table[:, [320, 350, 660]])
    mean, square = np.arange(len(chances)) ** np.array([[1], [2]]) @ chances
    np.testing.assert_allclose([mean[1:], (square - mean**2)[1:]], [[5, 10], [10, 20]], rtol=1e-3)


@pytest.mark.parametrize("angle", [0, 0.6])
def test_a_grating_has_its_michelson_contrast(angle):
    across, down = np.meshgrid(np.arange(200), np.arange(170))
    grating = 0.4 * (1 + 0.3 * np.cos(2 * np.pi * (across * np.cos(angle) + down * np.sin(angle)) / 16))
    contrasts = equivalent_contrasts(grating)[:, 60:-60, 60:-60]
    np.testing.assert_allclose(contrasts[1], 0.3, atol=0.01)
    assert contrasts[[0, 2]].max() < 0.02


def test_photographs_lose_their_gamma(tmp_path):
    light = 0.2 * (1 + 0.25 * np.cos(2 * np.pi * (np.arange(256) + 0.5) / 16)) * np.ones((128, 1))
    Image.fromarray(np.uint8(np.round(255 * (1.055 * light ** (1 / 2.4) - 0.055)))).save(tmp_path / "bars.png")
    assert 10 ** LOG_CONTRASTS[ContrastCoding(images=tmp_path).chances.argmax()] == pytest.approx(0.25, rel=0.05)
    Image.new("L", (99, 99), 80).save(tmp_path / "wall.png")
    with pytest.raises(InputError, match=r"wall\.png is nearly all black or blank"):
        ContrastCoding(images=tmp_path)


def test_a_dim_linear_photograph_in_colour_keeps_its_faint_contrast(tmp_path):
    light = 120 * (1 + 0.046 * np.cos(2 * np.pi * (np.arange(256) + 0.5) / 16)) * np.ones((64, 1))
    tifffile.imwrite(tmp_path / "dusk.tif", np.uint16(np.round(light[..., None] * [1.5, 1, 0.6])))
    with pytest.raises(InputError, match="Set linear=true"):
        ContrastCoding(images=tmp_path)
    chances = ContrastCoding(images=tmp_path, linear=True).chances
    assert 10 ** LOG_CONTRASTS[chances.argmax()] == pytest.approx(0.046, rel=0.05)


def test_the_command_says_nothing_after_its_refusal_of_a_picture(tmp_path, command):
    tifffile.imwrite(tmp_path / "deep.tif", np.ones((64, 64), np.uint16))
    done = command("run", "contrast-coding", "--set", "images=deep.tif", "--out", "out", succeeds=False)
    assert done.stderr.rstrip().endswith("sRGB.")


def test_real_photographs_have_middling_contrasts(field_data):
    assert 0.03 < 10 ** ContrastCoding(images=field_data / "images").quantiles(0.5) < 0.3


def test_measured_constants_in_percent_must_say_so(tmp_path):
    (path := tmp_path / "rho.csv").write_text("Animal;C50 (%)\nCat;10\ncat;1\nMonkey;100\n")
    assert {name: x.tolist() for name, x in read_rhos(path).items()} == {"cat": [-1, -2], "monkey": [0]}
    path.write_text("rho\n1\n15\n")
    with pytest.raises(InputError, match=r"line 3.*percent"):
        read_rhos(path)


def test_the_reference_sets_bits_before_and_after_their_bias_is_taken_off():
    task, shares = ContrastCoding(), (np.arange(16) + 0.5) / 16
    sets = np.array([task.quantiles(shares), np.log10(shares), np.linspace(-3, 0.1, 16)])
    flat, natural = measured(task, sets, 100_000, 0).values()
    np.testing.assert_allclose(flat.uncorrected_bits, [2.17, 1.96, 1.77], atol=0.03)
    np.testing.assert_allclose(natural.bits, flat.bits, atol=0.02)
    assert flat.bits[0] == pytest.approx(measured(task, sets[:1], 10**6, 1)["flat"].bits[0], abs=0.015)
