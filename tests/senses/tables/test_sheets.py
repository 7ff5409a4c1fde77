import zipfile

import openpyxl
import pytest

from evojax_sensory import InputError
from evojax_sensory.senses.tables import Column, read_columns, read_table

SHARE = [Column("share", "share")]


def workbook(folder, heading, value, number_format="General"):
    book = openpyxl.Workbook()
    book.active["A1"] = heading
    book.active["A2"] = value
    book.active["A2"].number_format = number_format
    book.save(path := folder / "book.xlsx")
    return path


def open_document(folder, heading, cell):
    spaces = "office", "table", "text"
    declared = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in spaces)
    first = f'<table:table-cell office:value-type="string"><text:p>{heading}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{each}</table:table-row>" for each in (first, f"<table:table-cell {cell}/>"))
    body = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path := folder / "book.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {declared}><office:body>{body}</office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize(
    ("heading", "value", "number_format"),
    [
        ("share (%)", 0.25, "0%"),
        ("share", 0.25, "0.00%"),
        ("share (%)", 25, "General"),
        ("share", 25, '0"%"'),
        ("share", 0.25, "0.00"),
    ],
)
def test_a_quarter_is_a_quarter_however_it_is_formatted(tmp_path, heading, value, number_format):
    assert read_table(workbook(tmp_path, heading, value, number_format), SHARE)["share"].tolist() == [0.25]


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#VALUE!"])
@pytest.mark.parametrize("kind", ["share", "text"])
def test_an_error_cell_is_refused_and_not_taken_for_an_empty_one(tmp_path, error, kind):
    with pytest.raises(InputError, match=f"line 2: share '{error}'"):
        read_table(workbook(tmp_path, "share", error), [Column("share", kind)])


def test_a_workbook_that_hides_its_formats_is_refused_only_where_they_matter(tmp_path):
    quarter = 'office:value-type="percentage" office:value="0.25"'
    assert read_table(open_document(tmp_path, "share", quarter), SHARE)["share"].tolist() == [0.25]
    with pytest.raises(InputError, match=r"Save it as \.xlsx or CSV"):
        read_table(open_document(tmp_path, "share (%)", quarter), SHARE)


def test_a_damaged_workbook_is_called_one(tmp_path):
    (path := tmp_path / "book.xlsx").write_text("share\n0.25")
    with pytest.raises(InputError, match="not a workbook"):
        read_columns(path)
