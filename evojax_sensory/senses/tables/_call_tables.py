"""The columns of a table of call parameters."""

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
