import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, senses

NM = np.arange(300, 701)
FLAT = pd.DataFrame({"flat": 1.0}, NM)


def test_a_folder_from_two_spectrometers_has_the_range_that_both_cover(tmp_path):
    for name, pixels in {"old": np.arange(280.13, 720, 0.5), "new": np.arange(250.29, 900, 0.5)}.items():
        pd.DataFrame({"wl": pixels, "R (%)": pixels / 10}).to_csv(tmp_path / f"{name}.csv", index=False)
    catches = senses.catch_table(senses.read_reflectances(tmp_path), FLAT)
    np.testing.assert_allclose(catches, NM.sum() / 1000, rtol=1e-5)
    with pytest.raises(InputError, match=r"covers 280\.13 to 719\.63 nm.* low_nm to 280\.13 and high_nm to 719\.63"):
        senses.light.common_range({"it": senses.read_reflectances(tmp_path)}, 260, 750)


def test_a_range_may_lose_the_tail_of_a_receptors_curve_but_not_its_body():
    grey = pd.DataFrame({"grey": 0.5}, NM[100:])
    green, ultraviolet = (pd.DataFrame({"cone": np.exp(-(((NM - peak) / 40) ** 2))}, NM) for peak in (540, 370))
    with pytest.warns(Notice, match="Only 400 to 700 nm"):
        assert senses.catch_table(grey, green).iloc[0, 0] == pytest.approx(20 * np.sqrt(np.pi), rel=1e-4)
    with pytest.raises(InputError, match=r"set low_nm to 400\.$"):
        senses.catch_table(grey, ultraviolet)
    assert senses.catch_table(grey, FLAT, low_nm=400, high_nm=499).iloc[0, 0] == pytest.approx(50)
    with pytest.raises(InputError, match="covers 400 to 700"):
        senses.catch_table(grey, green, low_nm=350)


def test_a_spectrum_without_readings_is_named():
    with pytest.raises(InputError, match="lost has no readings"):
        senses.catch_table(FLAT.assign(lost=np.nan), FLAT)


def test_a_drifted_dark_reading_is_refused_until_its_cure_is_chosen():
    drifted = pd.DataFrame({"petal": np.where(NM < 400, -0.03, 0.2)}, NM)
    with pytest.raises(InputError, match=r"petal falls too far below zero.* set negatives"):
        senses.catch_table(drifted, FLAT)
    assert senses.catch_table(drifted, FLAT, negatives="zero").iloc[0, 0] == pytest.approx(301 * 0.2)
    assert senses.catch_table(drifted, FLAT, negatives="shift").iloc[0, 0] == pytest.approx(301 * 0.23)
