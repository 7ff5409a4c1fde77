import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import special, stats
from scipy.cluster import hierarchy

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import read_clade, read_tree

TREE = "((Rana_a:1,'Rana b':2):1,C:3);"
TABLE = "species,start_hz,duration_ms,half_frequency_ms\nrana a,1000,300,200\nRana_b,800,500,20\nC,600,200,30\n"


def written(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return [folder / name for name in files]


@pytest.mark.parametrize(
    ("newick", "root", "inner"),
    [
        # The root is the mean of its two neighbours and the inner node that of its three: r = (n + 10)/2 and
        # n = (1 + 3 + r)/3.
        ("((A,B),C);", 6.8, 3.6),
        # With weights of 1/length: r = (n + 10/3)/(4/3) and n = (1 + 3/2 + r)/(5/2).
        ("((A:1,B:2)98:1,C:3):0.5;", 65 / 14, 20 / 7),
        ("[a comment] (((A:1,\nB:2):0.5):0.5,C:3)", 65 / 14, 20 / 7),
        (
            "#NEXUS\nbegin trees;\ntranslate 1 A, 2 B, 3 C;\ntree t = [&R] ((1:1,2:2)[&p=1]:1,3:3);\nend;",
            65 / 14,
            20 / 7,
        ),
        ("((A:0,B:2):1,C:3);", 3.25, 1),
    ],
)
def test_reconstruction_agrees_with_trees_solved_by_hand(tmp_path, newick, root, inner):
    tree = read_tree(*written(tmp_path, tree=newick))
    states = tree.reconstruct(np.array([[{"A": 1}.get(name, {"B": 3, "C": 10}.get(name))] for name in tree.tips]))
    np.testing.assert_allclose(states[tree.lineage("B"), 0], [root, inner, 3], rtol=1e-6)


@settings(max_examples=25)
@given(st.integers(2, 30), st.integers(0, 2**31))
def test_reconstruction_is_the_least_squares_solution_on_random_trees(tmp_path_factory, tips, seed):
    random = np.random.default_rng(seed)

    def newick(node):
        inside = f"t{node.id}" if node.is_leaf() else f"({newick(node.left)},{newick(node.right)})"
        return f"{inside}:{random.uniform(0.1, 3)}"

    text = newick(hierarchy.to_tree(hierarchy.linkage(random.normal(size=(tips, 3))))) + ";"
    tree = read_tree(*written(tmp_path_factory.mktemp("tree"), tree=text))
    values = random.normal(size=(tips, 2))
    nodes, leaves = np.eye(len(tree.parents)), list(tree.tips.values())
    changes = (nodes[1:] - nodes[tree.parents[1:]]) / np.sqrt(tree.lengths[1:, None])
    inner = np.setdiff1d(range(len(nodes)), leaves)
    best = np.linalg.lstsq(changes[:, inner], -changes[:, leaves] @ values)[0]
    np.testing.assert_allclose(tree.reconstruct(values)[inner], best, atol=1e-9)


def test_the_mirrored_history_has_equal_steps_the_same_end_and_possible_calls(tmp_path):
    clade = read_clade(*written(tmp_path, tree=TREE, table=TABLE))
    mimetic, mirrored = (
        list(history("rana_B").values()) for history in (clade.mimetic_history, clade.mirrored_history)
    )
    assert mimetic[-1] == mirrored[-1] == clade.calls["Rana b"]
    assert mimetic[0].start_hz == pytest.approx(5700 / 7)
    assert mirrored[0].start_hz == pytest.approx(800**2 / mimetic[0].start_hz)
    steps = [np.diff([clade.space.place(call) for call in calls], axis=0) for calls in (mimetic, mirrored)]
    np.testing.assert_allclose(steps[0], -steps[1], atol=1e-9)
    assert 2 * mimetic[-1].half_frequency_s < mimetic[0].half_frequency_s  # so a plain reflection would be negative
    assert all(call.sound().duration > call.half_frequency_s > 0 for call in mirrored)


def test_the_call_space_is_the_principal_components(tmp_path):
    clade = read_clade(*written(tmp_path, tree=TREE, table=TABLE))
    stretched = np.c_[np.log([1000, 800, 600]), np.log([0.3, 0.5, 0.2]), special.logit([2 / 3, 0.04, 0.15])]
    left, sizes, _ = np.linalg.svd(stats.zscore(stretched, ddof=1))
    places = [clade.space.place(call) for call in clade.calls.values()]
    np.testing.assert_allclose(np.abs(places), np.abs(left * sizes), atol=1e-7)
    np.testing.assert_allclose(clade.space.explained, sizes**2 / 6, atol=1e-9)


def test_a_species_with_several_rows_has_their_mean(tmp_path):
    with pytest.warns(Notice, match="several rows for c"):
        clade = read_clade(*written(tmp_path, tree=TREE, table=TABLE + "c,700,200,30"))
    assert clade.calls["C"].start_hz == 650


@pytest.mark.parametrize(
    ("tree", "table", "message"),
    [
        (TREE, TABLE.replace("C,", "D,"), "tree has no tip for D"),
        ("(Rana_a,C);", TABLE, "no tip for Rana_b. Its nearest name to Rana_b is Rana a"),
        ("((Rana_a,Rana_b),(C,c));", TABLE, "more than one tip for"),
        (TREE, TABLE.replace("800", ""), "line 3: Rana_b has no start_hz"),
        (TREE, TABLE.replace("200,30", "200,300"), r"line 4 \(C\): A whine"),
        (TREE, TABLE.replace("1000", "1.0"), r"line 2 \(rana a\): The setting start_hz"),
        (TREE, "species\nC", "no call parameter"),
        (TREE[1:], TABLE, "is not a Newick"),
        (TREE + TREE, TABLE, "should hold one tree"),
        ("", TABLE, "should hold one tree"),
        (TREE.replace(":3", ""), TABLE, "branch lengths are missing"),
        ("(" * 3000 + "A" + "".join(f",t{n})" for n in range(3000)) + ";", TABLE, "nested too deeply"),
    ],
    ids=range(12),
)
def test_a_tree_and_a_table_that_cannot_be_used_say_why(tmp_path, tree, table, message):
    with pytest.raises(InputError, match=message):
        read_clade(*written(tmp_path, tree=tree, table=table))
