"""Runs the examples in the manual, page by page, and those in docstrings."""

import doctest
import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import evojax_sensory
from evojax_sensory.experiments import registered

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}
REHEARSAL = re.compile(r"evojax-sensory study [\w-]+ --quick --out \S+\n")


def examples():
    """A page's blocks go together, but a study that stands alone is a test of its own."""
    for page in sorted(ROOT.glob("docs/*.md")):
        blocks = BLOCK.findall(page.read_text())
        others = [block for block in blocks if not REHEARSAL.fullmatch(block[2])]
        if any(language in RUNNERS for language, _, _ in others):
            has_study = any(code.startswith("evojax-sensory study tungara-history") for _, _, code in others)
            yield pytest.param(others, id=page.name, marks=[pytest.mark.thorough] * has_study)
        for block in (block for block in blocks if block not in others):
            yield pytest.param([block], id=f"{page.name}-study", marks=pytest.mark.thorough)


@pytest.mark.slow
@pytest.mark.parametrize("blocks", list(examples()))
def test_the_manuals_examples_run(blocks, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, title, code in blocks:
        if title:
            (tmp_path / title).write_text(code)
        elif language == "r" and not shutil.which("Rscript"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs R with ncdf4")
        elif language in RUNNERS:
            done = subprocess.run(
                [*RUNNERS[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


def test_docstring_examples_give_what_they_show():
    names = [each.name for each in pkgutil.walk_packages(evojax_sensory.__path__, "evojax_sensory.")]
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in names if not name.endswith("__main__")]
    assert sum(each.attempted for each in outcomes) > 5
    assert sum(each.failed for each in outcomes) == 0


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
