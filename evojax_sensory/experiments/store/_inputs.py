"""What tasks read from their files. It is kept with the results, once for all the cells that read the same."""

import hashlib

import numpy as np

from ...settings import derived_names
from ...task import Task
from ._arrays import Arrays, read_needed_arrays, write_arrays
from ._folder import Folder


def inputs_of(task: Task) -> Arrays:
    return {name: np.asarray(getattr(task, name)) for name in derived_names(type(task))}


def save_inputs(task: Task, folder: Folder) -> str:
    """Gives the name by which `read_inputs` finds them."""
    arrays = inputs_of(task)
    if not arrays:
        return ""
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name}{array.shape}{array.dtype}".encode() + array.tobytes())
    path = folder.inputs_path(digest.hexdigest()[:32])
    if not path.exists():
        write_arrays(path, arrays)
    return path.stem


def read_inputs(name: str, folder: Folder) -> Arrays:
    return read_needed_arrays(folder.inputs_path(name)) if name else {}
