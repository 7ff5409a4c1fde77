"""Checks the source's annotations, array shapes included, whenever a test calls it in this process."""

import typing
from pathlib import Path

from beartype import BeartypeConf, FrozenDict, beartype
from jaxtyping import install_import_hook

ROOT = Path(__file__).parents[1]
PACKAGES = {"evojax_sensory": ROOT / "evojax_sensory", "evojax_sensory_tasks": ROOT / "tasks"}

checked = beartype(
    conf=BeartypeConf(
        is_pep484_tower=True,  # an int serves as a float, as it does for type checkers
        is_random=False,  # so that a test passes or fails every time
        hint_overrides=FrozenDict({typing.Self: object}),  # methods are checked one by one, without their class
    )
)


def modules_with_shapes():
    """The others are left to the type checker. Some of them are called for every cell of a table."""
    for package, folder in PACKAGES.items():
        for file in folder.rglob("*.py"):
            if "from jaxtyping import" in file.read_text(encoding="utf-8"):
                yield ".".join([package, *file.relative_to(folder).with_suffix("").parts])


install_import_hook(list(modules_with_shapes()), "tests.shape_checks.checked")
