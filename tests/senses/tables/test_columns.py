import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from evojax_sensory import InputError, Notice
from evojax_sensory.senses.tables import Column, read_table

COLUMNS = [
    Column("species", "text", required=True),
    Column("start_hz", "hz", ("initial frequency",)),
    Column("duration_s", "s"),
    Column("share", "share"),
]
EXPECTED = {"species": ["Rã verde", "b"], "start_hz": [1250, 900], "duration_s": [0.35, np.nan], "share": [0.5, 0.25]}
CLEAN = "species,start_hz,duration_s,share\nRã verde,1250,0.35,0.5\nb,900,,0.25\n"


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_table(path, COLUMNS)


def assert_as_expected(table):
    pd.testing.assert_frame_equal(table.reset_index(drop=True), pd.DataFrame(EXPECTED), check_dtype=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "sep=;\r\nCalls, 2019;;;\r\n;;;\r\nSPECIES;Start (Hz);Duration [ms];Share\r\n"
        "Rã verde;1.250;350,0;50%\r\n\r\nb;900;NA;0,25\r\n;;;",
        "share (%), Initial frequency in kHz,duration_s,Species,,\n50,1.25,.35, Rã verde ,,\n25,0.9,-,b,,\n",
        'species,start,duration,share\n,Hz,s,\nRã verde,"1,250",3.5E-01,0.5\nb,900,n/a,0.25\n',
        "species,start (Hz),duration_s,share\nname,Hz,sec,-\nRã verde,1250,0.35,0.5\nb,900,,0.25\n",
        '"" "start_hz" "duration_s" "share"\n"Rã verde" 1250 0.35 0.5\n"b" 900 NA 0.25\n',
        "species;start_hz;duration_s;share\nRã verde;1\u00a0250;0,35;0,5\n# checked\nb;900;;0,25\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, text, encoding):
    assert_as_expected(read(tmp_path, text, encoding))


def test_a_workbook_gives_the_sheet_that_has_the_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "calls.xlsx") as book:
        pd.DataFrame({"Notes": ["Recorded at night"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame(EXPECTED).to_excel(book, sheet_name="Calls", index=False, startrow=3, startcol=1)
    assert_as_expected(table := read_table(path, COLUMNS))
    assert table.index.tolist() == [5, 6]
    with pd.ExcelWriter(path, mode="a") as book:
        pd.DataFrame(EXPECTED).to_excel(book, sheet_name="Old", index=False)
    with pytest.raises(InputError, match="several sheets: Calls, Old"):
        read_table(path, COLUMNS)


@settings(max_examples=40)
@given(st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_grouping_and_decimal_mark(tmp_path_factory, numbers, marks):
    written = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    table = read(tmp_path_factory.mktemp("numbers"), "species;start_hz\n" + "".join(f"a;{x}\n" for x in written))
    np.testing.assert_allclose(table["start_hz"], numbers, atol=0.00501)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header that names"),
        ("species,start_hz\n", "no rows"),
        ("start_hz\n1", "no column species"),
        ("species,duration\na,300", "'duration' needs its unit"),
        ("species,strat_hz\na,300", "Is it start_hz"),
        ("species,start_hz,Start (kHz)\na,300,0.3", "start_hz twice"),
        ("species;start_hz\na;1,250", "line 2: start_hz '1,250' may be a fraction or some thousands"),
        ("species,start_hz\n\na,900\nb,high", "line 4: start_hz 'high' is not a number"),
        ("species,start_hz\na,inf", "not a number"),
        ("species,duration_s\na,0,35", "line 2, has more cells than the header"),
        ("species,start_hz\n,900", "line 2: species '' is missing"),
        ("species,duration_s\n,ms\na,300", "another unit below it"),
        ("species,duration (ticks)\na,300", "needs its unit"),
        ("species,start_hz\na,30%", "cannot be a percentage"),
        ("species;start_hz\na;1.250", "may be a fraction or some thousands"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_columns_that_are_not_used_are_mentioned(tmp_path):
    with pytest.warns(Notice, match="not used: locality, start_s"):
        assert list(read(tmp_path, "species,locality,start_s\na,here,3")) == ["species"]
