import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import read_clade, read_tree

BY_NAME = "TREE t = ((a:1,b:2):1,c:3);"
BY_NUMBER = "TREE t = ((1:1,2:2):1,3:3);"


def saved(folder, text):
    (path := folder / "tree").write_text(text)
    return path


def depths(tree):
    return {name: tree.lengths[tree.lineage(name)].sum() for name in tree.tips}


@pytest.mark.parametrize(
    "text",
    [
        f"#NEXUS\nBEGIN TAXA; TAXLABELS a b c; END; BEGIN TREES; {BY_NAME} END;",
        f"#NEXUS\nBEGIN TAXA; TAXLABELS a b c; END; BEGIN TREES; {BY_NUMBER} END;",
        f"#NEXUS\nBEGIN TAXA; DIMENSIONS NTAX=2; TAXLABELS a b c; END; BEGIN TREES; {BY_NAME} ENDBLOCK;",
        f"#NEXUS\nBEGIN TREES; TITLE 'x; y'; LINK Taxa = gone; TRANSLATE 1 a, 2 b, 3 c,; {BY_NUMBER} END;",
        f"[Ann's; [nested] note]\n#NEXUS\nBEGIN TREES; {BY_NAME.replace('TREE', 'UTREE')} END;",
        "#nexus\nbegin trees; tree * s0 [&lnP=-3] = [&R] ((a[&r={1,2}]:1,b:[&x=1]2):1,c:3); end;\nbegin x; a=#",
        "(((a:0.5,x:1):0.5,b:2):1,(c:2,y:1):1);",
        "[&U] (x:1,y:1,((a:1,b:2):1,c:3):5);",
    ],
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_other_programs_files_and_larger_trees_give_the_same_tree(tmp_path, text):
    tree = read_tree(saved(tmp_path, text), ["A", "b", "c"])
    assert depths(tree) == {"a": 2, "b": 3, "c": 3}
    assert len(tree.parents) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#NEXUS\nBEGIN TAXA; TAXLABELS a b c", "one tree, but has 0"),
        (f"#NEXUS\nBEGIN TREES; {BY_NAME} {BY_NAME} END;", "but has 2. Keep one"),
        ("#NEXUS\nBEGIN TREES; TREE t = ((a,b),c", "not a Newick or NEXUS tree"),
        ("#NEXUS\nBEGIN TREES; TREE t = [&U] (a,b,(c,d)); END;", "marked as unrooted"),
        ("<phyloxml/>", "is XML"),
        ("(a_b,'a_b',c);", "more than one tip for a b"),
    ],
)
def test_a_tree_that_cannot_be_used_gives_the_true_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_tree(saved(tmp_path, text))


def test_a_published_tree_is_pruned_to_the_table_and_keeps_its_distances(field_data, tmp_path):
    path = field_data / "clade/amphibia.tre"
    calls = pd.read_csv(field_data / "clade/phyllomedusa_calls.csv", encoding="latin-1").groupby("sp")["df"].median()
    calls.rename("start_hz").to_csv(tmp_path / "calls.csv")
    with pytest.warns(Notice, match=r"amphibia\.tre is pruned to the 15 species in use, of its 2,871\.$"):
        clade = read_clade(path, tmp_path / "calls.csv")
    assert clade.calls["Phyllomedusa camba"].start_hz == pytest.approx(750)
    whole = depths(read_tree(path))
    lost = [whole[name] - depth for name, depth in depths(clade.tree).items()]
    np.testing.assert_allclose(lost, lost[0])  # only the way from the old root to the new


def test_a_message_about_many_species_is_short(tmp_path):
    with pytest.raises(InputError, match=r"no tip for s0, s1, s2, s3, s4 and 2995 more\. Spell"):
        read_tree(saved(tmp_path, "(a,b);"), [f"s{number}" for number in range(3000)])
