"""Reading a clade from a tree and a table of its species' calls."""

import numpy as np
import pandas as pd

from ....errors import InputError, listed, notify
from ...files import StrPath
from ...sound import call_with
from ...tables import CALL_COLUMNS, Column, read_table
from .._call_space import CallSpace
from .._clade import Clade
from .._tree import species_key
from ._tree_files import NAMES_SHOWN, read_tree

_SPECIES = Column("species", "text", ("taxon", "sp", "name", "species name", "tip", "label"), required=True)


def read_clade(tree: StrPath, table: StrPath) -> Clade:
    """Read a Newick or NEXUS tree, and a table with a `species` column and any of `FrogCall`'s parameters.

    The tree is pruned to the table's species, and the calls of their ancestors are reconstructed.
    """
    rows = read_table(table, [_SPECIES, *CALL_COLUMNS])
    parameters = [name for name in rows.columns if name != "species" and rows[name].notna().any()]
    if not parameters:
        options = listed([column.name for column in CALL_COLUMNS])
        raise InputError(f"{table} gives no call parameter. Add any of {options}.")
    family = read_tree(tree, rows["species"].unique().tolist())
    _check_rows_are_calls(table, rows, parameters)

    means = _means_by_species(table, rows, parameters)
    tip_values = means.loc[[species_key(species) for species in family.tips]].to_numpy()
    node_values = family.reconstruct(tip_values)
    nodes = [call_with(dict(zip(parameters, values, strict=True)), str(table)) for values in node_values]
    calls = {species: nodes[node] for species, node in family.tips.items()}
    return Clade(family, calls, nodes, CallSpace.of(list(calls.values()), parameters))


def _check_rows_are_calls(path: StrPath, rows: pd.DataFrame, parameters: list[str]) -> None:
    for line, row in rows.drop_duplicates().to_dict("index").items():
        values = {name: row[name] for name in parameters}
        missing = [name for name, value in values.items() if np.isnan(value)]
        if missing:
            raise InputError(
                f"{path}, line {line}: {row['species']} has no {missing[0]}. Fill it in, or drop the column."
            )
        call_with(values, f"{path}, line {line} ({row['species']})")


def _means_by_species(path: StrPath, rows: pd.DataFrame, parameters: list[str]) -> pd.DataFrame:
    """A row for each `species_key`."""
    keys = rows["species"].map(species_key)
    repeated = rows["species"][keys.duplicated()].unique().tolist()
    if repeated:
        notify(f"{path} has several rows for {listed(repeated, NAMES_SHOWN)}. Their mean is used.")
    return rows.groupby(keys)[parameters].mean()
