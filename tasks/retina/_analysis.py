"""What evolved receivers prefer among signals that they never met."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Results, Task
from evojax_sensory.studies import once_for_results

from ._birds import BODY_ROWS, bird
from ._task import Retina

_TAILS_PER_PIXEL = 4
_MOST_TAILS = 33


def answers_to_tails(results: Results, runs: Sequence[int]) -> dict[str, pd.DataFrame]:
    """For each output, a row for each run and a column for each tail, at the places where the longest fits."""
    task: Retina = results.task(runs[0])
    longest = task.side - BODY_ROWS
    tails = np.linspace(0, longest, min(_TAILS_PER_PIXEL * longest + 1, _MOST_TAILS))
    birds = {str(tail): task.at_every_place(np.asarray(bird(tail, task.side))) for tail in tails}
    answers = results.play(birds, runs=runs).astype({"stimulus": float})
    return {
        str(output): rows.pivot(index="run", columns="stimulus", values="response")
        for output, rows in answers.groupby("output")
    }


def supernormal_gains(results: Results) -> "pd.Series[float]":
    """For each run, the mean drive for tails longer than the accepted one, minus the drive for that one."""
    drives = answers_to_tails(results, results.finished)["drive"]
    tails = drives.columns.to_numpy(float)
    accepted = int(np.abs(tails - results.task().tail).argmin())
    return drives.iloc[:, accepted + 1 :].mean(axis=1) - drives.iloc[:, accepted]


class Versions(NamedTuple):
    """A pattern and two test versions of it.

    Attributes:
        own: the pattern that networks evolved to accept.
        symmetric: the mean of it and its mirror image.
        uniform: the pattern faded to the same contrast as the symmetric version, and still asymmetric.
    """

    own: Float[np.ndarray, "rows columns"]
    symmetric: Float[np.ndarray, "rows columns"]
    uniform: Float[np.ndarray, "rows columns"]

    @classmethod
    def of(cls, pattern: Float[np.ndarray, "rows columns"]) -> "Versions":
        symmetric = (pattern + np.fliplr(pattern)) / 2
        uniform = pattern.mean() + (pattern - pattern.mean()) * symmetric.std() / pattern.std()
        return cls(pattern, symmetric, uniform)


@once_for_results
def responses_to_versions(results: Results) -> pd.DataFrame:
    """Each replicate's response to each version, averaged over the patterns, if its runs of all of them finished."""

    def stimuli(task: Task) -> dict[str, Float[np.ndarray, "views receptors"]]:
        assert isinstance(task, Retina)
        return {name: task.at_every_place(picture) for name, picture in Versions.of(task.accepted)._asdict().items()}

    replicates = results.runs["replicate"]
    answers = results.play(stimuli).query("output == 'response'").join(replicates, on="run")
    is_incomplete = answers["replicate"].isin(replicates[results.failed])
    means = answers[~is_incomplete].pivot_table(values="response", index="replicate", columns="stimulus")
    return means[list(Versions._fields)]
