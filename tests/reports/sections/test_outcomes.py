import numpy as np
import pandas as pd

from evojax_sensory import load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.reports import comparable_runs
from evojax_sensory.reports.sections import outcome_tables, run_warnings
from tests.toys import Peak


def test_runs_that_ended_in_different_stages_are_not_averaged_together(tmp_path):
    staged = {"stages": {"target": [0.0, 100.0]}, "criterion": "mean_weather>0"}
    Runner(design_experiment(Peak, generations=1, population=4, replicates=8, **staged), tmp_path).run()
    results = load(tmp_path)
    moved_on = (results.history["mean_weather"][:, 0] > 0).to_numpy()
    assert 0 < moved_on.sum() < 8
    assert comparable_runs(results)["run"].tolist() == np.flatnonzero(moved_on).tolist()
    (table,) = outcome_tables(results)
    last, first = table.rows
    assert (last[:2], first[:2]) == (["0", str(moved_on.sum())], ["1", str((~moved_on).sum())])
    assert float(last[2].split()[0]) < -9000 < -10 < float(first[2].split()[0])

    runs = pd.read_csv(tmp_path / "runs.csv")
    runs.loc[0, "luck"] = np.nan
    runs.to_csv(tmp_path / "runs.csv", index=False)
    assert "no finite luck" in run_warnings(load(tmp_path))[-1]
