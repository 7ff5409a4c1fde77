"""What evolved animals use of each neural resource, from which prices can be set."""

from ...costs import Usage
from ...errors import InputError
from ..design import usage_in
from ..results import Results


def champions_usage(results: Results) -> Usage:
    if not results.finished:
        raise InputError(f"{results.folder} has no finished run to calibrate on yet.")
    return usage_in(results.runs.loc[results.finished].mean(numeric_only=True).to_dict(), results.manifest.name)
