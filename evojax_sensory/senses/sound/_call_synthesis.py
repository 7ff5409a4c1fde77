"""A synthetic túngara call: a falling whine, and any number of chucks."""

import dataclasses
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float

from ...errors import InputError
from ...settings import Configurable, setting
from ._sound import Sound

_CHUCK_S = 0.035
_CHUCK_GAP_S = 0.015
_CHUCK_HARMONICS = 16
_CHUCK_FUNDAMENTAL_HZ = 220
_CHUCK_DOMINANT_HZ = 2500
_CHUCK_SPREAD_HZ = 400


class FrogCall(Configurable):
    """The parameters of a call. The sweep and the duration follow the literature; the rest is assumed.

    Example:
        >>> FrogCall(start_hz=1000, duration_s=0.25).sound().duration
        0.25
    """

    start_hz: float = setting(900.0, "frequency at the start of the whine", unit="Hz", ge=20, le=20_000)
    end_hz: float = setting(400.0, "frequency at its end", unit="Hz", ge=20, le=20_000)
    duration_s: float = setting(0.3, "length of the whine", unit="s", ge=0.01, le=60)
    half_frequency_s: float | None = setting(None, "time to half the sweep; none: a third", unit="s", gt=0)
    rise_s: float = setting(0.025, "time to full amplitude", unit="s", gt=0)
    fall_s: float | None = setting(None, "time to fade out; none: all that follows the rise", unit="s", gt=0)
    rise_shape: float = setting(0.5, "share of the rise that passes before half amplitude", gt=0, lt=1)
    fall_shape: float = setting(0.5, "share of the fall that passes before half amplitude", gt=0, lt=1)
    chucks: int = setting(0, "chucks after the whine", ge=0, le=7)

    def parameters(self) -> dict[str, float]:
        """The settings, with those that are None worked out."""
        half = self.duration_s / 3 if self.half_frequency_s is None else self.half_frequency_s
        fall = self.duration_s - self.rise_s if self.fall_s is None else self.fall_s
        if max(half, self.rise_s) >= self.duration_s or fall > self.duration_s:
            raise InputError(
                f"A whine with duration_s={self.duration_s:g} is too short for its half_frequency_s ({half:g}), "
                f"rise_s ({self.rise_s:g}) or fall_s ({fall:g}). Check their units, or shorten them."
            )
        return vars(self) | {"half_frequency_s": half, "fall_s": fall}

    def sound(self, rate: int = 48_000) -> Sound:
        """The call, sampled `rate` times a second."""
        chucks = [_chuck(rate)] * self.chucks
        samples = np.concatenate([self._whine(rate), *chucks])
        return Sound(samples.astype(np.float32), rate)

    def _whine(self, rate: int) -> Float[np.ndarray, " samples"]:
        parameters = self.parameters()
        time = _sample_times(self.duration_s, rate)

        swept = _ramp(time / self.duration_s, parameters["half_frequency_s"] / self.duration_s)
        hertz = self.start_hz + (self.end_hz - self.start_hz) * swept
        phase = 2 * np.pi * np.cumsum(hertz) / rate

        fall_s = parameters["fall_s"]
        risen = _ramp(time / self.rise_s, self.rise_shape)
        fallen = _ramp((time - self.duration_s + fall_s) / fall_s, self.fall_shape)
        return np.asarray(risen * (1 - fallen) * np.sin(phase))


def call_with(parameters: Mapping[str, float], where: str, like: FrogCall | None = None) -> FrogCall:
    """A call that is `like` another but for the parameters that are not NaN. An error says `where` they are from."""
    if like is None:
        like = FrogCall()
    given = {name: float(value) for name, value in parameters.items() if not np.isnan(value)}
    try:
        call = dataclasses.replace(like, **given)  # type: ignore[arg-type]
        call.parameters()  # which checks that the times fit together
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return call


def _chuck(rate: int) -> Float[np.ndarray, " samples"]:
    """A short silence, and then a burst of harmonics with a peak amplitude of 1."""
    time = _sample_times(_CHUCK_S, rate)
    harmonics = _CHUCK_FUNDAMENTAL_HZ * np.arange(1, _CHUCK_HARMONICS + 1)
    strengths = np.exp(-0.5 * ((harmonics - _CHUCK_DOMINANT_HZ) / _CHUCK_SPREAD_HZ) ** 2)
    tone = np.sin(2 * np.pi * np.outer(time, harmonics)) @ strengths
    burst = tone * np.hanning(len(time))
    silence = np.zeros(round(_CHUCK_GAP_S * rate))
    return np.concatenate([silence, burst / np.abs(burst).max()])


def _sample_times(seconds: float, rate: int) -> Float[np.ndarray, " samples"]:
    return np.arange(round(seconds * rate)) / rate


def _ramp(share: Float[np.ndarray, " samples"], halfway: float) -> Float[np.ndarray, " samples"]:
    """A smooth curve from 0 to 1 that passes one half at `halfway`; for 0.5, a straight line."""
    share = np.clip(share, 0, 1)
    return np.asarray(share * (1 - halfway) / (halfway + share * (1 - 2 * halfway)))
