"""A short way through every dependency outside `senses`. CI runs it on the lowest versions that we declare."""

import numpy as np
import pytest
from typer.testing import CliRunner

from evojax_sensory import load
from evojax_sensory.cli._main import app

TASK = """
import jax, jax.numpy as jnp
from evojax_sensory import Score, Task, Yardstick, setting
from evojax_sensory.networks import FeedForward

class Echo(Task):
    level: float = setting(0.5, "what to answer", ge=0)

    def individual(self, key):
        return FeedForward((1, 2, 1), key=key)

    def score(self, network, stimuli, key):
        answer = network(jnp.ones(1))[0]
        return Score(-abs(answer - self.level), answer=answer)

    def yardstick(self, stimuli, key):
        return Yardstick(ideal=0.0, blind=-1.0)

    def read_probe(self, path):
        return [jnp.ones(1)]

    def answer_probe(self, network, stimulus):
        return {"answer": network(stimulus)[0]}
"""
STUDY = """
import numpy as np
from evojax_sensory.reports import bootstrap_estimate, paired_difference, proportion
from evojax_sensory.studies import POSITIVE, Arm, Claim, Study

class Echoes(Study):
    def arms(self):
        return {"pgpe": Arm(Echo, {"algorithm": "pgpe", "generations": 200}, {"level": [0.25, 0.75]})}

    def claims(self, results):
        low, high = results["pgpe"].runs_by_cell()
        estimates = paired_difference(high, low, "answer"), proportion([1, 1]), bootstrap_estimate(np.mean, [1, 2, 3])
        return [Claim(str(number), "", each, POSITIVE) for number, each in enumerate(estimates)]
"""


def printed(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.mark.parametrize("command", ["", *(each.callback.__name__ for each in app.registered_commands)])
def test_every_command_shows_its_help(command):
    assert "Usage:" in printed(*command.split(), "--help")


@pytest.mark.lowest
def test_a_study_is_run_reported_and_read(tmp_path):
    file, out = tmp_path / "echo.py", tmp_path / "out"
    file.write_text(TASK + STUDY)
    assert printed("study", file, "--out", out, "--set", "replicates=2").count(" reproduced") == 3
    assert "4 done" in printed("status", out)
    printed("report", out / "pgpe", "--task", file, "--pdf")
    assert "left out" not in (out / "pgpe/report.html").read_text()
    assert printed("probe", out / "pgpe", file, "--task", file, "--run", 1).count("echo.py#1,1,answer,0.7") == 1

    results = load(out / "pgpe", task=file)
    np.testing.assert_allclose(results.runs["answer"], results.runs["level"], atol=0.02)
    assert len(results.history.to_dataframe()) == 4 * 200
    assert results.history["mean_answer"].groupby("level").mean().shape == (2, 200)
