"""Finding the calls in a field recording, whether they are as long as a frog's or as brief as a bat's."""

import numpy as np

from ...errors import InputError
from ._call import FRAME_S, HOP_S, Call
from ._detection import LOWEST_HZ, detect_calls
from ._segmentation import CALL_GAP_S, SHORTEST_CALL_S, Timing
from ._sound import Sound
from ._spectra import mean_spectrum, power_spectra

_SHORTEST_PULSE_S = 0.002  # of ultrasound
_ULTRASOUND_HZ = 15_000  # nearly all bats call above this, and nearly all frogs and birds below
_FULL_RANGE_RATE = 48_000  # a recording at a higher rate may have been made for its ultrasound
_BROADBAND_SHARE = 0.03  # of a pulse's peak power, which a click has at most audible frequencies too
_SHORTEST_CLEAR_GAP_S = 0.05  # frames of the ordinary length would blur a shorter one
_LEAST_GAP_S = 1e-4


def find_calls(
    sound: Sound,
    low_hz: float | None = None,
    high_hz: float | None = None,
    shortest_call_s: float | None = None,
    call_gap_s: float | None = None,
) -> list[Call]:
    """The calls of the loudest animal, in order. They are looked for above 150 Hz, or between the frequencies given.

    A call lasts at least `shortest_call_s`: by default 30 ms, or 2 ms if the loudest animal calls in ultrasound.
    Notes that are under `call_gap_s` apart belong to one call: by default, 10/3 of the shortest call.
    """
    if call_gap_s is not None and not _LEAST_GAP_S <= call_gap_s < np.inf:
        raise InputError(f"call_gap_s is {call_gap_s:g}. Give a time in seconds, of at least {_LEAST_GAP_S:g}.")
    if low_hz is None:
        low_hz = LOWEST_HZ
    if not high_hz:
        high_hz = np.inf
    calls = _calls_lasting(shortest_call_s or SHORTEST_CALL_S, call_gap_s, sound, low_hz, high_hz)
    if shortest_call_s is not None or sound.rate <= _FULL_RANGE_RATE:
        return calls

    brief_sounds = _calls_lasting(_SHORTEST_PULSE_S, call_gap_s, sound, max(low_hz, _ULTRASOUND_HZ), high_hz)
    pulses = [call for call in brief_sounds if not _is_broadband(call, sound)]
    are_long_whistles = len(pulses) == len(calls) and all(pulse.duration > SHORTEST_CALL_S for pulse in pulses)
    if are_long_whistles:
        return calls  # their ends are better found in the longer frames
    audible = [call for call in calls if _dominant_hz(call) < _ULTRASOUND_HZ]
    return pulses if _greatest_power(pulses) > _greatest_power(audible) else calls


def _calls_lasting(
    shortest_call_s: float, call_gap_s: float | None, sound: Sound, low_hz: float, high_hz: float
) -> list[Call]:
    """As a bat detector does, this slows the sound down until its calls and gaps are of an ordinary length."""
    if call_gap_s is None:
        call_gap_s = shortest_call_s * CALL_GAP_S / SHORTEST_CALL_S
    finest_s = min(shortest_call_s, call_gap_s * SHORTEST_CALL_S / _SHORTEST_CLEAR_GAP_S)
    speed = finest_s / SHORTEST_CALL_S
    timing = Timing.of(shortest_call_s / speed, call_gap_s / speed)

    slowed_rate = max(1, round(sound.rate * finest_s / SHORTEST_CALL_S))
    expansion = sound.rate / slowed_rate
    slowed_calls = detect_calls(Sound(sound.samples, slowed_rate), low_hz / expansion, high_hz / expansion, timing)
    return [_sped_up(call, expansion) for call in slowed_calls]


def _sped_up(call: Call, factor: float) -> Call:
    return Call(
        onset=call.onset / factor,
        offset=call.offset / factor,
        hertz=call.hertz * factor,
        power=call.power / factor,
        background=call.background / factor,
    )


def _is_broadband(pulse: Call, sound: Sound) -> bool:
    """A snapping twig or a raindrop reaches into ultrasound too, but it also fills the frequencies below."""
    frame_s = 1 / pulse.bin_width_hz
    hop_s = frame_s * HOP_S / FRAME_S
    times = np.arange(pulse.onset, pulse.offset, hop_s)
    excess = mean_spectrum(power_spectra(sound, times, frame_s)) - pulse.background
    audible_excess = np.median(excess[pulse.hertz < _ULTRASOUND_HZ])
    return bool(audible_excess > _BROADBAND_SHARE * pulse.power.max())


def _dominant_hz(call: Call) -> float:
    return float(call.hertz[call.power.argmax()])


def _greatest_power(calls: list[Call]) -> float:
    return max((call.power.sum() * call.bin_width_hz for call in calls), default=0.0)
