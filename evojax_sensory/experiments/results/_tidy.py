"""Tables in which every row says which replicate and which settings it is of."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...errors import InputError
from ..store import Manifest, describe_runs

if TYPE_CHECKING:
    import xarray as xr


def with_runs_described(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """The table, and after its columns the replicate and the swept settings of each row's `run`."""
    return pd.concat([table, _descriptions(table, manifest)], axis=1)


def history_table(history: "xr.Dataset", manifest: Manifest, runs: Sequence[int]) -> pd.DataFrame:
    """A row for each of these runs and each generation that it has lived."""
    unknown = [run for run in runs if not 0 <= run < manifest.run_count]
    if unknown:
        raise InputError(f"There is no run {unknown[0]}. They go from 0 to {manifest.run_count - 1}.")
    chosen = np.unique(np.array(runs, int))
    generations = np.arange(history.sizes["generation"])
    records = {
        str(name): variable.isel(run=chosen).to_numpy().ravel()
        for name, variable in history.data_vars.items()
        if variable.dims == ("run", "generation")
    }
    places = {"run": np.repeat(chosen, len(generations)), "generation": np.tile(generations, len(chosen))}
    table = pd.DataFrame(places | records)
    was_lived = table[list(records)].notna().any(axis=1)
    lived = table[was_lived].reset_index(drop=True)
    return pd.concat([lived[["run"]], _descriptions(lived, manifest), lived.drop(columns="run")], axis=1)


def _descriptions(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """A setting with the name of one of the table's columns gets a prefix, as it does in results.nc."""
    described = describe_runs(manifest).drop(columns="run")
    renamed = described.rename(columns={name: f"swept_{name}" for name in table.columns})
    return renamed.take(table["run"].to_numpy()).set_axis(table.index)
