import numpy as np
import pandas as pd
import pytest
from PIL import Image

from evojax_sensory import InputError, senses

JCAMP = "##TITLE= leaf\n##XUNITS= NANOMETERS\n"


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
        ("Våglängd (nm);blad\n400,5;12,25\n401,5;12,75\n402,5;-0,5", "cp1252"),
        ("wl (Å),microphyll\n4005,12.25\n4015,12.75\n4025,-0.5", "utf-8"),
        ("Microscope axis,leaf\n400.5,12.25\n401.5,12.75\n402.5,-0.5", "ascii"),
        ("Scans,20\nBoxcar,5\n400.5,12.25\n401.5,12.75\n402.5,-0.5", "ascii"),
        ("400,5, 12,25\n401,5, 12,75\n402,5, -0,5", "ascii"),
        ("id,400.5,401.5,402.5\n301,12.25,12.75,-0.5", "ascii"),
        (JCAMP + "##FIRSTX=400.5\n##LASTX=402.5\n##YFACTOR=0.25\n##XYDATA=(X++(Y..Y))\n400.5 49 51\n402.5-2", "ascii"),
        (JCAMP + "##XFACTOR=0.5\n##XYPOINTS=(XY..XY)\n801,12.25; 803,12.75 $$ a remark\n805,-0.5\n##END=", "ascii"),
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
        ("wl,a\n400,1\n401,oops\n402,3", "line 3: a 'oops' is not a number"),
        ("wl,a\n400,oops\n401,2\n402,3", "line 2: a 'oops' is not a number"),
        ("wl,a\n400,1\n401,2\n402,oops", "line 4: a 'oops' is not a number"),
        ("wl,a\n400,1\n4O1,2\n402,3", "line 3: wl '4O1' is not a number"),
        ("wl,a,b\n400,1,2\n401,2,3\n402,3", "line 4, does not have the 3 cells"),
        ("wl,a\n400,1,5\n401,2,5\n402,3,25", "more cells than their heading"),
        ("wl,a\n400,1\n401,2\n400,3", "line 4, repeats 400 nm"),
        ("wl,a\n0.4,1\n0.5,2", "not light in nm"),
        ("pixel,a\n0,1\n1,2\n2,3", "not light in nm"),
        ("wl,a,wl,b\n400,1,500,2\n401,2,501,3", "other wavelengths in column 3"),
        ("wl,a\n400,\n401,", "no readings"),
        ("\x00\x01PK\x03", "export it as text"),
        ("", "no rows"),
        ("wl,a\noops,1\n401,2\n402,3", "line 2: wl 'oops' is not a number"),
        ("wl,a,b\n400,1\n401,2,3\n402,3,4", "line 2, does not have the 3 cells"),
        ("wl,a\n400,0.5\n401,25%", "line 2: a '0.5' has no % sign"),
        ("Wavenumber (cm-1),a\n400,1\n500,2", "not light in nm"),
        ("counts,a\n400,1\n900,2\n500,3", "neither rises nor falls"),
        ("id,400,410,420\na,1,oops,3", "column 3: a 'oops' is not a number"),
        (JCAMP + "##XYDATA=(X++(Y..Y))\n400A2JK\n", "line 4, is compressed JCAMP-DX"),
        (JCAMP + "##NPOINTS=3\n##XYPOINTS=(XY..XY)\n400, 1\n401, 2\n", "2 points that should have 3"),
        (JCAMP.replace("NANOMETERS", "1/CM") + "##XYPOINTS=(XY..XY)\n400, 1\n401, 2\n", "not light in nm"),
    ],
)
def test_what_cannot_be_read_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"leaf\.txt.*{message}"):
        senses.read_spectra(saved(tmp_path, text))


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
def test_a_late_negative_reading_fills_the_blank_that_padded_the_others(tmp_path, separator):
    readings = np.where(np.arange(600) == 550, -0.25, 0.5)
    rows = "".join(f"{350 + at}{separator}{reading: .4f} \n" for at, reading in enumerate(readings))
    details = "VNIR channel 1 wavelength = 350 wavelength step = 1\n25 dark measurements taken\n\n"
    table = senses.read_spectra(saved(tmp_path, f"{details}Wavelength{separator}oak\n{rows}"))
    assert table["oak"].tolist() == readings.tolist()


@pytest.mark.parametrize("units", ["nm,%,%,%", ",%,%,%", "[nm],(AU),(AU),(AU)", "-,-,-,-", "nm,,,", "nm,R,R,R"])
@pytest.mark.parametrize("names", ["wl,s,m,l", "Aalto,oak,ash,elm", "wl,10,20,30"])
def test_a_row_of_units_leaves_the_names_as_they_are(tmp_path, names, units):
    table = senses.read_spectra(saved(tmp_path, f"{names}\n{units}\n400,1,2,3\n500,4,5,6"))
    assert table.to_dict("list") == dict(zip(names.split(",")[1:], [[1, 4], [2, 5], [3, 6]], strict=True))


@pytest.mark.parametrize(
    ("names", "results"),
    [
        ("wl,dark morph,pale morph,hybrid", ["dark morph", "pale morph", "hybrid"]),
        ("wl,dark,pale,reference leaf", ["dark", "pale", "reference leaf"]),
        ("W,D,S,P", ["P"]),
        ("wl,D,S,P", ["D", "S", "P"]),
        ("Reflectance,Dark,wl,Reference", ["Reflectance"]),
        ("wl,a (counts),b (%),c (counts)", ["b (%)"]),
        ("wl,Dark,Reference,Sample", []),
    ],
)
def test_a_result_is_known_by_whole_names_in_any_order(tmp_path, names, results):
    path = saved(tmp_path, f"{names}\n400,401,402,403\n500,501,502,503")
    assert senses.read_spectra(path).attrs["results"] == results


def test_a_result_is_known_by_its_arithmetic_in_any_column(tmp_path):
    path = saved(tmp_path, "Aalto;Tulos;Näyte;Pimeä;Vertailu\n400;20;30;10;110\n401;25;60;10;210")
    assert senses.read_spectra(path).attrs["results"] == ["Tulos"]


def test_the_blocks_of_a_jcamp_file_are_its_columns(tmp_path):
    values = {"DARK": "1500,5", "PROCESSED": "12,5", "REFERENCE": "30000,5"}
    blocks = [
        f"##TITLE= EXPORT: {name} SPECTRUM\n##XYPOINTS= (XY..XY)\n400,25, {value}\n401,25, {value}\n##END=\n"
        for name, value in values.items()
    ]
    table = senses.read_spectra(saved(tmp_path, "##TITLE= EXPORT\n##BLOCKS= 3\n" + "".join(blocks)))
    assert table.loc[401.25].tolist() == [1500.5, 12.5, 30000.5]
    assert table.attrs["results"] == ["PROCESSED SPECTRUM"]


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
