"""results.nc as an xarray Dataset. It is imported only when asked for, since xarray is slow to import."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import pandas as pd
import xarray as xr

_EAGER_BYTES = 2**26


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


def open_history(path: Path) -> History:
    if path.stat().st_size < _EAGER_BYTES:
        dataset = xr.load_dataset(path, engine="h5netcdf")
    else:
        dataset = xr.open_dataset(path, engine="h5netcdf", cache=False)
    history = History(dataset.data_vars, dataset.coords, dataset.attrs)
    history.set_close(dataset.close)
    return history
