"""Short texts that stand for longer ones, and for arrays. Folders store them, so they must never change."""

import hashlib
from typing import Any

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np

_DIGITS = 24


def digest_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


def describe_array(array: Any) -> str:
    """The type, shape and digest of an array as a program would see it, which is usually in 32 bits."""
    if isinstance(array, jax.Array) and jnp.issubdtype(array.dtype, jax.dtypes.prng_key):
        array = jr.key_data(array)
    values = np.asarray(array)
    if values.dtype.kind in "fc":  # real or complex
        with np.errstate(over="ignore"):
            values = values.astype(jax.dtypes.canonicalize_dtype(values.dtype))
    content = repr(values.tolist()).encode() if values.dtype == object else values.tobytes()
    return f"{values.dtype}{values.shape} {hashlib.sha256(content).hexdigest()}"
