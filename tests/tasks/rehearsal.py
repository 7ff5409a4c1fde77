"""Takes a built-in study as far as its claims at toy size, and checks what must hold for any study."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evojax_sensory.studies import run_study

PUBLISHED_FINDINGS = Path(__file__).parents[2] / "docs" / "findings"
REPLICATES = 3


class Rehearsal(NamedTuple):
    study: str
    folder: Path

    @property
    def findings(self):
        return self.table("findings").set_index("claim")

    def table(self, name):
        return pd.read_csv(self.folder / f"{name}.csv")

    def runs(self, arm):
        return self.table(f"{arm}/runs").set_index("replicate")

    def value(self, claim):
        return self.findings.loc[claim, "value"]

    def figures(self):
        return [file.stem.partition("-")[2] for file in sorted((self.folder / "figures").iterdir())]

    def check_claims(self, may_lack_a_value=()):
        """They are those that the manual reports, with the same expectations, and each interval holds its value."""
        published = pd.read_csv(PUBLISHED_FINDINGS / f"{self.study}.csv", index_col="claim")
        pd.testing.assert_series_equal(self.findings["expected"], published["expected"])

        estimated = self.findings.drop(list(may_lack_a_value))
        assert np.isfinite(estimated[["value", "low", "high"]]).all(axis=None)
        holds_value = estimated["value"].between(estimated["low"] - 1e-9, estimated["high"] + 1e-9)
        assert holds_value.all(), estimated[~holds_value]

    def check_mean(self, claim, by_replicate):
        """The claim's estimate is the mean of these values, with Student's interval."""
        assert len(by_replicate) == REPLICATES
        mean = np.mean(by_replicate)
        reach = stats.t.ppf(0.975, REPLICATES - 1) * stats.sem(by_replicate)
        estimate = self.findings.loc[claim, ["value", "low", "high"]].tolist()
        assert estimate == pytest.approx([mean, mean - reach, mean + reach], abs=1e-5)


def rehearse(study, folder, **settings):
    run_study(study, folder, settings={"quick": True, "replicates": REPLICATES, **settings}, progress=False)
    return Rehearsal(study, folder)
