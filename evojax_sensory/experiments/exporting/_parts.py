"""Taking an animal apart into the networks that we know, and whatever else it holds."""

from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import PyTree

from ...errors import InputError, listed
from ...networks import CTRNN, Elman, FeedForward, ModCTRNN, Recurrent
from ._activations import CUSTOM
from ._layered import ACTIVATION, elman_files, feed_forward_files, has_plain_layers, recurrent_files
from ._text import README, FileNames, Files, as_numbers
from ._wired import wired_files

# By exact type, since a subclass may follow other equations.
_FILES_OF: dict[type, Callable[[Any], Files]] = {
    Elman: elman_files,
    FeedForward: feed_forward_files,
    Recurrent: recurrent_files,
    CTRNN: wired_files,
    ModCTRNN: wired_files,
}
_ARRAYS = "arrays"
_LONE_ARRAY = "genes"  # as results.nc calls an animal that is itself one array

_ABOUT_NETWORKS = f"Networks, each in a folder with its equations in {README}:"
_ABOUT_ARRAYS = """\
Plain arrays, as the animal holds them. They have no equations here, and may be genes that its code turns into other
values: see the task's source. Each is CSV without a header. An array of more than two axes has a column for each place
on its last axis, and the others run down the rows, the first most slowly."""
_ABOUT_OTHERS = "Parts that are not numbers, and are left out:"


class Exported(NamedTuple):
    files: Files
    notices: list[str]


class _Part(NamedTuple):
    path: str
    value: Any


def animal_files(animal: PyTree) -> Exported:
    """A lone network's files, or else a folder for each network that an animal holds, and one for its other arrays."""
    if _is_network(animal):
        files = _FILES_OF[type(animal)](animal)
        return Exported(files, _activation_notices(files))

    leaves = jax.tree.leaves_with_path(animal, is_leaf=_is_network)
    parts = [_Part(jax.tree_util.keystr(path, simple=True, separator="."), leaf) for path, leaf in leaves]
    networks = [part for part in parts if _is_network(part.value)]
    arrays = [_Part(path or _LONE_ARRAY, value) for path, value in parts if eqx.is_array_like(value)]
    others = [path for path, value in parts if not _is_network(value) and not eqx.is_array_like(value)]
    if not networks and not arrays:
        raise InputError(
            f"This {type(animal).__name__} holds no network or array to export. Give one animal, such as "
            "results.champion(0), or use results.export(folder) for all the champions."
        )

    network_files, network_lines = _network_folders(networks)
    array_files, array_lines = _array_folder(arrays)
    sections = {_ABOUT_NETWORKS: network_lines, _ABOUT_ARRAYS: array_lines, _ABOUT_OTHERS: others}
    files = network_files | array_files | {README: _readme(sections)}
    return Exported(files, _activation_notices(network_files) + _array_notices(arrays))


def _is_network(part: object) -> bool:
    """Whether it is one network, which follows the equations of its kind."""
    if type(part) not in _FILES_OF:
        return False
    is_single = any(np.ndim(leaf) == 1 for leaf in jax.tree.leaves(part))  # several have a matrix of biases
    return is_single and has_plain_layers(part)


def _network_folders(networks: list[_Part]) -> tuple[Files, list[str]]:
    """Their files, and a line about each for the README."""
    names = FileNames(README, _ARRAYS)
    files: Files = {}
    lines = []
    for path, network in networks:
        folder = names.new(path)
        files |= {f"{folder}/{name}": text for name, text in _FILES_OF[type(network)](network).items()}
        lines.append(f"{folder}/ has {path}, of the kind {type(network).__name__}")
    return files, lines


def _array_folder(arrays: list[_Part]) -> tuple[Files, list[str]]:
    """Their files, and a line about each for the README."""
    names = FileNames()
    files = {}
    lines = []
    for path, array in arrays:
        is_key = isinstance(array, jax.Array) and jnp.issubdtype(array.dtype, jax.dtypes.prng_key)
        values = np.asarray(jr.key_data(array) if is_key else array)
        file = f"{_ARRAYS}/{names.new(path)}.csv"
        files[file] = as_numbers(values)
        lines.append(f"{file} has {path}, of the shape {values.shape}")
    return files, lines


def _readme(sections: dict[str, list[str]]) -> str:
    paragraphs = ["One animal, part by part. How the parts work together is in its task's source."]
    for heading, lines in sections.items():
        if lines:
            paragraphs += [heading, "\n".join(f"    {line}" for line in lines)]
    return "\n\n".join(paragraphs) + "\n"


def _activation_notices(files: Files) -> list[str]:
    activations = [text.strip() for name, text in files.items() if name.endswith(ACTIVATION)]
    if CUSTOM.name not in activations:
        return []
    return [
        f"A network has an activation of its own, so {ACTIVATION} says {CUSTOM.name!r}. Supply it to run the files."
    ]


def _array_notices(arrays: list[_Part]) -> list[str]:
    if not arrays:
        return []
    kinds = listed([kind.__name__ for kind in _FILES_OF])
    paths = listed([part.path for part in arrays])
    return [
        f"These are exported as plain arrays, without equations, and may be genes rather than weights: {paths}. "
        f"Equations are known only for single, unaltered networks of the kinds {kinds}."
    ]
