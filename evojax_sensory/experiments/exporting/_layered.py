"""Layered networks as matrices and equations."""

import dataclasses
from collections.abc import Mapping

import equinox as eqx
import jax
import numpy as np
from jaxtyping import ArrayLike, Shaped

from ...networks import Elman, FeedForward, Recurrent
from ._activations import name_activation
from ._text import README, Files, as_numbers

ACTIVATION = "activation.txt"

_FEED_FORWARD = """\
A feed-forward network. sizes has the number of inputs, and then of the units in each layer.

The activity a starts as the stimulus. For each layer n = 1, 2, ... in turn,

    a <- f(weight_n a + bias_n)

and the last a is the output.
"""
_ELMAN = """\
An Elman network.

The features and the context start at zero. For each row x of the stimulus, in this order,

    features <- f(feature_weight x + feedback_weight context + feature_bias)
    context  <- f(context_weight features + context_bias)

After the last row, the output is f(output_weight features + output_bias).
"""
_RECURRENT = """\
A recurrent network, which answers at every step.

The hidden layer h starts at zero. For each row x of the stimulus,

    h <- f(hidden_weight x + feedback_weight h + hidden_bias)

and that step's output is output_weight h + output_bias.
"""
_CONVENTIONS = """\
Each weight and bias is a CSV file of numbers, without a header. A matrix has a row for each unit that receives,
and a column for each that sends. The stimulus is the network's own input, as the task prepares it.
"""
_PRUNING = """
The files with "present" in their names have 0 for each unit that evolution has pruned. Its bias and all its weights,
in and out, are zero here. It therefore affects nothing, and the activity that the equations give it means nothing.
"""

_LAYER_FIELDS = {"weight", "bias", "present"}

_Arrays = Mapping[str, Shaped[ArrayLike, "..."] | None]


def has_plain_layers(network: object) -> bool:
    """A layer that has been replaced by one of another kind may do what the equations do not say."""

    def is_layer(part: object) -> bool:
        return part is not network and isinstance(part, eqx.Module)

    layers = [part for part in jax.tree.leaves(network, is_leaf=is_layer) if is_layer(part)]
    return all({field.name for field in dataclasses.fields(layer)} == _LAYER_FIELDS for layer in layers)


def feed_forward_files(network: FeedForward) -> Files:
    layers = network.layers
    _, inputs = layers[0].weight.shape
    sizes = [inputs, *(len(layer.bias) for layer in layers)]
    sources = (None, *layers[:-1])
    arrays: dict[str, ArrayLike | None] = {"sizes": np.array(sizes)}
    for number, (layer, source) in enumerate(zip(layers, sources, strict=True), start=1):
        arrays[f"weight_{number}"] = layer.links(layer.weight, source)
        arrays[f"bias_{number}"] = layer.of_present(layer.bias)
        arrays[f"present_{number}"] = layer.present
    return _files(network, len(layers[0].bias), _FEED_FORWARD, arrays)


def elman_files(network: Elman) -> Files:
    features = network.features
    context = network.context
    output = network.output
    arrays = {
        "feature_weight": features.links(features.weight, source=None),
        "feedback_weight": features.links(network.feedback, source=context),
        "feature_bias": features.of_present(features.bias),
        "feature_present": features.present,
        "context_weight": context.links(context.weight, source=features),
        "context_bias": context.of_present(context.bias),
        "context_present": context.present,
        "output_weight": output.links(output.weight, source=features),
        "output_bias": output.bias,
    }
    return _files(network, len(features.bias), _ELMAN, arrays)


def recurrent_files(network: Recurrent) -> Files:
    arrays = {
        "hidden_weight": network.hidden.weight,
        "feedback_weight": network.feedback,
        "hidden_bias": network.hidden.bias,
        "output_weight": network.output.weight,
        "output_bias": network.output.bias,
    }
    return _files(network, len(network.hidden.bias), _RECURRENT, arrays)


def _files(network: FeedForward | Elman | Recurrent, first_units: int, equations: str, arrays: _Arrays) -> Files:
    """Arrays that are None say which units are present, in layers that cannot be pruned."""
    activation = name_activation(network.activation, first_units)
    files = {f"{name}.csv": as_numbers(array) for name, array in arrays.items() if array is not None}
    readme = f"{equations}\nThe activation, named in {ACTIVATION}, is f(x) = {activation.formula}.\n\n{_CONVENTIONS}"
    if any("present" in name for name in files):
        readme += _PRUNING
    return files | {ACTIVATION: f"{activation.name}\n", README: readme}
