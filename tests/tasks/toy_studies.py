"""Runs a built-in study at toy size, and checks what must hold of the findings of any study."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evojax_sensory.studies import run_study

PUBLISHED = Path(__file__).parents[2] / "docs" / "findings"


class ToyStudy(NamedTuple):
    name: str
    folder: Path
    findings: pd.DataFrame  # by claim

    def table(self, name):
        return pd.read_csv(self.folder / f"{name}.csv")

    def runs(self, arm):
        return self.table(f"{arm}/runs")

    def by_replicate(self, arm):
        return self.runs(arm).set_index("replicate")

    def value(self, claim):
        return self.findings.loc[claim, "value"]

    def figures(self):
        """Their titles as they are in the files' names, in order."""
        files = sorted((self.folder / "figures").glob("*.svg"))
        return [file.stem.partition("-")[2] for file in files]

    def assert_claims_are_the_published_ones(self):
        published = pd.read_csv(PUBLISHED / f"{self.name}.csv", keep_default_na=False)
        assert self.findings.index.tolist() == published["claim"].tolist()
        assert self.findings["expected"].fillna("").tolist() == published["expected"].tolist()

    def assert_intervals_hold_their_values(self, may_be_empty=()):
        is_empty = self.findings[["value", "low", "high"]].isna().any(axis=1)
        assert set(self.findings.index[is_empty]) <= set(may_be_empty)
        estimates = self.findings[~is_empty]
        assert estimates["value"].between(estimates["low"] - 1e-9, estimates["high"] + 1e-9).all()

    def assert_claim_is_the_mean_of(self, claim, values):
        """With Student's 95 % interval, as SciPy gives it."""
        low, high = stats.ttest_1samp(np.asarray(values, float), 0).confidence_interval()
        found = self.findings.loc[claim, ["value", "low", "high"]].tolist()
        assert found == pytest.approx([np.mean(values), low, high], rel=1e-5, abs=1e-6)


def run_toy_study(name, folder, **settings):
    run_study(name, folder, settings={"quick": True, "replicates": 3, **settings}, progress=False)
    return ToyStudy(name, folder, pd.read_csv(folder / "findings.csv", index_col="claim"))
