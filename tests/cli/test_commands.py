import io
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from evojax_sensory import load
from evojax_sensory.senses import FrogCall

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_help_and_importing_the_package_leave_jax_alone():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "evojax_sensory", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "probe" in done.stdout
    assert "typer" in imported
    assert not imported & {"jax", "numpy"}


def test_the_version_is_the_one_to_cite_and_needs_no_jax(command):
    version = tomllib.loads((EXAMPLES.parent / "pyproject.toml").read_text())["project"]["version"]
    done = command("--version", environment={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == f"evojax-sensory {version}\n"
    assert " typer\n" in done.stderr
    assert " jax\n" not in done.stderr
    assert f"version: {version}" in (EXAMPLES.parent / "CITATION.cff").read_text().splitlines()


def test_importing_every_part_changes_no_setting_and_does_not_start_jax():
    code = """if True:
        import jax, evojax_sensory
        before = dict(jax.config.values)
        from evojax_sensory import *
        import evojax_sensory_tasks.tungara
        assert before.items() <= jax.config.values.items()
        configure(3)
        assert len(jax.devices("cpu")) == 3
    """
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


def test_configuring_too_late_is_said_once():
    code = "import jax; jax.devices(); from evojax_sensory import configure; configure(3); configure(3)"
    environment = {"JAX_PLATFORMS": "cpu"}
    done = subprocess.run([sys.executable, "-W", "always", "-c", code], capture_output=True, text=True, env=environment)
    assert done.stderr.count("JAX had already started") == 1


def test_tasks_lists_names_and_settings(command):
    assert "tungara" in command("tasks").stdout
    row = next(line for line in command("tasks", "tungara").stdout.splitlines() if "whine.start_hz" in line)
    assert row.split()[1:4] == ["900.0", "Hz", "frequency"]


def test_run_probe_and_run_again_from_the_stored_experiment(command, tmp_path):
    soundfile.write(tmp_path / "=frog.wav", np.tile(np.pad(FrogCall().sound(8000).samples, 2000), 2) / 2, 8000)
    done = command("run", "tungara", "--set", "call==frog.wav", "--generations", 3, "--replicates", 2, "--out", "out")
    assert "left" in done.stderr
    page = (tmp_path / done.stdout.splitlines()[-1]).read_text()
    for part in ("What the networks heard", "Fitness over generations", "Responses to call and noise", "=frog.wav#2"):
        assert part in page
    table = pd.read_csv(io.StringIO(command("probe", "out", "=frog.wav").stdout))
    assert list(table) == ["stimulus", "run", "output", "response", "file", "name", "replicate"]
    assert table["stimulus"].tolist() == ["'=frog.wav#1"] * 2 + ["'=frog.wav#2"] * 2
    command("run", "out/experiment.toml", "--out", "again")
    assert (tmp_path / "again/runs.csv").read_text() == (tmp_path / "out/runs.csv").read_text()


@pytest.mark.filterwarnings("ignore:.*read only as far")
def test_the_readmes_task_runs_as_a_script_and_as_a_task_without_its_own_call_to_evolve(command, tmp_path):
    script = (EXAMPLES.parent / "README.md").read_text().partition("```python\n")[2].partition("```")[0]
    subprocess.run([sys.executable, "-c", f"{script}assert results.runs['error'].max() < 0.01"], check=True)
    (tmp_path / "tuning.py").write_text(script.replace("seed=0", "out='stray'"))
    command("run", "tuning.py", "--set", "cost=0.1", "--replicates", 3, "--out", "out")
    assert not (tmp_path / "stray").exists()
    champion = load(tmp_path / "out", task=tmp_path / "tuning.py").champion(2)
    np.testing.assert_allclose(champion["w"], [0.95] + [0] * 7, atol=0.03)  # the lasso's closed form


def first_number(line):
    word = line.removeprefix("throughput").split()[0]
    return float(word.replace(",", ""))


def test_bench_gives_throughput_compile_time_and_memory(command):
    lines = command("bench", EXAMPLES / "tuning.py", "--replicates", 2).stdout.splitlines()
    assert "2 runs of 128" in lines[0]
    generations_per_second = first_number(lines[2])
    lifetimes_per_second = first_number(lines[3])
    assert lifetimes_per_second == pytest.approx(256 * generations_per_second, rel=0.01)
    assert [line.split()[-1] for line in (lines[1], lines[4])] == ["s", "MB"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tungara", "--set", "call=missing.wav"], "missing.wav cannot be opened"),
        (["tungara", "--set", "call=empty.wav"], "empty.wav is empty"),
        (["tungara", "--set", "call=silent.wav"], "silent.wav is silent"),
        (["tungara", "--set", "call=hiss.wav"], "No call was found"),
        (["tungara", "--set", "call=text.wav"], "text.wav is not a sound file"),
        (["tungara", "--set", "cal=hiss.wav"], "Did you mean 'call'"),
        (["tungara", "--set", "call"], "NAME=VALUE"),
        (["tungara", "--population", 10**9], "Reduce population"),
        (["tungra"], "Did you mean 'tungara'"),
        (["broken.py"], "broken.py, line 2: NameError"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, tmp_path, arguments, message):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not a frog")
    (tmp_path / "broken.py").write_text("\nfrog")
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, 80_000), 8000)
    done = command("run", *arguments, "--out", "out", succeeds=False)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_the_list_of_tasks_needs_no_jax(command):
    done = command("tasks", environment={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Tell a frog's call from noise" in done.stdout
    assert " typer\n" in done.stderr
    assert " jax\n" not in done.stderr


def test_the_electric_sense_is_short_and_its_price_prunes_it(command, tmp_path):
    example = EXAMPLES / "electroreception.py"
    assert len(example.read_text().splitlines()) < 60
    command("run", example, "--sweep", "costs.neurons=0,0.1", "--replicates", 2, "--out", "sharks")
    runs = pd.read_csv(tmp_path / "sharks/runs.csv")
    assert runs["miss"].max() < 0.15
    assert runs["neurons"][1::2].max() < runs["neurons"][::2].min()
    assert "Where the pores lie" in (tmp_path / "sharks/report.html").read_text()
