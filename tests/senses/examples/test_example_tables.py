import numpy as np
import pytest
from scipy import stats

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import (
    read_examples,
)
from evojax_sensory.senses.tables import read_columns

ROWS = [f"{'iI'[n % 2]},s{n // 4},{n},{200.5 + n * n},{900 - n},7,x" for n in range(12)]
CLEAN = "\n".join(["Vowel,Speaker,ID,F1 (Hz),F2 (Hz),room,note", *ROWS])


def saved(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        f"{CLEAN}\nTotal,s9,66,2912,10734,84,x",
        f"Vowels, 2020,,,,,\n\n{CLEAN}\n,,,,,,\n",
    ],
)
def test_a_table_gives_its_measurements_however_it_is_saved(tmp_path, text):
    with pytest.warns(Notice, match="not used: ID, room, note"):
        table = read_examples(saved(tmp_path, text))
    assert (table.features, table.examples.names, table.examples.groups) == (("F1 (Hz)", "F2 (Hz)"), ("I", "i"), 3)
    np.testing.assert_allclose(
        table.examples.vectors[:, 0], stats.zscore(np.arange(12) ** 2)[table.examples.order], rtol=1e-5
    )


def test_a_row_with_an_empty_cell_is_named_and_left_out(tmp_path):
    with pytest.warns(Notice) as notices:
        assert len(read_examples(saved(tmp_path, CLEAN.replace("204.5", ""))).values) == 11
    assert "F1 (Hz), on lines 4" in " ".join(str(notice.message) for notice in notices)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("204.5", "2o4"), {}, "line 4: F1"),
        (CLEAN, {"label": "vowl"}, "no column"),
        (CLEAN, {"features": ("note",)}, "line 2: note should hold numbers"),
        (CLEAN, {"features": ("room",)}, "0 columns of measurements"),
        (CLEAN.replace("ID", "species"), {}, "could be Vowel or species"),
        (CLEAN.replace("room", "value").replace("898,7", "898,-7"), {}, "line 4: a value is -7"),
        (CLEAN.replace("room", "ID"), {}, "2 columns called 'ID'"),
        ("\n".join(ROWS), {}, "no header"),
        ("", {}, "holds no table"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(tmp_path, text), **options)


def test_one_column_with_decimal_commas_is_not_two(tmp_path):
    assert read_columns(saved(tmp_path, "x\n1,5\n2,25\n"))["x"].tolist() == [1.5, 2.25]
    assert read_columns(saved(tmp_path, "x,y\n1,5\n2,25\n"))["y"].tolist() == [5, 25]
