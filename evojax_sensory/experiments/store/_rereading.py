"""Reading files that another node may replace at any moment."""

import errno
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_RETRIES = 5


def again_if_replaced(read: Callable[P, T]) -> Callable[P, T]:
    """Retry a function that opens and reads a file. NFS does not keep a replaced file for those who have it open."""

    @functools.wraps(read)
    def reread(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(_RETRIES):
            try:
                return read(*arguments, **options)
            except Exception as error:
                if not _comes_from_a_stale_handle(error):
                    raise
        return read(*arguments, **options)

    return reread


def _comes_from_a_stale_handle(error: BaseException | None) -> bool:
    """The cause may lie some way back: `zipfile`, for one, reports it as a damaged file."""
    while error is not None:
        if isinstance(error, OSError) and error.errno == errno.ESTALE:
            return True
        error = error.__context__
    return False
