"""Installs the project as a wheel and the example plug-in beside it, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_a_wheel_a_plug_in_and_a_broken_one(command, tmp_path):
    site = tmp_path / "site"
    source = tmp_path / "source"
    for folder in ("evojax_sensory", "tasks", "examples"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("build", "*.egg-info", "__pyc*"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([*install, source, source / "examples/plugin"], check=True)
    for checkout, package in {"evojax_sensory": "evojax_sensory", "tasks": "evojax_sensory_tasks"}.items():
        wanted = {path.relative_to(source / checkout) for path in (source / checkout).rglob("*.*")}
        assert all((site / package / path).exists() for path in wanted)
    assert not (site / "tasks").exists()

    broken = site / "broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[evojax_sensory.tasks]\nbroken = no_such_module:Task\n")
    installed = {"environment": {"PYTHONPATH": str(site)}}
    listing = command("tasks", **installed).stdout
    for part in ("tungara", "Tell a rough surface", "whisker-costs", "'broken' is broken"):
        assert part in listing
    assert "no_such_module" in command("run", "broken", "--out", "none", succeeds=False, **installed).stderr
    assert "failed" not in command("check", "whisker", **installed).stdout

    command("study", "whisker-costs", "--quick", "--out", "study", **installed)
    findings = pd.read_csv(tmp_path / "study/findings.csv")
    assert findings["verdict"].tolist() == ["reproduced", "reproduced", "measured"]
    assert command("status", "study", **installed).stdout.count("8 done") == 3
