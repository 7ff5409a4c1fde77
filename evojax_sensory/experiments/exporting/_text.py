"""Arrays as text, and the names of the files that hold them."""

import io
import math
import re

import numpy as np
from jaxtyping import ArrayLike, Shaped

Files = dict[str, str]
"""The text of each file, by its path within a folder."""

README = "README.txt"

_UNSAFE = re.compile(r"[^\w.-]|^\.|\.$", re.ASCII)
_LONGEST_NAME = 100  # characters


def as_numbers(array: Shaped[ArrayLike, "..."]) -> str:
    r"""CSV without a header, to all the digits that the numbers have. A vector is one column.

    An array of more than two axes has a column for each place on its last, and the others run down the rows.

    Example:
        >>> as_numbers(np.array([[0.1, 2], [3, 4]], np.float32))
        '0.1,2.0\n3.0,4.0\n'
    """
    values = np.asarray(array)
    if values.dtype == bool:
        values = values.astype(int)
    if values.ndim < 2:
        values = values.reshape(-1, 1)
    *rows, columns = values.shape
    text = io.StringIO()
    np.savetxt(text, values.reshape(math.prod(rows), columns), fmt="%s", delimiter=",")
    return text.getvalue()


class FileNames:
    """Turns users' names into ones that stay inside their folder, and differ even where case does not count."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {name.lower() for name in reserved}

    def new(self, wanted: str) -> str:
        name = _UNSAFE.sub("_", wanted[:_LONGEST_NAME])
        while not name or name.lower() in self._taken:
            name += "_"
        self._taken.add(name.lower())
        return name
