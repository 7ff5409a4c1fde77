"""A study's report says that failed runs are left out, so its claims must leave them out."""

import itertools
from unittest.mock import Mock

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
import pytest

from evojax_sensory import Notice, Results, Score
from evojax_sensory._catalogue import registered
from evojax_sensory.engine import Run, _keys
from evojax_sensory.errors import RunsFailed
from evojax_sensory.reports import median_run, paired_difference
from evojax_sensory.studies import Arm, Study, _running, for_finished, run_study
from evojax_sensory.task import FOCAL
from evojax_sensory_tasks.path_integration import _study as ants
from tests.toys import Peak

REPLICATES = 4


def doom_one_replicate_of_each_arm(monkeypatch):
    """It fails in its second generation, and is another one from arm to arm."""
    make_runner = _running.Runner
    step = Run.step
    replicates = itertools.cycle(range(REPLICATES))

    def doomed_runner(experiment, folder):
        doomed_key = _keys.run_key(jnp.uint32(0), jnp.uint32(next(replicates)))
        doomed_words = np.asarray(jr.key_data(doomed_key))

        def failing_step(run, state):
            first_key = jr.split(jr.wrap_key_data(doomed_words), (len(run.tasks), len(_keys.Purpose)))[0, 0]
            is_doomed = (jr.key_data(run.keys[FOCAL][0]) == jr.key_data(first_key)).all()
            after, record = step(run, state)
            return after._replace(failed=after.failed | (is_doomed & (state.generation == 1))), record

        with monkeypatch.context() as patch:
            patch.setattr(Run, "step", failing_step)
            return make_runner(experiment, folder)

    monkeypatch.setattr(_running, "Runner", doomed_runner)


@pytest.mark.thorough
@pytest.mark.parametrize("study", registered("studies"))
def test_every_study_is_concluded_from_the_runs_that_are_left(study, monkeypatch, tmp_path):
    doom_one_replicate_of_each_arm(monkeypatch)
    with pytest.warns(Notice, match="failed, and are left out"):
        findings = run_study(study, tmp_path, settings={"quick": True, "replicates": REPLICATES}, progress=False)
    assert findings["value"].notna().any()
    assert "failed, and are left out" in (tmp_path / "report.html").read_text()


def test_the_ant_studys_shares_are_of_the_runs_that_finished():
    scores = [1.0, 0.9, 0.1, np.nan, np.nan]
    runs = pd.DataFrame({"replicate": range(5), "homed": scores, "homed_0_01": scores, "closest_approach": scores})
    claims = ants._of_evolution(dict.fromkeys(["modctrnn", "no-compass", "ctrnn"], Mock(spec=Results, runs=runs)))
    assert [claim.estimate.value for claim in claims[:3]] == pytest.approx([2 / 3] * 3)


def test_a_failed_run_is_neither_typical_nor_half_of_a_pair():
    runs = pd.DataFrame({"run": range(6), "replicate": [0, 0, 1, 1, 2, 2], "x": [1, 3, 5, np.nan, np.nan, np.nan]})
    assert median_run(runs, "x") == 1
    assert paired_difference(runs, runs.assign(x=0.0), "x").value == 2


def test_an_analysis_keeps_each_run_in_its_row():
    results = Mock(spec=Results, finished=[0, 1, 5])
    found = for_finished(results, [1, 3, 5], lambda runs: {"twice": 2 * np.array(runs)})
    np.testing.assert_array_equal(found["twice"], [2, np.nan, 10])


class Hopeless(Study):
    def arms(self):
        return {"only": Arm(Doomed, {"generations": 1, "population": 2})}

    def claims(self, results):
        return []


class Doomed(Peak):
    def score(self, individual, stimuli, key):
        return Score(jnp.nan)


def test_a_study_with_nothing_left_of_a_cell_fails_loudly(tmp_path):
    with pytest.raises(RunsFailed, match="Every run of a cell of only"):
        run_study(Hopeless(replicates=2), tmp_path, progress=False)
    assert not (tmp_path / "findings.csv").exists()
