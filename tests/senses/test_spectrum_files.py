import numpy as np
import pandas as pd
import pytest
from PIL import Image

from evojax_sensory import InputError, Notice, senses


def test_every_real_export_gives_its_reference_values(field_data):
    references = pd.read_csv(field_data / "spectrometers/reference.csv")
    assert len(references) == 8
    for reference in references.itertuples():
        table = senses.read_spectra(field_data / "spectrometers" / reference.file)
        assert table.shape == (reference.rows, reference.columns - 1)
        assert table.index[[0, -1]].tolist() == [reference.first_wl, reference.last_wl]
        (result,) = table.attrs["results"]
        assert table.loc[reference.check_wl, result] == reference.check_value


def saved(tmp_path, text, encoding="utf-8", name="leaf.txt"):
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("400,5;12,25\n401,5;12,75\n402,5;-0,5", "ascii"),
        ("400,500\t12,250\n401,500\t12,750\n402,500\t-0,500", "ascii"),
        ("wl,leaf\r402.5,-0.5\r401.5,12.75\r400.5,12.25\r", "utf-16"),
        (
            "Fecha: 3 abr\nPíxeles 3 1\n>>>>>Comienza Data<<<<<\n400,5\t12,25\n401,5\t12,75\n402,5\t-0,5\n>>>>>Fin",
            "cp1252",
        ),
        ("Messung 7\n\nWellenlänge;Reflexion\n[nm];[%]\n\n400,5;12,25\n\n401,5;12,75\n402,5;-0,5;\n", "cp1252"),
        ("測定日 2020/1/1\n波長(nm),反射率\n400.5,12.25\n401.5,12.75\n402.5,-0.5", "shift_jis"),
        ("Образец 1\nДлина волны;Отражение\n400,5;12,25\n401,5;12,75\n402,5;-0,5", "cp1251"),
        (
            '"File: a.TRM"\n"Time:20ms Avg:5"\n  400.50   1.225E+001\n  401.50  1.275E+001\n  402.50  -5.000E-001\n',
            "ascii",
        ),
        ("##TITLE= leaf\n##XYPOINTS= (XY..XY)\n400,5, 12,25\n401,5, 12,75\n402,5, -0,5\n##END=", "ascii"),
        ("leaf,,\nWavelength (nm),%R,\n402.5,-0.5,\n401.5,12.75,\n400.5,12.25,\n\nleaf\nScan rate,600\n", "ascii"),
        ('"","wl","leaf"\n"1",400.5,12.25\n"2",401.5,12.75\n"3",402.5,-0.5', "ascii"),
        ("Pixel,Wavelength,Value\n7,400.5,12.25\n8,401.5,12.75\n9,402.5,-0.5", "ascii"),
        (",,\n,Wavelength (µm),leaf\n,0.4005,12.25\n,0.4015,12.75\n,0.4025,-0.5", "utf-8"),
        ("leaf,nm,note\n12.25,400.5,ok\n12.75,401.5,\n-0.5,402.5,wet", "ascii"),
        ("wl,Waved albatross\n400.5,12.25\n401.5,12.75\n402.5,-0.5", "ascii"),
        ("sample,400.5,401.5,402.5\nleaf,12.25,12.75,-0.5", "ascii"),
        ("2048\n#DATA\n400.5 12.25\n401.5 12.75\n402.5 -0.5", "ascii"),
    ],
)
def test_other_makers_layouts_and_languages_read_alike(tmp_path, text, encoding):
    table = senses.read_spectra(saved(tmp_path, text, encoding))
    assert table.reset_index().to_numpy().tolist() == [[400.5, 12.25], [401.5, 12.75], [402.5, -0.5]]


def test_workbooks_names_gaps_and_raw_counts_in_an_unknown_language(tmp_path):
    expected = pd.DataFrame({"a": [1.5, np.nan, 3], "b": [4.0, 5, 6]}, pd.Index([400.0, 410, 420], name="nm"))
    expected.to_excel(tmp_path / "book.xlsx", startrow=2)
    pd.testing.assert_frame_equal(senses.read_spectra(tmp_path / "book.xlsx"), expected)
    raw = senses.read_spectra(saved(tmp_path, "Aalto;Näyte;Pimeä;Vertailu;Tulos\n400;30;10;110;20\n401;60;10;210;25"))
    assert raw.attrs["results"] == ["Tulos"]
    assert list(senses.read_spectra(saved(tmp_path, "400,1,2\n401,3,inf"))) == ["leaf 1", "leaf 2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wl,a\n400,1\n401,oops\n402,3", "line 3: 'oops' is not a number"),
        ("wl,a\n400,oops\n401,2\n402,3", "line 2: 'oops' is not a number"),
        ("wl,a\n400,1\n401,2\n402,oops", "line 4: 'oops' is not a number"),
        ("wl,a\n400,1\n4O1,2\n402,3", "line 3: '4O1' is not a number"),
        ("wl,a,b\n400,1,2\n401,2,3\n402,3", "line 4, does not have the 3 cells"),
        ("wl,a\n400,1,5\n401,2,5\n402,3,25", "more cells than their heading"),
        ("wl,a\n400,1\n401,2\n400,3", "line 4, repeats 400 nm"),
        ("wl,a\n0.4,1\n0.5,2", "not light in nm"),
        ("pixel,a\n0,1\n1,2\n2,3", "not light in nm"),
        ("wl,a,wl,b\n400,1,500,2\n401,2,501,3", "other wavelengths in column 3"),
        ("wl,a\n400,\n401,", "no readings"),
        ("\x00\x01PK\x03", "export it as text"),
        ("", "no rows"),
    ],
)
def test_what_cannot_be_read_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"leaf\.txt.*{message}"):
        senses.read_spectra(saved(tmp_path, text))


def test_a_scale_is_stated_or_headed_or_reported_as_a_guess_or_refused(tmp_path):
    def read(heading, value, **options):
        return senses.read_reflectances(saved(tmp_path, f"wl,{heading}\n400,{value}\n500,{value}"), **options).iloc[
            0, 0
        ]

    assert read("a", 45, scale="percent") == read("a", 0.45, scale="proportion") == 0.45
    assert read("R (%)", 0.9) == read("a", 0.9, scale="percent") == read("a (%)", "0.9%") == pytest.approx(0.009)
    for value, guess in ((45, "percent"), (0.45, "proportion")):
        with pytest.warns(Notice, match=f"taken as {guess}"):
            assert read("a", value) == 0.45
    for heading, value, message in (
        ("a", 1.6, "State its scale"),
        ("a", 3000, "or neither"),
        ("Counts", 50, "holds counts"),
    ):
        with pytest.raises(InputError, match=message):
            read(heading, value)


def test_a_folder_is_named_by_its_files_and_watts_are_converted(tmp_path):
    for name in ("male 1.txt", "male 2.txt", "female.txt", ".hidden"):
        saved(tmp_path, "nm,%R\n400,10\n500,20", name=name)
    assert list(senses.read_reflectances(tmp_path, "MALE*")) == ["male 1", "male 2"]
    with pytest.raises(InputError, match=r"matches 'chick'\. It has female"):
        senses.read_reflectances(tmp_path, "chick")
    (mixed := tmp_path / "mixed").mkdir()
    for name, value in {"a.txt": 0.4, "b.txt": 40}.items():
        saved(mixed, f"400,{value}\n500,{value}", name=name)
    with pytest.raises(InputError, match=r"b reaches 40 and a only 0\.4"):
        senses.read_reflectances(mixed)
    light = senses.read_illuminants(saved(tmp_path, "nm,Irradiance (µW/cm²/nm)\n400,1\n600,1"))
    assert light.iloc[1, 0] / light.iloc[0, 0] == pytest.approx(1.5)


def test_a_picture_reads_alike_at_any_depth_with_transparency_and_turned_by_its_camera(tmp_path):
    picture = np.array([[0, 1, 1], [0, 0, 1]], np.uint8)
    turn = Image.Exif()
    turn[0x0112] = 6
    Image.fromarray(255 * picture).save(tmp_path / "grey.bmp")
    Image.fromarray(65_535 * picture.astype(np.uint16)).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([np.full((2, 3, 3), 255, np.uint8), 255 * picture])).save(tmp_path / "clear.png")
    Image.fromarray(np.rot90(255 * picture)).convert("P").save(tmp_path / "turned.png", exif=turn)
    for path in list(tmp_path.iterdir()):
        np.testing.assert_array_equal(senses.read_image(path), picture)
    with pytest.raises(InputError, match="cannot be read as a picture"):
        senses.read_image(saved(tmp_path, "text"))
