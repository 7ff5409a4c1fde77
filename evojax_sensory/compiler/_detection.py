"""Finds the target for a device, and falls back on plain JAX wherever our rewrites are not known to work."""

import functools
import os
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from ..errors import InputError, notify
from ._options import compiler_options, options_for_one_call
from ._target import Target

PLAIN_SWITCH = "EVOJAX_SENSORY_PLAIN"
OLDEST_JAX = (0, 10, 2)
NEWEST_JAX = (0, 12, 2)
_BROKEN_JAX = (0, 11, 1)


def usual_target(device: Any) -> Target:
    """The target that needs no trial. It launches no kernels of ours, which must first be checked on the card."""
    if plain_is_asked_for():
        return Target(device.platform, plain=True)
    if not rewrites_are_allowed():
        _say_once(
            f"JAX {jax.__version__} has not been tested with this evojax-sensory, so plain JAX is used, which is "
            f"slower. Install JAX {'.'.join(map(str, NEWEST_JAX))}, or set {PLAIN_SWITCH}=0 to try the fast path."
        )
        return Target(device.platform, plain=True)
    target = Target(device.platform)
    options = options_for_one_call(target) | compiler_options(target)
    if refusal := _refusal_of(tuple(options.items()), device):
        _say_once(f"XLA refuses one of our compiler options, so plain JAX is used, which is slower. It says: {refusal}")
        return Target(device.platform, plain=True)
    return target


def fused_target(card: Any) -> Target:
    from .gpu import CudaLauncher

    return Target(card.platform, launcher=CudaLauncher.for_card(card))


def plain_is_ruled_out() -> bool:
    return _switch() == "0"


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
def _say_once(message: str) -> None:
    notify(message)


@functools.cache
def _refusal_of(options: tuple[tuple[str, Any], ...], device: Any) -> str:
    """What the compiler says against these options, if anything."""
    on_device = NamedSharding(Mesh(np.array([device]), "device"), PartitionSpec())
    number = jax.ShapeDtypeStruct((), np.float32, sharding=on_device)
    try:
        jax.jit(lambda same: same).lower(number).compile(dict(options))
    except (RuntimeError, ValueError) as error:
        return str(error).splitlines()[0]
    return ""
