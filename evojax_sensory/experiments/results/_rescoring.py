"""Scoring altered animals on the stimuli that gave a champion its row of runs.csv."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from jaxtyping import Float, PyTree

from ...engine import column, our_programs
from ...errors import InputError, notify
from ...task import FOCAL, Score
from ._animals import RunNumber
from ._results import Results
from ._trials import FreshTrials

_INTACT = "intact"
_ROUNDING = 1e-4  # of a fitness
_STANDARD_ERRORS = 3  # by which rounding may move the mean of lives that are chaotic


@our_programs()
def rescore(results: Results, run: RunNumber, animals: Mapping[str, PyTree], *, role: str = FOCAL) -> pd.DataFrame:
    """Score animals, by name, on the very stimuli that gave this run's champion its fitness in runs.csv.

    Returns:
        A row for the champion, called "intact", and then one for each `animal`. `change` is its fitness minus the
        champion's, and `change_se` the standard error of that over the paired rounds. `nonfinite_rounds` were left out
        of the means, as in runs.csv. The task's measures follow.
    """
    if not isinstance(animals, Mapping) or _INTACT in animals:
        raise InputError(
            f'rescore takes animals by name, as in {{"deaf": animal}}. {_INTACT!r} is the champion\'s name.'
        )
    champion = results.champion(run, role=role)
    trials = FreshTrials(results, int(run), role)
    intact = _intact_lives(results, int(run), role, trials, champion)
    rows = [_row({"animal": _INTACT}, intact, intact)]
    for name, animal in animals.items():
        rows.append(_row({"animal": name}, trials.lives_of(animal), intact))
    return pd.DataFrame(rows)


@our_programs()
def score_lesions(
    results: Results, run: RunNumber = 0, parts: Iterable[str] | None = None, *, role: str = FOCAL
) -> pd.DataFrame:
    """Lesion each unit of a run's champion in turn, or each of these units and links, and `rescore` it.

    Returns:
        A row for each `lesion`, the worst first, with its `layer` and then the columns of `rescore`.
    """
    from ...networks import lesion, units_of  # a task without networks should not wait for them to be imported

    champion = results.champion(run, role=role)
    layers = {unit.name: unit.layer for unit in units_of(champion)}
    if parts is None:
        parts = layers
    names = [parts] if isinstance(parts, str) else list(dict.fromkeys(parts))
    if not names:
        raise InputError("Name a unit or a link to lesion, or leave out `parts` to lesion every unit.")
    lesion(champion, names)  # which refuses a wrong name before anything is compiled

    trials = FreshTrials(results, int(run), role)
    sham = lesion(champion, [])  # it shares the lesions' program, and so their rounding
    intact = _intact_lives(results, int(run), role, trials, sham)
    rows = []
    for name in names:
        lives = trials.lives_of(lesion(champion, name))
        rows.append(_row({"lesion": name, "layer": layers.get(name, "link")}, lives, intact))
    return pd.DataFrame(rows).sort_values("fitness", na_position="first", kind="stable", ignore_index=True)


def _intact_lives(results: Results, run: int, role: str, trials: FreshTrials, champion: PyTree) -> Score:
    """Says so if they are not those of which runs.csv has the mean."""
    lives = trials.lives_of(champion)
    fitness = np.asarray(lives.fitness, float)
    viable = fitness[np.isfinite(fitness)]
    stored = results.as_stored().runs[column(role, "fitness")].iloc[run]
    tolerance = _ROUNDING * _mean(np.abs(viable)) + _STANDARD_ERRORS * _standard_error(viable)
    if abs(_mean(viable) - stored) > tolerance:
        notify(
            f"The champion of run {run} now has a fitness of {_mean(viable):.6g}, and had {stored:.6g}. Its task, its "
            "input files or JAX's random numbers have changed. Compare these scores only with one another."
        )
    return lives


def _row(labels: Mapping[str, str], lives: Score, intact: Score) -> dict[str, str | float]:
    fitness = np.asarray(lives.fitness, float)
    intact_fitness = np.asarray(intact.fitness, float)
    viable = np.isfinite(fitness)
    paired = viable & np.isfinite(intact_fitness)
    changes = fitness[paired] - intact_fitness[paired]
    row: dict[str, str | float] = {
        **labels,
        "fitness": _mean(fitness[viable]),
        "change": _mean(changes),
        "change_se": _standard_error(changes),
        "nonfinite_rounds": int(np.count_nonzero(~viable)),
    }
    for name, values in lives.measures.items():
        heading = f"measured_{name}" if name in row else name
        row[heading] = _mean(np.asarray(values, float)[viable])
    return row


def _mean(values: Float[np.ndarray, " rounds"]) -> float:
    return float(values.mean()) if len(values) > 0 else np.nan


def _standard_error(values: Float[np.ndarray, " rounds"]) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
