import numpy as np
import pytest

from evojax_sensory import InputError
from evojax_sensory_tasks.sensory_drive import SensoryDrive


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
    path = tmp_path / "odd.csv"
    path.write_text("wl,a\n" + "".join(f"{nm},40\n" for nm in rows))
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
    path = tmp_path / "dim.csv"
    path.write_text("wl,a\n" + "".join(f"{nm},0.5\n" for nm in range(300, 701, 5)))
    with pytest.raises(InputError, match="set mate_scale to percent or proportion"):
        SensoryDrive(mate=path)
    with pytest.raises(InputError, match="set illuminant_units to photons or energy"):
        SensoryDrive(illuminant=path)
    task = SensoryDrive(mate=path, mate_scale="percent")
    np.testing.assert_allclose(task.mate_spectra, 0.005, rtol=1e-6)
    with pytest.raises(InputError, match=r"with \(%\) or \(proportion\)\.$"):
        task.read_probe(path)


def test_probes_keep_the_names_of_their_spectra(tmp_path):
    path = tmp_path / "fruit.csv"
    path.write_text("wl,ripe,green\n" + "".join(f"{nm},40,20\n" for nm in range(300, 701, 5)))
    probes = SensoryDrive().read_probe(path)
    means = {name: spectrum.mean() for name, spectrum in zip(probes.names, probes, strict=True)}
    assert means == pytest.approx({"ripe": 0.4, "green": 0.2})
