"""Vickerstaff and Di Paolo's network, built by hand from their description. Its numbers are ours."""

from evojax_sensory.networks import Link, ModCTRNN, Plan

from ._arena import MOTORS, SENSORS

_PLAN = Plan(SENSORS, MOTORS, interneurons=2, links=12, mirror=True, weights=(0.01, 1e7), link_times=(0.1, 1e6))
_BEACON_WEIGHT = 1000.0  # so that a lit beacon overrides the home vector


def published_network(
    leak: float = 300.0, *, compensated: bool = True, gain: float = 0.5, speed_bias: float = 1.0
) -> ModCTRNN:
    """The two W2 are the home vector. W3 feeds each with the other side's compass, and W4 copies the speed into W3.

    Args:
        leak: the time constant with which the home vector fades, in steps.
        compensated: let W4 fade at the same rate, so that new steps count no more than old ones.
        gain: what a step at top speed first adds to the home vector. Too much saturates both turning motors.
        speed_bias: the forward motor's only input.
    """
    # W4 starts at gain × leak, and fades to 0 if it is inhibited as much. A neuron with no input stays at one half.
    inhibition = -2 * gain * leak if compensated else 0.0
    links = [
        Link("B_L", "R_L", _BEACON_WEIGHT),  # W1
        Link("C_L", "R_R", 0, time=leak),  # W2
        Link("C_L", "W2_R", 0),  # W3
        Link("S", "W3_L", gain * leak, time=leak),  # W4
        Link("B_R", "R_L", -_BEACON_WEIGHT),  # W5
        Link("N1_L", "W4_L", inhibition),  # W6
    ]
    return ModCTRNN.built(_PLAN, links, {"F": speed_bias})
