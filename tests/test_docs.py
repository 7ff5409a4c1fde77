"""Runs the examples in the manual, page by page, and those in docstrings."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

import evojax_sensory
import evojax_sensory_tasks
from evojax_sensory._catalogue import registered

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}
REHEARSAL = re.compile(r"evojax-sensory study [\w-]+ --quick --out \S+\n")


class Block(NamedTuple):
    language: str
    title: str  # the name of a file to write, in place of running the code
    code: str


def blocks_of(page):
    return [Block(*groups) for groups in BLOCK.findall(page.read_text())]


def examples():
    """A page's blocks go together, but a study that stands alone is a test of its own.

    Studies are `thorough` here, because the tasks' own tests already take each as far as its claims.
    """
    for page in sorted(ROOT.glob("docs/*.md")):
        blocks = blocks_of(page)
        studies = [block for block in blocks if REHEARSAL.fullmatch(block.code)]
        others = [block for block in blocks if block not in studies]
        if any(block.language in RUNNERS for block in others):
            has_study = any(block.code.startswith("evojax-sensory study tungara-history") for block in others)
            yield pytest.param(others, id=page.name, marks=[pytest.mark.thorough] if has_study else [])
        for study in studies:
            yield pytest.param([study], id=f"{page.name}-study", marks=pytest.mark.thorough)


def run_blocks(blocks, folder):
    """Gives what they printed."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, title, code in blocks:
        if title:
            (folder / title).write_text(code)
        elif language == "r" and not shutil.which("Rscript"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs R with ncdf4")
        elif language in RUNNERS:
            command = [*RUNNERS[language], code]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            printed += done.stdout
    return printed


@pytest.mark.slow
@pytest.mark.parametrize("blocks", list(examples()))
def test_the_manuals_examples_run(blocks, tmp_path):
    run_blocks(blocks, tmp_path)


def test_the_readmes_task_learns():
    (task,) = [block for block in blocks_of(ROOT / "README.md") if block.language == "python"]
    names = {}
    exec(task.code, names)
    assert (names["results"].runs["error"] < 0.05).all()  # a founder's is about 9


@pytest.mark.slow
def test_the_readmes_commands_work_on_recordings(tmp_path, field_data):
    (tmp_path / "other_frogs").mkdir()
    shutil.copy(next(field_data.rglob("physalaemus_cuvieri.wav")), tmp_path / "my_frog.wav")
    shutil.copy(next(field_data.rglob("physalaemus_centralis.wav")), tmp_path / "other_frogs")
    commands = [block for block in blocks_of(ROOT / "README.md") if block.code.startswith("evojax-sensory")]
    printed = run_blocks(commands, tmp_path)
    assert (tmp_path / "frog/report.html").is_file()
    assert "stimulus,run,output,response,file,name,replicate\nphysalaemus_centralis.wav#1,0,call," in printed


def modules_with_examples():
    for package in (evojax_sensory, evojax_sensory_tasks):
        (folder,) = package.__path__
        for file in sorted(Path(folder).rglob("*.py")):
            if ">>> " in file.read_text():
                parts = file.relative_to(folder).with_suffix("").parts
                yield ".".join([package.__name__, *parts]).removesuffix(".__init__")


@pytest.mark.parametrize("module", list(modules_with_examples()))
def test_docstring_examples_give_what_they_show(module):
    outcome = doctest.testmod(importlib.import_module(module))
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_manuals_verdicts_are_those_of_the_findings():
    made = subprocess.run([sys.executable, ROOT / "scripts/claims.py"], capture_output=True, check=True).stdout
    assert made == (ROOT / "docs/claims.md").read_bytes()
    rows = re.findall(
        r"^\| `([\w.-]+)`.*\| \**([a-z ]+)\** \|$",
        "".join(p.read_text() for p in ROOT.glob("docs/*.md") if p.stem != "claims"),
        re.M,
    )
    findings = {path.stem: pd.read_csv(path) for path in ROOT.glob("docs/findings/*.csv")}
    assert set(findings) == set(registered("studies"))
    assert {pair for table in findings.values() for pair in zip(table["claim"], table["verdict"], strict=True)} <= set(
        rows
    )
