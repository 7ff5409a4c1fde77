"""JAX's settings for our own programs. They hold while we work, and are put back for the user's."""

import contextlib
from collections.abc import Iterator

import jax

from ._compile_cache import cached_on_disk

FULL_PRECISION = "highest"


def matmul_precision() -> str:
    """The user's choice, or else full float32. Accelerators would otherwise round products to 10 bits or fewer."""
    chosen: str | None = jax.config.jax_default_matmul_precision  # type: ignore[attr-defined]
    return FULL_PRECISION if chosen is None else chosen


@contextlib.contextmanager
def our_programs() -> Iterator[None]:
    """Multiply in full precision, and keep compiled programs on disk. It also serves as a decorator."""
    with jax.default_matmul_precision(matmul_precision()), cached_on_disk():
        yield
