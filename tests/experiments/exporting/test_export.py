"""Exported networks are run by the manual's own lines, and compared with the originals."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from evojax_sensory import InputError, Notice, Score, Task, evolve, export
from evojax_sensory.cli._main import app
from evojax_sensory.networks import CTRNN, Elman, FeedForward, Link, ModCTRNN, Plan, Recurrent
from tests.test_docs import ROOT, blocks_of
from tests.toys import files_in

MANUAL = {block.title: block.code for block in blocks_of(ROOT / "docs/export.md")}
KEY = jr.key(0)
STIMULUS = np.random.default_rng(0).uniform(-1, 1, (20, 3)).astype(np.float32)
MIRRORED = Plan(("eye_L", "eye_R", "nose"), ("leg_L", "leg_R", "tail"), interneurons=2, links=24, mirror=True)
ODD_NAMES = Plan(("NA", 'a, "b" #1', "=é"), ("1", "T"), interneurons=1, links=6)


class Case(NamedTuple):
    function: str  # the manual's
    folder: Path
    stimulus: np.ndarray
    expected: np.ndarray


def pruned_elman():
    network = Elman(3, 4, 3, 2, key=KEY, spread=2.0, prunable=True)
    present = jnp.array([True, False, True, True]), jnp.array([False, True, True])
    return eqx.tree_at(lambda network: (network.features.present, network.context.present), network, present)


def pruned_feed_forward():
    network = FeedForward((3, 4, 4, 2), key=KEY, prunable=True, activation=jax.nn.softplus)
    present = [jnp.array([True, False, True, True]), jnp.array([False, True, True, False])]
    return eqx.tree_at(lambda network: [layer.present for layer in network.layers[:2]], network, present)


def modulated():
    """Links end on links, two deep, and one ends on a link that is absent."""
    links = [
        Link("NA", "1", 2, time=3),
        Link('a, "b" #1', "W1", -4, time=7),
        Link("N1", "W2", 3),
        Link("=é", "N1", 5),
        Link("N1", "W6", 9),
    ]
    network = ModCTRNN.built(ODD_NAMES, links, biases={"N1": 0.5, "T": -1})
    return eqx.tree_at(lambda network: network.time, network, jnp.array([0.0, -1.0, 1 / 3]))


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    networks = [
        ("elman", pruned_elman()),
        ("feed_forward", pruned_feed_forward()),
        ("feed_forward", FeedForward((3, 4, 1), key=KEY, activation=jax.nn.relu)),
        ("feed_forward", FeedForward((3, 1, 2), key=KEY, activation=lambda drive: drive)),
        ("recurrent", Recurrent(3, 4, 2, key=KEY)),
        ("ctrnn", CTRNN(MIRRORED, key=KEY)),
        ("ctrnn", ModCTRNN(MIRRORED, key=KEY)),
        ("ctrnn", modulated()),
        ("ctrnn", ModCTRNN.built(ODD_NAMES, [], biases={"T": 1})),
    ]
    cases = []
    for function, network in networks:
        stimulus = STIMULUS[0] if function == "feed_forward" else STIMULUS
        folder = export(network, tmp_path_factory.mktemp(function))
        output = eqx.filter_jit(network.__call__)(stimulus)
        cases.append(Case(function, folder, stimulus, np.asarray(output)))
    return cases


@pytest.fixture(scope="module")
def manual():
    functions = {}
    exec(MANUAL["networks.py"], functions)
    return functions


def test_the_manuals_numpy_gives_the_originals_outputs(cases, manual):
    for function, folder, stimulus, expected in cases:
        np.testing.assert_allclose(manual[function](folder, stimulus), expected, rtol=0, atol=1e-5, err_msg=str(folder))


def test_the_manuals_r_gives_the_originals_outputs(cases, tmp_path):
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs R")
    np.savetxt(tmp_path / "stimulus.txt", STIMULUS)
    lines = [MANUAL["networks.R"], 'x <- as.matrix(read.table("stimulus.txt"))']
    for case in cases:
        stimulus = "x[1, ]" if case.stimulus.ndim == 1 else "x"
        lines.append(f'cat(sprintf("%.12g", t({case.function}("{case.folder}", {stimulus}))), "\\n")')
    (tmp_path / "check.R").write_text("\n".join(lines), encoding="utf-8")
    done = subprocess.run(["Rscript", "check.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for case, line in zip(cases, done.stdout.splitlines(), strict=True):
        outputs = np.array(line.split(), float)
        np.testing.assert_allclose(outputs, case.expected.ravel(), rtol=0, atol=1e-5, err_msg=str(case.folder))


def test_a_wired_network_has_the_weights_and_times_that_it_was_built_with(tmp_path):
    export(modulated(), tmp_path)
    links = pd.read_csv(tmp_path / "links.csv")
    np.testing.assert_allclose(links["weight"], [2, -4, 3, 5, 9], rtol=1e-5)
    np.testing.assert_allclose(links["time"], [3, 7, 0.1, 0.1, 0.1], rtol=1e-5)
    assert links["working"].tolist() == [1, 1, 1, 1, 0]
    neurons = pd.read_csv(tmp_path / "neurons.csv")
    np.testing.assert_allclose(neurons["bias"], [0, -1, 0.5], rtol=1e-6)
    np.testing.assert_allclose(neurons["time"], [10**0.5, 0.1, 10], rtol=1e-5)  # on a log scale from 0.1 to 100


def test_a_pruned_unit_is_marked_and_has_no_weights(tmp_path):
    export(pruned_elman(), tmp_path)
    assert np.loadtxt(tmp_path / "feature_present.csv").tolist() == [1, 0, 1, 1]
    feedback = np.loadtxt(tmp_path / "feedback_weight.csv", delimiter=",")
    np.testing.assert_array_equal(feedback != 0, np.outer([1, 0, 1, 1], [0, 1, 1]))


class Doubled(FeedForward):
    def __call__(self, stimulus):
        return 2 * super().__call__(stimulus)


class Head(eqx.Module):
    brain: FeedForward
    ears: jax.Array


def test_networks_are_found_inside_an_animal_and_the_rest_is_labelled_as_plain(tmp_path, manual):
    brain = pruned_feed_forward()
    ears = jnp.arange(24.0).reshape(2, 3, 4)
    animal = {
        "head": Head(brain, ears),
        "../tail": brain,
        "own": Doubled((3, 1), key=KEY),
        "pair": jax.tree.map(lambda array: jnp.stack([array, array]), brain),
        "relaid": eqx.tree_at(lambda network: network.layers[0], brain, eqx.nn.Lambda(jnp.sin)),
        "word": "shark",
        "key": KEY,
        "A": 1.5,
        "a": 2.5,
    }
    with pytest.warns(Notice, match="plain arrays.*head.ears.*own.layers.0.weight.*pair.layers"):
        folder = export(animal, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {path.name for path in folder.iterdir()} == {"README.txt", "arrays", "head.brain", "_._tail"}
    np.testing.assert_allclose(
        manual["feed_forward"](folder / "head.brain", STIMULUS[0]), brain(STIMULUS[0]), atol=1e-5
    )
    np.testing.assert_array_equal(np.loadtxt(folder / "arrays/head.ears.csv", delimiter=",").reshape(2, 3, 4), ears)
    assert [np.loadtxt(folder / f"arrays/{name}.csv") for name in ("A", "a_")] == [1.5, 2.5]
    readme = (folder / "README.txt").read_text()
    assert "head.ears, of the shape (2, 3, 4)" in readme
    assert readme.endswith("left out:\n\n    relaid.layers.0.fn\n    word\n")


def test_an_unknown_activation_is_never_taken_for_a_known_one(tmp_path):
    with pytest.warns(Notice, match="activation of its own"):
        export(FeedForward((3, 4, 1), key=KEY, activation=jax.nn.relu6), tmp_path)
    assert (tmp_path / "activation.txt").read_text() == "custom\n"


class Sum(Task):
    hidden: int = 2

    def individual(self, key):
        return FeedForward((3, self.hidden, 1), key=key)

    def score(self, network, stimuli, key):
        return Score(network(jnp.ones(3))[0])


@pytest.fixture(scope="module")
def results():
    return evolve(Sum(), sweep={"hidden": [1, 2]}, generations=2, population=4, replicates=2)


def test_the_command_exports_champions_of_different_shapes(results, tmp_path, manual):
    arguments = ["export", results.folder, "--out", tmp_path, "--task", f"{__file__}:Sum", "--run", 3, "--run", 0]
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.stdout == f"{tmp_path}\n"
    champions = pd.read_csv(tmp_path / "champions.csv")
    assert champions[["run", "hidden"]].to_numpy().tolist() == [[0, 1], [3, 2]]
    for row in champions.itertuples():
        assert manual["feed_forward"](tmp_path / f"run-{row.run}", np.ones(3)) == pytest.approx(row.fitness, abs=1e-5)


def test_what_cannot_be_exported_is_refused_before_anything_is_written(results, tmp_path):
    (tmp_path / "README.txt").write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="holds other files"):
        results.export(tmp_path)
    with pytest.raises(InputError, match="holds other files"):
        export(results.champion(0), tmp_path)
    with pytest.raises(InputError, match="is a file"):
        results.export(tmp_path / "README.txt")
    with pytest.raises(InputError, match="no run 4"):
        results.export(tmp_path / "new", runs=[0, 4])
    with pytest.raises(InputError, match=r"use results\.export"):
        export(results, tmp_path / "new")
    assert files_in(tmp_path) == before
    assert not (tmp_path / "new").exists()
