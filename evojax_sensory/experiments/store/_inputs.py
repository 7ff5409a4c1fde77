"""What tasks read from their files. It is kept with the results, once for all the cells that read the same."""

import hashlib

import numpy as np

from ...settings import derived_names
from ...task import Task
from ._arrays import Arrays, read_needed_arrays, write_arrays
from ._folder import Folder

NO_INPUTS = ""
_NAME_DIGITS = 32


def inputs_of(task: Task) -> Arrays:
    """The values of a task's `derived()` fields."""
    return {name: np.asarray(getattr(task, name)) for name in derived_names(type(task))}


def save_inputs(task: Task, folder: Folder) -> str:
    """Keep a task's inputs in the folder, and give the name by which `read_inputs` finds them."""
    arrays = inputs_of(task)
    if not arrays:
        return NO_INPUTS
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name}{array.shape}{array.dtype}".encode() + array.tobytes())
    path = folder.inputs_path(digest.hexdigest()[:_NAME_DIGITS])
    if not path.exists():
        write_arrays(path, arrays)
    return path.stem


def read_inputs(name: str, folder: Folder) -> Arrays:
    if name == NO_INPUTS:
        return {}
    return read_needed_arrays(folder.inputs_path(name))
