"""The bands and time steps in which the networks hear, and new sounds heard in them as probes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory import notify
from evojax_sensory.senses import FrogCall, read_sound
from evojax_sensory.senses.sound import Call, Sound, find_calls, sonogram, whole_call

Probe = Float[np.ndarray, "_places _window _bands"]
"""One sound, at several places in the listening window."""

_PLACES = 16  # at which a probe is played
_LEAST_HEARD = 0.5  # the share of a probe's energy that should lie in the bands


class EarSettings(NamedTuple):
    """The task's settings for hearing. Those that are None are worked out from the calls."""

    bands: int
    steps: int
    low_hz: float | None
    high_hz: float | None
    step_s: float | None
    shortest_call_s: float | None
    call_gap_s: float | None


class Ear(NamedTuple):
    """The bands and the time step that were chosen for a run. Probes are heard in the same ones."""

    settings: EarSettings
    edges_hz: Float[np.ndarray, " edges"]
    seconds_per_step: float

    def hear_whine(self, whine: FrogCall) -> Probe:
        sound = whine.sound()
        source = f"a whine from {whine.start_hz:g} to {whine.end_hz:g} Hz"
        (probe,) = self._hear(sound, [whole_call(sound)], source)
        return probe

    def hear_recording(self, path: Path) -> list[Probe]:
        """A probe for each call in a file or, if it has no call, for each listening window that it lasts."""
        sound = read_sound(path)
        calls = find_calls(
            sound, self.settings.low_hz, self.settings.high_hz, self.settings.shortest_call_s, self.settings.call_gap_s
        )
        if not calls:
            step_s = self.seconds_per_step
            window_s = self.settings.steps * step_s
            notify(f"No call was found in {path}, so it is played in windows of {window_s:.2f} s, one row for each.")
            starts = np.arange(0, max(sound.duration - step_s, step_s / 2), window_s)
            calls = [whole_call(sound, start, min(start + window_s, sound.duration)) for start in starts]
        return self._hear(sound, calls, str(path))

    def sonograms(self, calls: Sequence[tuple[Sound, Call]], source: str) -> list[Float[np.ndarray, "_length _bands"]]:
        """Calls that the ear was not chosen for, with a notice if it does not suit them."""
        low_hz = self.edges_hz[0]
        high_hz = self.edges_hz[-1]
        shares_heard = [call.share_within(low_hz, high_hz) for _, call in calls if call.power.any()]
        outside = sum(share < _LEAST_HEARD for share in shares_heard)
        if outside:
            notify(
                f"In {outside} of {len(calls)} stimuli from {source}, most of the energy lies outside the run's bands "
                f"({low_hz:.0f} to {high_hz:.0f} Hz). The networks hear only what lies inside."
            )

        sonograms = [sonogram(sound, call, self.edges_hz, self.seconds_per_step) for sound, call in calls]
        too_long = sum(len(heard) > self.settings.steps for heard in sonograms)
        if too_long:
            notify(f"In {source}, {too_long} of {len(calls)} calls outlast the run's window. They are played whole.")
        return sonograms

    def _hear(self, sound: Sound, calls: list[Call], source: str) -> list[Probe]:
        sonograms = self.sonograms([(sound, call) for call in calls], source)
        return [at_every_place(heard, self.settings.steps) for heard in sonograms]


def pooled(probes: Sequence[Probe]) -> Probe:
    """Several probes as one. Silence is put before those whose windows are shorter."""
    longest = max(probe.shape[1] for probe in probes)
    padded = [np.pad(probe, ((0, 0), (longest - probe.shape[1], 0), (0, 0))) for probe in probes]
    return np.concatenate(padded)


def at_every_place(call: Float[np.ndarray, "length bands"], steps: int) -> Probe:
    """A call at evenly spaced places in the window. One that is too long ends a whole number of windows."""
    silence = -len(call) % steps
    most_after = silence if len(call) <= steps else 0
    silences_after = np.linspace(0, most_after, _PLACES).round().astype(int)
    return np.stack([np.pad(call, ((silence - after, after), (0, 0))) for after in silences_after])
