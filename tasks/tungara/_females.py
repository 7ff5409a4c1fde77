"""Reading a table of one- and two-choice phonotaxis tests, with what females did in them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evojax_sensory import InputError
from evojax_sensory.errors import unknown_name
from evojax_sensory.senses import FrogCall
from evojax_sensory.senses.sound import call_with
from evojax_sensory.senses.tables import CALL_COLUMNS, Column, read_table
from evojax_sensory.senses.trees import species_key

from ._ear import Probe

_BLANKS = "NA", "na", "none", "None", "NULL", "null", "-", "–", "—", "."
_PARAMETER_COLUMNS = Column("chucks"), *CALL_COLUMNS
_COLUMNS = (
    Column("stimulus", "text", ("call", "name", "species"), required=True),
    Column("against", "text", ("versus", "vs", "alternative"), blanks=_BLANKS),
    Column("file", "text", ("recording",), blanks=_BLANKS),
    Column("chose", "number", ("approached", "responded")),
    Column("tested", "number", ("n", "females")),
    Column("share", "share", ("proportion",)),
    *_PARAMETER_COLUMNS,
)
_NO_RIVAL = "", "noise", "white noise", "silence"  # what a one-choice test is run against

_Row = Mapping[str, Any]
_Source = FrogCall | Path  # a synthetic call, or a recording


class PhonotaxisTest(NamedTuple):
    stimulus: str
    against: str
    observed: float  # the share of females that chose the stimulus, or NaN
    played: Probe | tuple[Probe, Probe]  # the stimulus, with its rival in a two-choice test

    @property
    def name(self) -> str:
        return f"{self.stimulus} vs {self.against}" if self.against else self.stimulus


def read_tests(
    path: Path, known_calls: Mapping[str, FrogCall], modern_call: FrogCall, hear: Callable[[_Source], Probe]
) -> list[PhonotaxisTest]:
    """A test for each row of a table.

    Args:
        known_calls: those that a row may name without describing them.
        modern_call: gives the parameters that a row leaves out.
        hear: makes a probe of a call or a recording.
    """
    rows: dict[Any, dict[Any, Any]] = read_table(path, _COLUMNS).to_dict("index")
    sources: dict[str, _Source] = {species_key(name): call for name, call in known_calls.items()}
    sources |= _described_calls(rows, path, modern_call)
    probes: dict[str, Probe] = {}

    def probe_named(name: str, where: str) -> Probe:
        key = species_key(name)
        if key not in sources:
            error = unknown_name("call named", name, sources)
            raise InputError(f"{where}: {error} Or describe it, by a file or by its parameters.")
        if key not in probes:
            probes[key] = hear(sources[key])
        return probes[key]

    tests = []
    for line, row in rows.items():
        where = f"{path}, line {line}"
        against = row.get("against", "")
        probe = probe_named(row["stimulus"], where)
        is_one_choice = species_key(against) in _NO_RIVAL
        played = probe if is_one_choice else (probe, probe_named(against, where))
        tests.append(PhonotaxisTest(row["stimulus"], against, _share_observed(row, where), played))
    return tests


def _described_calls(rows: Mapping[int, _Row], path: Path, modern_call: FrogCall) -> dict[str, _Source]:
    """The stimuli for which the table gives a file or parameters, by name."""
    described: dict[str, _Source] = {}
    for line, row in rows.items():
        where = f"{path}, line {line}"
        source = _source_of(row, path.parent, modern_call, where)
        if source is None:
            continue
        key = species_key(row["stimulus"])
        if key in described and described[key] != source:
            raise InputError(f"{where}: {row['stimulus']} was another call above. Give each its own name.")
        described[key] = source
    return described


def _source_of(row: _Row, folder: Path, modern_call: FrogCall, where: str) -> _Source | None:
    names = [column.name for column in _PARAMETER_COLUMNS]
    parameters = {name: row[name] for name in names if not np.isnan(row.get(name, np.nan))}
    file: str = row.get("file", "")
    if file and parameters:
        raise InputError(f"{where}, gives both a file and parameters. Keep one of the two.")
    if file:
        return folder / file
    if parameters:
        return call_with(parameters, where, like=modern_call)
    return None


def _share_observed(row: _Row, where: str) -> float:
    """From the counts if the row has any, and otherwise from its share."""
    chose = row.get("chose", np.nan)
    tested = row.get("tested", np.nan)
    if np.isnan(chose) and np.isnan(tested):
        share = row.get("share", np.nan)
        if share < 0 or share > 1:
            raise InputError(f"{where}: share is {share:g}, but should lie between 0 and 1, or have a % sign.")
        return float(share)
    if not (0 <= chose <= tested and tested > 0):
        raise InputError(
            f"{where}: chose ({chose:g}) and tested ({tested:g}) should both be counts, chose the smaller."
        )
    return float(chose / tested)
