"""Paths as users write them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With a leading `~` expanded, which a shell does not do in `--out=~/runs`, nor Python anywhere."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, since pathlib's raises for a name such as ~old.csv
