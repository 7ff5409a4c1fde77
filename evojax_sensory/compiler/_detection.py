"""Finds the target for a device, and falls back on plain JAX wherever our rewrites are not known to work."""

import functools
import os
from typing import Any

import jax
import numpy as np
from jax.sharding import SingleDeviceSharding

from ..errors import InputError, notify
from ._options import compiler_options
from ._target import Target

PLAIN_SWITCH = "EVOJAX_SENSORY_PLAIN"
OLDEST_JAX = (0, 10, 2)
NEWEST_JAX = (0, 12, 2)
_BROKEN_JAX = (0, 11, 1)


def usual_target(device: Any) -> Target:
    """The target that needs no trial. It launches no kernels of ours, which must first be checked on the card."""
    plain = Target(device.platform, plain=True)
    if plain_is_asked_for():
        return plain
    if not rewrites_are_allowed():
        notify(
            f"JAX {jax.__version__} has not been tested with this evojax-sensory, so plain JAX is used, which is "
            f"slower. Install JAX {'.'.join(map(str, NEWEST_JAX))}, or set {PLAIN_SWITCH}=0 to try the fast path."
        )
        return plain
    target = Target(device.platform)
    if refusal := _refusal_of(tuple(compiler_options(target).items()), device):
        notify(f"XLA refuses one of our compiler options, so plain JAX is used, which is slower. It says: {refusal}")
        return plain
    return target


def plain_is_asked_for() -> bool:
    return _switch() == "1"


def rewrites_are_allowed() -> bool:
    """Unless the user has said which, they are on the versions of JAX that they were tested with."""
    if switch := _switch():
        return switch == "0"
    version = jax.__version_info__
    return bool(OLDEST_JAX <= version <= NEWEST_JAX and version != _BROKEN_JAX)


def _switch() -> str:
    value = os.environ.get(PLAIN_SWITCH, "")
    if value not in ("", "0", "1"):
        raise InputError(
            f"{PLAIN_SWITCH} is {value!r}. Set it to 1 for plain JAX or to 0 for our rewrites, or unset it."
        )
    return value


@functools.cache
def _refusal_of(options: tuple[tuple[str, Any], ...], device: Any) -> str:
    """What the compiler says against these options, if anything."""
    if not options:
        return ""
    number = jax.ShapeDtypeStruct((), np.float32, sharding=SingleDeviceSharding(device))
    try:
        jax.jit(lambda same: same).lower(number).compile(dict(options))
    except (RuntimeError, ValueError) as error:
        return str(error).splitlines()[0]
    return ""
