"""One- and two-choice phonotaxis tests from a table, and how well networks predict what females did in them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import InputError, Results
from evojax_sensory.errors import unknown_name
from evojax_sensory.senses.tables import CALL_COLUMNS, Column, call_with, read_table
from evojax_sensory.senses.trees import species_key

if TYPE_CHECKING:
    from ._task import Tungara

_NOTHING = "NA", "na", "none", "None", "NULL", "null", "-", "–", "—", "."
_COLUMNS = (
    Column("stimulus", "text", ("call", "name", "species"), required=True),
    Column("against", "text", ("versus", "vs", "alternative"), blanks=_NOTHING),
    Column("file", "text", ("recording",), blanks=_NOTHING),
    Column("chose", "number", ("approached", "responded")),
    Column("tested", "number", ("n", "females")),
    Column("share", "share", ("proportion",)),
    Column("chucks"),
    *CALL_COLUMNS,
)
_NO_RIVAL = "", "noise", "white noise", "silence"
_RESAMPLES = 2000


class Test(NamedTuple):
    stimulus: str
    against: str
    observed: float  # the share of females that chose the stimulus, or NaN
    played: Any  # one sound, or a pair


def read_tests(path: Path, task: "Tungara") -> list[Test]:
    """A test for each row."""
    table = read_table(path, _COLUMNS)
    rows: dict[Any, dict[Any, Any]] = table.to_dict("index")
    known: dict[str, Any] = {species_key(name): call for name, call in task.named_calls().items()}
    described: dict[str, Any] = {}
    for line, row in rows.items():
        source = _source(row, path, line, task)
        if source is not None and described.setdefault(species_key(row["stimulus"]), source) != source:
            raise InputError(f"{path}, line {line}: {row['stimulus']} was another call above. Give each its own name.")
    sources, heard = known | described, {}

    def sound(name: str, line: int) -> Float[np.ndarray, "places window bands"]:
        if (key := species_key(name)) not in sources:
            error = unknown_name("call named", name, sources)
            raise InputError(f"{path}, line {line}: {error} Or describe it, by a file or by its parameters.")
        if key not in heard:
            heard[key] = task.hear(sources[key])
        return heard[key]

    tests = []
    for line, row in rows.items():
        against, own = row.get("against", ""), sound(row["stimulus"], line)
        played = own if species_key(against) in _NO_RIVAL else (own, sound(against, line))
        tests.append(Test(row["stimulus"], against, _observed(row, f"{path}, line {line}"), played))
    return tests


def _source(row: dict[str, Any], path: Path, line: int, task: "Tungara") -> Any:
    """The recording or the call that a row describes, if it does."""
    names = ["chucks", *(column.name for column in CALL_COLUMNS)]
    parameters = {name: row[name] for name in names if not np.isnan(row.get(name, np.nan))}
    if row.get("file") and parameters:
        raise InputError(f"{path}, line {line}, gives both a file and parameters. Keep one of the two.")
    if row.get("file"):
        return path.parent / row["file"]
    return call_with(parameters, f"{path}, line {line}", like=task.modern_call()) if parameters else None


def _observed(row: dict[str, Any], where: str) -> float:
    chose, tested, share = (row.get(name, np.nan) for name in ("chose", "tested", "share"))
    if np.isnan([chose, tested]).all():
        if share < 0 or share > 1:
            raise InputError(f"{where}: share is {share:g}, but should lie between 0 and 1, or have a % sign.")
        return float(share)
    if not (0 <= chose <= tested and tested > 0):
        raise InputError(
            f"{where}: chose ({chose:g}) and tested ({tested:g}) should both be counts, chose the smaller."
        )
    return float(chose / tested)


def phonotaxis(results: Results, table: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each test in a table and each run: the share of females `observed`, and the share `predicted`."""
    tests: list[Test] = []

    def stimuli(task: Any) -> dict[str, Any]:
        tests[:] = read_tests(Path(table).expanduser(), task)
        return {str(number): test.played for number, test in enumerate(tests, 1)}

    answers = results.play(stimuli)
    described = pd.DataFrame(tests).drop(columns="played").assign(test=range(1, len(tests) + 1))
    predicted = {"test": answers["stimulus"].astype(int), "run": answers["run"], "predicted": answers["response"]}
    return described.merge(pd.DataFrame(predicted), on="test")[
        ["test", "stimulus", "against", "run", "observed", "predicted"]
    ]


def resampled_fits(tests: pd.DataFrame) -> Float[np.ndarray, " samples"]:
    """R² between females and the mean network: first for the data, then for resamples of both tests and runs.

    It has the sign of the correlation. Tables of the same size get the same resamples, and so can be compared.
    """
    tests = tests.dropna(subset="observed")
    predicted = tests.pivot(index="run", columns="test", values="predicted").to_numpy(float)
    observed = tests.groupby("test")["observed"].first().to_numpy()
    generator = np.random.default_rng(0)
    runs, chosen = (np.r_[[range(n)], generator.integers(n, size=(_RESAMPLES, n))] for n in predicted.shape)
    means = np.array([predicted[some].mean(0)[which] for some, which in zip(runs, chosen, strict=True)])
    one, other = (values - values.mean(1, keepdims=True) for values in (means, observed[chosen]))
    correlation = (one * other).sum(1) / np.maximum(np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1), 1e-30)
    return np.asarray(correlation * np.abs(correlation))
