"""The tables of a result folder, each read once."""

import functools
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from jaxtyping import Shaped

from ..store import HISTORY, RUNS, STATES, Folder, Manifest, describe_runs, read_csv, tables_are_current, write_tables

if TYPE_CHECKING:
    import xarray as xr

    from ._history import OpenHistory

_PANDAS_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


class Tables:
    """Reads each table when it is first needed. Every caller gets a copy, so one's edits never reach another."""

    def __init__(self, files: Folder, manifest: Manifest) -> None:
        self._files = files
        self._manifest = manifest
        self._members: dict[str, pd.DataFrame] = {}

    def runs(self) -> pd.DataFrame:
        return _independent_copy(self._runs)

    def history(self) -> "xr.Dataset":
        return self._history.copy()

    def members(self, file: str) -> pd.DataFrame | None:
        """The individuals on the runs' fronts or in their archives; None if the algorithm keeps no such file."""
        if file not in self.history().attrs.get("tables", ""):
            return None
        if file not in self._members:
            self._members[file] = self._read_members(file)
        return _independent_copy(self._members[file])

    def states(self) -> Shaped[np.ndarray, " runs"]:
        return np.take(STATES, self.history()["state"].to_numpy())

    def runs_in_state(self, state: str) -> list[int]:
        runs: list[int] = np.flatnonzero(self.states() == state).tolist()
        return runs

    @functools.cached_property
    def _runs(self) -> pd.DataFrame:
        # The settings come from the manifest, because CSV keeps neither their types nor all of their text.
        described = describe_runs(self._manifest)
        outcomes = read_csv(self._location / RUNS).iloc[:, len(described.columns) :]
        return pd.concat([described, outcomes], axis=1)

    def _read_members(self, file: str) -> pd.DataFrame:
        described = describe_runs(self._manifest)
        members = read_csv(self._location / file)
        repeated = members.columns[1 : len(described.columns)]  # all that describes a run, but for its number
        return described.merge(members.drop(columns=repeated), on="run")

    @functools.cached_property
    def _history(self) -> "OpenHistory":
        from ._history import OpenHistory  # xarray is slow to import

        return OpenHistory(self._location / HISTORY)

    @functools.cached_property
    def _location(self) -> Path:
        """Loading never writes in the folder, so tables that lag behind the shards are made anew elsewhere."""
        if tables_are_current(self._files):
            return self._files.path
        self._scratch = tempfile.TemporaryDirectory(prefix="evojax-sensory-")
        location = Path(self._scratch.name)
        write_tables(self._files, location)
        return location


def _independent_copy(table: pd.DataFrame) -> pd.DataFrame:
    return table.copy(deep=not _PANDAS_COPIES_ON_WRITE)
