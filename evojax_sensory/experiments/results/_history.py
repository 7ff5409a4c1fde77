"""results.nc as an xarray Dataset. It is imported only when asked for, since xarray is slow to import."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import pandas as pd
import xarray as xr

_MOST_BYTES_IN_MEMORY = 2**26


class History(xr.Dataset):
    """The records by `run` and `generation`, and beside them the champions' genes, which have axes of their own."""

    __slots__ = ()

    def to_dataframe(self, dim_order: Sequence[Hashable] | None = None) -> pd.DataFrame:
        """A row for each run and generation. Arrays of genes are left out, unless there is nothing else.

        With them, there would be a row for every combination of one element from each array.
        """
        gene_axes = [axis for axis in self.dims if str(axis).startswith("champion.")]
        records = self.drop_dims(gene_axes)
        return xr.Dataset.to_dataframe(records if records.data_vars else self, dim_order)


class OpenHistory:
    """One results.nc, opened once for many readers. A small one is read whole, and a large one as it is needed."""

    def __init__(self, path: Path) -> None:
        self._is_in_memory = path.stat().st_size < _MOST_BYTES_IN_MEMORY
        if self._is_in_memory:
            self._dataset = _load_read_only(path)
        else:
            self._dataset = _open(path)
        self._history = History(self._dataset.data_vars, self._dataset.coords, self._dataset.attrs)

    def copy(self) -> History:
        """A Dataset through which no other reader's can be changed. None of the records is copied to make it."""
        # Read-only arrays can be shared. Of an array that is still on disk, a deep copy takes only the handle.
        history = self._history.copy(deep=not self._is_in_memory)
        history.set_close(self._dataset.close)
        return history


def _open(path: Path) -> xr.Dataset:
    """A setting whose unit is "days" stays a number."""
    return xr.open_dataset(path, engine="h5netcdf", cache=False, decode_times=False, decode_timedelta=False)


def _load_read_only(path: Path) -> xr.Dataset:
    with _open(path) as dataset:
        dataset.load()
    for variable in dataset.variables.values():
        variable.values.flags.writeable = False
    return dataset
