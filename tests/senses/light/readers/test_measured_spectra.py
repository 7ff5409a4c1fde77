import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, senses

pytestmark = pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")


def flat(folder, headings, values, name="spectra.csv"):
    (path := folder / name).write_text(f"wl,{headings}\n400,{values}\n600,{values}\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("headings", "values", "scale", "expected"),
    [
        ("a", "45", "auto", [0.45]),
        ("a", "0.9", "percent", [0.009]),
        ("a", "0.9", "proportion", [0.9]),
        ("R (%)", "0.9", "auto", [0.009]),
        ("a", "0.9%", "auto", [0.009]),
        ("a_percent,b (proportion)", "0.9,0.9", "auto", [0.009, 0.9]),
        ("high irradiance leaf,dark morph", "45,10", "auto", [0.45, 0.1]),
        ("Dark,%R,Reference", "1500,45,30000", "auto", [0.45]),
    ],
)
def test_a_scale_is_stated_or_headed_or_evident(tmp_path, headings, values, scale, expected):
    assert senses.read_reflectances(flat(tmp_path, headings, values), scale=scale).iloc[0].tolist() == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("headings", "values", "scale", "message"),
    [
        ("a", "0.9", "auto", "set scale to percent or proportion"),
        ("a", "3", "auto", "set scale to percent or proportion"),
        ("50% shade", "0.9", "auto", "set scale"),
        ("a (%),b", "45,0.9", "auto", "b reaches 0.9"),
        ("a,b", "45,0.45", "auto", "a reaches 45 and b only 0.45"),
        ("a", "3000", "auto", "percent or counts"),
        ("a (%)", "30000", "auto", "may be counts"),
        ("Counts", "50", "auto", "holds counts"),
        ("Absorbance", "0.5", "proportion", "holds absorbance"),
        ("a (%)", "0.5", "proportion", "says percent, but scale is proportion"),
        ("a", "45", "proportion", "no proportion"),
        ("dark,reference,leaf", "1,90,45", "percent", "set columns"),
        ("a", "45", "percentage", "The scale is"),
    ],
)
def test_an_unclear_scale_is_asked_for(tmp_path, headings, values, scale, message):
    with pytest.raises(InputError, match=message):
        senses.read_reflectances(flat(tmp_path, headings, values), scale=scale)


@pytest.mark.parametrize(("prefix", "name"), [("", "scale"), ("mate_", "mate_scale"), (None, "scale")])
def test_a_message_names_the_scale_as_the_caller_does(tmp_path, prefix, name):
    with pytest.raises(InputError, match=f"but {name} is proportion"):
        senses.read_reflectances(flat(tmp_path, "a (%)", "0.5"), scale="proportion", prefix=prefix)


def test_an_asd_export_says_that_it_holds_proportions(tmp_path):
    (path := tmp_path / "oak.txt").write_text(
        "Spectrum file is reflectance data\n\nWavelength\toak.asd\n400\t .25 \n401\t 2.5E-02 \n"
    )
    assert senses.read_reflectances(path)["oak.asd"].tolist() == [0.25, 0.025]


def test_cells_shown_as_percent_read_as_they_are_shown(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"wl": [400, 500], "R (%)": [0.25, 0.5]}).to_excel(book, sheet_name="a", index=False)
        for cell in book.sheets["a"]["B"][1:]:
            cell.number_format = "0.0%"
    assert senses.read_reflectances(path)["R (%)"].tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    ("heading", "ratio"),
    [
        *[(unit, 1.5) for unit in ("W*m-2*nm-1", "W/(m² nm)", "W/sr/m2/nm", "E (µW/cm²/nm)", "mWm^-2", "sky_W_m2")],
        *[(unit, 1.5) for unit in ("W·m⁻²·nm⁻¹", "watts", "J/s/m2/nm", "uW/nm")],
        *[(unit, 1) for unit in ("µmol/s/m²/nm", "photons", "mol m-2 s-1", "µE/m2/s", "umolm-2s-1")],
    ],
)
def test_energy_is_converted_in_proportion_to_wavelength_and_photons_are_not(tmp_path, heading, ratio):
    light = senses.read_illuminants(flat(tmp_path, heading, 1))
    assert light.iloc[1, 0] / light.iloc[0, 0] == pytest.approx(ratio)


@pytest.mark.parametrize("heading", ["sky", "NW meadow", "mole burrow", "Wattle shade", "Irradiance"])
def test_a_light_without_a_unit_is_asked_about(tmp_path, heading):
    with pytest.raises(InputError, match="set units to photons or energy"):
        senses.read_illuminants(flat(tmp_path, heading, 1))


def test_each_light_has_its_own_unit_and_raw_counts_are_no_lights(tmp_path):
    path = flat(tmp_path, "a (W/m2/nm),b (photons),Dark (counts)", "1,1,1")
    with pytest.warns(Notice, match=r"raw counts, and are not used: Dark \(counts\)"):
        lights = senses.read_illuminants(path)
    np.testing.assert_allclose(lights.iloc[1] / lights.iloc[0], [1.5, 1], rtol=1e-6)


def test_a_folder_is_named_by_its_files(tmp_path):
    (tmp_path / "later").mkdir()
    for name in ("male a.txt", "male b.txt", "female.txt", "later/female.txt", ".hidden", "Thumbs.db"):
        flat(tmp_path, "%R", 10, name)
    assert list(senses.read_reflectances(tmp_path, "MALE*")) == ["male a", "male b"]
    with pytest.raises(InputError, match=r"matches 'chick'\. It has female 1, female 2, male a, male b\.$"):
        senses.read_reflectances(tmp_path, "chick")


@pytest.mark.parametrize("name", ["flowers", "sicalis", "teal", "leaves", "backgrounds"])
def test_real_reflectances_are_evidently_in_percent(field_data, name):
    path = field_data / f"spectra/{name}.csv"
    np.testing.assert_allclose(senses.read_reflectances(path), pd.read_csv(path, index_col=0) / 100)
