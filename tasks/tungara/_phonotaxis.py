"""How well evolved networks predict what females did in phonotaxis tests."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from evojax_sensory import InputError, Task

from ._ear import Probe
from ._females import PhonotaxisTest
from ._task import Tungara

if TYPE_CHECKING:
    from evojax_sensory import Results

_RESAMPLES = 2000
_TINY = 1e-30


def phonotaxis(results: "Results", table: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each test in a table and each run: the share of females `observed`, and the share `predicted`."""
    tests: list[PhonotaxisTest] = []

    def stimuli(task: Task) -> dict[str, Probe | tuple[Probe, Probe]]:
        """Each cell of a sweep hears the tests with its own ear. Their names and outcomes are the same for all."""
        nonlocal tests
        if not isinstance(task, Tungara):
            raise InputError(f"Phonotaxis tests need the results of tungara, and not of {type(task).__name__}.")
        tests = task.phonotaxis_tests(Path(table).expanduser())
        return {str(number): test.played for number, test in enumerate(tests, 1)}

    answers = results.play(stimuli)
    females = pd.DataFrame(tests).drop(columns="played").assign(test=range(1, len(tests) + 1))
    networks = pd.DataFrame(
        {"test": answers["stimulus"].astype(int), "run": answers["run"], "predicted": answers["response"]}
    )
    both = females.merge(networks, on="test")
    return both[["test", "stimulus", "against", "run", "observed", "predicted"]]


def resampled_fits(tests: pd.DataFrame) -> Float[np.ndarray, " samples"]:
    """R² between females and the mean network: first for the data, then for resamples of both tests and runs.

    It has the sign of the correlation. Tables of the same size get the same resamples, and so can be compared.
    """
    tests = tests.dropna(subset="observed")
    predicted = tests.pivot(index="run", columns="test", values="predicted").to_numpy(float)
    observed = tests.groupby("test")["observed"].first().to_numpy()

    generator = np.random.default_rng(0)
    run_count, test_count = predicted.shape
    run_samples = _all_then_resamples(run_count, generator)
    test_samples = _all_then_resamples(test_count, generator)

    mean_networks = np.array([predicted[runs].mean(0) for runs in run_samples])
    networks = np.take_along_axis(mean_networks, test_samples, axis=1)
    correlations = _correlations(networks, observed[test_samples])
    return np.asarray(correlations * np.abs(correlations))


def _all_then_resamples(count: int, generator: np.random.Generator) -> Int[np.ndarray, "samples count"]:
    return np.vstack([np.arange(count), generator.integers(count, size=(_RESAMPLES, count))])


def _correlations(
    first: Float[np.ndarray, "samples tests"], second: Float[np.ndarray, "samples tests"]
) -> Float[np.ndarray, " samples"]:
    """Pearson's r for each pair of rows, or 0 where one of them is constant."""
    first = first - first.mean(1, keepdims=True)
    second = second - second.mean(1, keepdims=True)
    spreads = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.asarray((first * second).sum(1) / np.maximum(spreads, _TINY))
