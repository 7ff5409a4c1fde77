"""Networks whose wiring evolves, as tables of their parts in natural units."""

import numpy as np
import pandas as pd
from jaxtyping import Float

from ...networks import AbstractWired
from ..store import as_csv
from ._text import README, Files

_EQUATIONS = """\
A continuous-time recurrent network ({kind}). These are its real weights, biases and time constants, and not its genes.

    sensors.csv   name, in the order of the stimulus's columns
    neurons.csv   name, role (motor or interneuron), bias, and time: its time constant in steps
    links.csv     name, source, target, weight (at rest), time, and working: 1 if it can affect a motor

The activity z of a sensor is its reading. That of a neuron with the potential v is 1 / (1 + exp(-(v + bias))).
A link with the weight w carries w z from its source to its target, which is a neuron or, in a ModCTRNN, another link.
The input I of a neuron or a link is the sum of what is carried to it.

    for a neuron   time dv/dt = -v + I
    for a link     time dw/dt = -w + weight + I

At first v = 0 and w = weight. For each row of the stimulus, find every I, and then take a step of length dt,
which is 1 unless the task chose another:

    v <- v + (1 - exp(-dt / time)) (I - v)
    w <- w + (1 - exp(-dt / time)) (weight + I - w), kept between -1e6 and 1e6

The output is the motors' activity after the step. The stimulus is the network's own input, as the task prepares it.

Links that the genes switch off are not listed, and a link that ends on one of them does nothing. A CTRNN's weights
never change, so the time of its links is infinite. A mirrored network has both its sides listed.
"""


def wired_files(network: AbstractWired) -> Files:
    return {
        "sensors.csv": as_csv(pd.DataFrame({"name": network.plan.sensors})),
        "neurons.csv": as_csv(_neurons(network)),
        "links.csv": as_csv(_links(network)),
        README: _EQUATIONS.format(kind=type(network).__name__),
    }


def _neurons(network: AbstractWired) -> pd.DataFrame:
    plan = network.plan
    columns = {
        "name": plan.neurons,
        "role": ["motor" if name in plan.motors else "interneuron" for name in plan.neurons],
        "bias": np.asarray(network.circuit().bias),
        "time": _neuron_times(network),
    }
    return pd.DataFrame(columns)


def _neuron_times(network: AbstractWired) -> Float[np.ndarray, " neurons"]:
    """τ, from the share 1 − exp(−step / τ). A short step keeps every share far from 1, where digits would be lost."""
    step, _ = network.plan.neuron_times
    shares = np.asarray(network.circuit(step).neuron_share)
    return np.asarray(-step / np.log1p(-shares))


def _links(network: AbstractWired) -> pd.DataFrame:
    links = network.links()
    working = {link.name for link in network.working_links()}
    precision = network.weight.dtype
    columns = {
        "name": [link.name for link in links],
        "source": [link.source for link in links],
        "target": [link.target for link in links],
        "weight": np.array([link.weight for link in links], precision),
        "time": np.array([link.time if network.modulating else np.inf for link in links], precision),
        "working": [int(link.name in working) for link in links],
    }
    return pd.DataFrame(columns)
