"""Tables of call parameters."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from ...errors import InputError
from ..sound import FrogCall
from ._columns import Column

CALL_COLUMNS = (
    Column("start_hz", "hz", ("start frequency", "initial frequency", "initial", "start freq")),
    Column("end_hz", "hz", ("end frequency", "final frequency", "final", "end freq")),
    Column("duration_s", "s", ("call duration", "dur")),
    Column("half_frequency_s", "s", ("time to half frequency",)),
    Column("rise_s", "s", ("rise time",)),
    Column("fall_s", "s", ("fall time",)),
    Column("rise_shape", "share"),
    Column("fall_shape", "share"),
)
"""The parameters of a whine, for `read_table`."""


def call_with(parameters: Mapping[str, float], where: str, like: FrogCall | None = None) -> FrogCall:
    """A call that is `like` another but for the parameters that are not NaN. An error says `where` they are from."""
    try:
        given = {name: float(value) for name, value in parameters.items() if not np.isnan(value)}
        call = dataclasses.replace(like or FrogCall(), **given)  # type: ignore[arg-type]
        call.parameters()
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return call
