import numpy as np
import pytest
import tifffile
from PIL import Image

from evojax_sensory import InputError
from evojax_sensory.senses import equivalent_contrasts
from evojax_sensory_tasks.contrast_coding import ContrastCoding
from evojax_sensory_tasks.contrast_coding._code import LOG_CONTRASTS
from evojax_sensory_tasks.contrast_coding._inputs import read_rhos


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
    path = tmp_path / "rho.csv"
    path.write_text("Animal;C50 (%)\nCat;10\ncat;1\nMonkey;100\n")
    assert {name: rhos.tolist() for name, rhos in read_rhos(path).items()} == {"cat": [-1, -2], "monkey": [0]}
    path.write_text("rho\n1\n15\n")
    with pytest.raises(InputError, match=r"line 3.*percent"):
        read_rhos(path)
