import pytest

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import read_examples
from evojax_sensory.senses.tables import read_columns

pytestmark = pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
BODY = "a,１.５,2\nb,3,4\na,5,6\n"


def saved(folder, text):
    (path := folder / "table.csv").write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "header",
    [
        "kind,dur,f1\n,ms,Hz",
        "kind,dur,f1\nname,ms,Hz",
        "kind,dur,f1\n,jiffies,cents",
        "kind,dur,f1\n-,[1/s],(arb)",
        "kind,dur,f1\n-,-,-",
        "kind,dur,f1\n,,Hz",
        ",sizes,sizes\nkind,dur,f1",
        "Year,2020,\nSite,3,\n\nkind,dur,f1",
        "kind,dur,f1,note",
        "```\nkind,dur,f1",
    ],
)
def test_rows_above_and_below_the_names_leave_them_as_they_are(tmp_path, header):
    table = read_columns(saved(tmp_path, f"{header}\n{BODY}"))
    assert table.to_dict("list") == {"kind": ["a", "b", "a"], "dur": [1.5, 3, 5], "f1": [2, 4, 6]}


def test_names_may_be_numbers_and_joined_files_may_repeat_them(tmp_path):
    assert list(read_columns(saved(tmp_path, "kind,400,500\n" + BODY))) == ["kind", "400", "500"]
    assert read_columns(saved(tmp_path, "kind,x,y\nc,0,0\nkind,x,y\n" + BODY))["x"].tolist() == [0, 1.5, 3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind,x\nc,oops\na,1\nb,2", "line 1 or 2 could be the header"),
        ("x,y\noops,3\n1,2\n3,4", "line 1 or 2 could be the header"),
        ("c,7,3,5\nd,1,2,3\ne,1,2,3", "no header"),
        ("x,y\n1,5,2,5\n3,5,4,5", "more cells than their heading"),
        ('kind,x,note\na,1,wet\nb,2,"\nc,3,"\nd,4,dry', "line 3, is not part of a table"),
        ("kind;x\na;950\nb;1.250", "may be a fraction or some thousands"),
        ("kind,x\na,1\nb,#DIV/0!\nc,#DIV/0!", "line 3: x '#DIV/0!' is not a number"),
    ],
)
def test_no_row_is_lost_or_misread_in_silence(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_columns(saved(tmp_path, text))


def examples(folder, labels, **options):
    rows = [f"{label},{number}" for number, label in enumerate(labels * 2)]
    return read_examples(saved(folder, "\n".join(["label,x", *rows])), **options).examples


@pytest.mark.parametrize("labels", [["ba", "na", "none", "null", "nan", "-", "?"], ["BA", "NA"], ["ba", "sum"]])
def test_labels_are_text(tmp_path, labels):
    found = examples(tmp_path, labels)
    assert found.names == tuple(sorted(labels))
    assert len(found.labels) == 2 * len(labels)


def test_doubtful_labels_are_named(tmp_path):
    with pytest.raises(InputError, match="'NA' may be a label or a missing one"):
        examples(tmp_path, ["oak", "NA"])
    with pytest.raises(InputError, match=r"'Red oak' and 'redoak'\. Set label_case"):
        examples(tmp_path, ["Red oak", "redoak", "ash"])
    with pytest.warns(Notice, match="different labels: 'i' and 'I'"):
        assert examples(tmp_path, ["i", "I"]).names == ("I", "i")


def test_a_speaker_is_one_however_spelt_and_identifiers_are_no_features(tmp_path):
    table = read_examples(saved(tmp_path, "speaker,ID_call,x\nAnn,1,5\nann,2,7\nBo,3,6\n"))
    assert (table.examples.groups, table.features) == (2, ("x",))
