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

import pytest

import evojax_sensory

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        page.name
        for page in sorted(ROOT.glob("docs/*.md"))
        if "```sh" in page.read_text() or "```python" in page.read_text()
    ],
)
def test_the_manuals_examples_run(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, title, code in BLOCK.findall((ROOT / "docs" / page).read_text()):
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
