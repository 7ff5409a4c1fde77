"""Checks the source's annotations, array shapes included, whenever a test calls it in this process."""

import os
import typing

from beartype import BeartypeConf, FrozenDict, beartype
from jaxtyping import install_import_hook

_PACKAGES = os.environ.get("SHAPE_CHECKED", "evojax_sensory,evojax_sensory_tasks")
checked = beartype(
    conf=BeartypeConf(
        is_pep484_tower=True,  # an int serves as a float, as it does for type checkers
        is_random=False,  # so that a test passes or fails every time
        hint_overrides=FrozenDict({typing.Self: object}),  # methods are checked one by one, without their class
    )
)

install_import_hook(_PACKAGES.split(","), "tests.shape_checks.checked")
