"""Tables as R, NumPy and spreadsheets leave them."""

import numpy as np
import pytest

from evojax_sensory import Notice
from evojax_sensory.senses import read_examples, read_reflectances
from evojax_sensory.senses.tables import Column, read_columns, read_table

POINTS = [[300, 20], [400, 35], [500, 30]]


def saved(tmp_path, text):
    (path := tmp_path / "table.txt").write_text(text)
    return path


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_numpy_writes_its_header_as_a_comment(tmp_path, separator):
    np.savetxt(path := tmp_path / "table.txt", POINTS, delimiter=separator, header=f"A walk\nx{separator}y")
    assert read_table(path, [Column("x"), Column("y")]).to_numpy().tolist() == POINTS
    assert read_columns(path)[["x", "y"]].to_numpy().tolist() == POINTS


def test_a_comment_does_not_displace_a_header(tmp_path):
    assert list(read_columns(saved(tmp_path, "# first,second\nx,y\n1,2\n3,4\n"))) == ["x", "y"]


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_r_writes_no_name_above_its_row_names(tmp_path, separator):
    path = saved(tmp_path, '"wl" "leaf"\n"101" 300 20\n"201" 400 35\n"301" 500 30\n'.replace(" ", separator))
    assert read_reflectances(path, scale="percent").to_dict() == {"leaf": {300: 0.2, 400: 0.35, 500: 0.3}}
    assert read_table(path, [Column("wl"), Column("leaf")]).to_numpy().tolist() == POINTS


@pytest.mark.parametrize(
    ("header", "features"), [("X,pitch", ("pitch",)), ("...1,pitch", ("pitch",)), ("X,Y", ("X", "Y"))]
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_row_numbers_that_r_has_named_are_no_feature(tmp_path, header, features):
    assert read_examples(saved(tmp_path, f"{header}\n1,20\n2,35\n3,30\n")).features == features


def test_statistics_below_a_table_are_no_examples(tmp_path):
    rows = "call,pitch\nwhine,20\nchuck,40\n"
    with pytest.warns(Notice, match="left out: 'Mean', 'SD'"):
        assert read_columns(saved(tmp_path, rows + "\nMean,30\nSD,14\n"))["pitch"].tolist() == [20, 40]
    assert len(read_columns(saved(tmp_path, rows + "Max,25\n"))) == 3
    assert len(read_table(saved(tmp_path, rows + "mean,30\n"), [Column("call", "text"), Column("pitch")])) == 3


@pytest.mark.parametrize(
    ("names", "kept"),
    [("Mean (%),Standard deviation (%)", 1), ("petal,petal_sd", 1), ("mean.petal,se.petal", 1), ("ND,SD", 2)],
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_the_spread_about_a_mean_is_no_spectrum(tmp_path, names, kept):
    path = saved(tmp_path, f"wl,{names}\n300,20,3\n400,35,4\n500,30,2\n")
    assert list(read_reflectances(path, scale="percent")) == names.split(",")[:kept]
    assert read_reflectances(path, names.split(",")[1], "percent").iloc[0, 0] == 0.03
