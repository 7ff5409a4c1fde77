"""Naming a layered network's activation function."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

_Function = Callable[[Float[Array, " units"]], Float[Array, " units"]]


class NamedActivation(NamedTuple):
    name: str
    formula: str


CUSTOM = NamedActivation("custom", "a function of the task's own, which you must take from its source")

_KNOWN: dict[NamedActivation, _Function] = {
    NamedActivation("sigmoid", "1 / (1 + exp(-x))"): jax.nn.sigmoid,
    NamedActivation("tanh", "tanh(x)"): jnp.tanh,
    NamedActivation("relu", "max(x, 0)"): jax.nn.relu,
    NamedActivation("softplus", "log(1 + exp(x))"): jax.nn.softplus,
    NamedActivation("identity", "x"): lambda x: x,
}


def name_activation(function: _Function, units: int) -> NamedActivation:
    """A function is known by the operations that it applies to a layer, so `lambda x: jnp.tanh(x)` is tanh too."""
    layer = jax.ShapeDtypeStruct((units,), jnp.float32)

    def operations_of(activation: _Function) -> str:
        return str(jax.make_jaxpr(lambda drive: activation(drive))(layer))

    operations = operations_of(function)
    for named, known in _KNOWN.items():
        if known is function or operations_of(known) == operations:
            return named
    return CUSTOM
