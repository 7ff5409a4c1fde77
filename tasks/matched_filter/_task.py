from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray, ScalarLike

from evojax_sensory import InputError, Real, Score, Task, Yardstick, derived, setting
from evojax_sensory.senses import Habitat, at_level, sound_information, spectral_peak
from evojax_sensory.senses.sound import ambient_spectrum, literal_sound_information, sound_energy

from ._animals import Caller, Ear
from ._search import best_fitness
from ._spectra import call_spectra, mean_call_spectrum

_SYNTHETIC_HZ = 3500.0  # the dominant frequency, unless it is given or recorded
_MOST_LOG2_SHARPNESS = 4.0  # an ear's bandwidth lies between its best frequency and a sixteenth of that
_MUTATION_OCTAVES = 0.5
_TINY = 1e-20  # keeps a sound that lies far outside the model's frequencies from dividing by zero


class Chorus(NamedTuple):
    """What an ear meets: some males, and the spectra of their calls at 1 m."""

    dominant_hz: Float[Array, " males"]
    calls: Float[Array, "males bins"]


class Audience(NamedTuple):
    """What a caller meets: the tuning curves of some ears."""

    sensitivities: Float[Array, "ears bins"]


class MatchedFilter(Task):
    """Tune an ear to take the most information from calls in a habitat, or a call to an ear, or both together.

    Fitness is the information in bits, minus the price of the ear's bandwidth or of the caller's change in size.
    All values are assumed.

    Example:
        >>> task = MatchedFilter()
        >>> @jax.jit
        ... def bits(best_hz):
        ...     ear = Ear.tuned(best_hz, bandwidth_hz=500)
        ...     return task.information(task.call_spectrum(3500), ear(task.hertz))
        >>> round(float(bits(3500))), round(float(bits(2000)))
        (10, 1)
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 150, "population": 64, "mutation.rate": 0.3}
    }

    evolving: Literal["ears", "calls", "both"] = setting("ears", "what evolves")
    call: Path | None = setting(None, "a recording of calls, or a folder of them; none: one synthetic peak")
    dominant_hz: float | None = setting(None, "the calls' dominant frequency; none: as recorded, or 3500", unit="Hz")
    call_octaves: float = setting(0.15, "standard deviation of the synthetic peak", unit="octaves", ge=0.02, le=4)
    call_db: float = setting(90.0, "level of a call at 1 m", unit="dB SPL", ge=-100, le=200)
    males: int = setting(8, "males that an ear hears, and ears that hear a male, in a generation", ge=1, le=10_000)
    male_octaves: float = setting(0.03, "standard deviation among males, or founders", unit="octaves", ge=0, le=1)
    size_price: float = setting(1.0, "cost to a caller of leaving dominant_hz", unit="bits/octave²", ge=0)
    older_hz: float | None = setting(None, "a part of the call that does not evolve, with half its energy", unit="Hz")
    distance_m: float = setting(10.0, "listening distance", unit="m", ge=1, le=10_000)
    habitat: Habitat = setting(Habitat(), "the place")
    background: Path | None = setting(None, "a recording of the habitat, for the shape of its background")
    internal_noise_db: float = setting(30.0, "the ear's own noise", unit="dB SPL", ge=-100, le=200)
    bandwidth_price: float = setting(0.5, "cost of sensitivity, ∫S df", unit="bits/kHz", ge=0)
    ear_hz: float = setting(2100.0, "best frequency of an ear that does not evolve", unit="Hz", gt=0)
    ear_bandwidth_hz: float = setting(700.0, "and its bandwidth", unit="Hz", gt=0)
    predator_weight: float = setting(0.0, "share of an ear's fitness that is hearing predators", ge=0, le=1)
    predator_hz: float = setting(1500.0, "peak of a predator's sound", unit="Hz", gt=0)
    predator_octaves: float = setting(0.7, "its standard deviation", unit="octaves", ge=0.02, le=4)
    predator_db: float = setting(55.0, "its level at the ear", unit="dB SPL", ge=-100, le=200)
    formula: Literal["at-ear", "literal"] = setting("at-ear", "literal: equation 2.3 as printed")
    low_hz: float = setting(200.0, "lowest frequency", unit="Hz", ge=1)
    high_hz: float = setting(8000.0, "highest frequency", unit="Hz", le=1e6)
    bins: int = setting(256, "frequencies, in equal ratios", ge=32, le=16_384)
    shortest_call_s: float | None = setting(
        None, "in a recording; none: 0.03, or 0.002 in ultrasound", unit="s", ge=1e-4, le=1
    )

    hertz: Float[np.ndarray, " bins"] = derived()
    recorded_call: Float[np.ndarray, " bins"] = derived()
    recorded_background: Float[np.ndarray, " bins"] = derived()
    usual_hz: float = derived()  # dominant_hz, worked out

    # The animals and their lives

    def individual(self, key: PRNGKeyArray) -> Ear | Caller:
        """An ear starts with any tuning, a call near the usual frequency, and a new part of an old call anywhere."""
        place, sharpness = jr.uniform(jr.fold_in(key, 0), (2,))
        any_log2_hz = jnp.log2(self.low_hz) + place * jnp.log2(self.high_hz / self.low_hz)
        if self.evolving != "calls":
            return Ear(any_log2_hz, _MOST_LOG2_SHARPNESS * sharpness)
        if self.older_hz is not None:
            return Caller(any_log2_hz)
        return Caller(jnp.log2(self.usual_hz) + self.male_octaves * jr.normal(jr.fold_in(key, 1)))

    def gene_kinds(self) -> Mapping[str, Real]:
        frequency = Real(jnp.log2(self.low_hz), jnp.log2(self.high_hz), _MUTATION_OCTAVES)
        if self.evolving == "calls":
            return {"log2_hz": frequency}
        return {"log2_hz": frequency, "log2_sharpness": Real(0.0, _MOST_LOG2_SHARPNESS)}

    def stimuli(self, key: PRNGKeyArray) -> Chorus | Audience:
        """Ears hear males who vary about the usual frequency. Callers are heard by one fixed ear."""
        if self.evolving == "calls":
            ear = Ear.tuned(self.ear_hz, self.ear_bandwidth_hz)
            return Audience(ear(self.hertz)[None])
        octaves = self.male_octaves * jr.normal(key, (self.males,))
        return self._chorus(self.usual_hz * jnp.exp2(octaves))

    def score(self, individual: Ear | Caller, stimuli: Chorus | Audience, key: PRNGKeyArray) -> Score:
        match individual, stimuli:
            case Ear() as ear, Chorus() as chorus:
                return self._score_ear(ear, chorus)
            case Caller() as caller, Audience() as audience:
                return self._score_caller(caller, audience)
        raise InputError("An Ear is scored on a Chorus, and a Caller on an Audience.")

    def _score_ear(self, ear: Ear, chorus: Chorus) -> Score:
        """A weighted mean of the bits on calls and on predators, minus a price for the area under the tuning curve."""
        sensitivity = ear(self.hertz)
        call_hz = chorus.dominant_hz.mean()
        call_bits = self.information(chorus.calls, sensitivity).mean()
        predator_bits = self._bits(self.predator_spectrum(), sensitivity, transmission=1.0)
        worth = (1 - self.predator_weight) * call_bits + self.predator_weight * predator_bits

        area_hz = sound_energy(1.0, sensitivity, self.hertz)
        cost = self.bandwidth_price * area_hz / 1000
        return Score(
            worth - cost,
            information=call_bits,
            best_hz=ear.best_hz,
            bandwidth_hz=ear.bandwidth_hz,
            mismatch_hz=ear.best_hz - call_hz,
            call_hz=call_hz,
            predator_information=predator_bits,
        )

    def _score_caller(self, caller: Caller, audience: Audience) -> Score:
        """The mean bits that ears take from his call, minus a price for leaving the usual frequency.

        Pitch follows body size, which is what has the price. A new part of an old call is free to lie anywhere.
        """
        call = self.call_spectrum(caller.dominant_hz)
        bits = self.information(call, audience.sensitivities).mean()
        octaves_moved = jnp.log2(caller.dominant_hz / self.usual_hz) if self.older_hz is None else 0
        return Score(bits - self.size_price * octaves_moved**2, information=bits, call_hz=caller.dominant_hz)

    def yardstick(self, stimuli: Chorus | Audience, key: PRNGKeyArray) -> Yardstick | None:
        """The best of all ears of this form, against deafness. Callers have none."""
        if not isinstance(stimuli, Chorus):
            return None

        def fitness_of(genes: Float[Array, " 2"]) -> Float[Array, ""]:
            log2_hz, log2_sharpness = genes
            return self._score_ear(Ear(log2_hz, log2_sharpness), stimuli).fitness

        lowest_genes = jnp.array([jnp.log2(self.low_hz), 0.0])
        highest_genes = jnp.array([jnp.log2(self.high_hz), _MOST_LOG2_SHARPNESS])
        return Yardstick(ideal=best_fitness(fitness_of, lowest_genes, highest_genes), blind=0.0)

    # Coevolution

    def partner_tasks(self) -> Mapping[str, Task]:
        """If both evolve, the callers are a second population, whose task is this one with `evolving="calls"`."""
        if self.evolving != "both":
            return {}
        return {"caller": eqx.tree_at(lambda task: task.evolving, self, "calls")}

    def partners_met(self) -> int:
        return self.males

    def meet_partners(self, stimuli: Chorus | Audience, partners: Mapping[str, Any]) -> Chorus | Audience:
        """A sample of the other population takes the place of the usual males, or of the fixed ear."""
        if "caller" in partners:
            callers: Caller = partners["caller"]
            return self._chorus(callers.dominant_hz)
        if "focal" in partners:
            ears: Ear = partners["focal"]
            return Audience(jax.vmap(lambda ear: ear(self.hertz))(ears))
        return stimuli

    # The acoustics

    def call_spectrum(self, dominant_hz: ScalarLike) -> Float[Array, " bins"]:
        """A call's energy per Hz, at 1 m.

        Energy beyond the model's range is lost. Scaling up the rest would reward calls at its edges.
        """
        shares = self._synthetic_call(dominant_hz) if self.call is None else self._recorded_call_at(dominant_hz)
        if self.older_hz is not None:
            shares = (shares + self._synthetic_call(self.older_hz)) / 2
        return jnp.asarray(shares * _energy(self.call_db))

    def _synthetic_call(self, peak_hz: ScalarLike) -> Float[Array, " bins"]:
        """A Gaussian over log frequency, with an area of 1 over frequency."""
        log_spread = self.call_octaves * jnp.log(2)
        area = peak_hz * log_spread * jnp.sqrt(2 * jnp.pi) * jnp.exp(log_spread**2 / 2)
        return spectral_peak(peak_hz, self.call_octaves, self.hertz) / area

    def _recorded_call_at(self, peak_hz: ScalarLike) -> Float[Array, " bins"]:
        """The recorded call with its own shape and area, moved along log frequency."""
        hertz = jnp.asarray(self.hertz)
        recorded = jnp.asarray(self.recorded_call)
        ratio = hertz[recorded.argmax()] / peak_hz
        return ratio * jnp.interp(ratio * hertz, hertz, recorded, left=0, right=0)

    def _chorus(self, dominant_hz: Float[Array, " males"]) -> Chorus:
        return Chorus(dominant_hz, jax.vmap(self.call_spectrum)(dominant_hz))

    def predator_spectrum(self) -> Float[Array, " bins"]:
        """A predator's energy per Hz, at the ear."""
        shape = spectral_peak(self.predator_hz, self.predator_octaves, self.hertz) + _TINY
        return at_level(shape, self.predator_db, self.hertz)

    def background_spectrum(self) -> Float[Array, " bins"]:
        """The background's energy per Hz, at the ear."""
        recorded = None if self.background is None else self.recorded_background
        return self.habitat.background(self.hertz, recorded)

    def transmission(self) -> Float[Array, " bins"]:
        """The share of a call's energy that is left at the listening distance."""
        return self.habitat.transmission(self.hertz, self.distance_m)

    def internal_noise(self) -> Float[ArrayLike, ""]:
        """The energy of the ear's own noise."""
        return _energy(self.internal_noise_db)

    def information(
        self, calls: Float[ArrayLike, "*#trials bins"], sensitivity: Float[Array, "*#trials bins"]
    ) -> Float[Array, "*trials"]:
        """The bits that an ear takes from calls made at the listening distance: log₂(1 + ∫C·T·S / (∫B·S + n))."""
        return self._bits(calls, sensitivity, self.transmission())

    def _bits(
        self,
        sounds: Float[ArrayLike, "*#trials bins"],
        sensitivity: Float[Array, "*#trials bins"],
        transmission: Float[Array, " bins"] | float,
    ) -> Float[Array, "*trials"]:
        background = self.background_spectrum()
        if self.formula == "literal":
            return literal_sound_information(sounds, background, sensitivity, self.hertz, transmission)
        return sound_information(sounds, background, sensitivity, self.hertz, transmission, self.internal_noise())

    # Reading the call and the background

    def read_inputs(self) -> Mapping[str, Any]:
        if self.high_hz < 2 * self.low_hz:
            raise InputError(f"high_hz should be at least twice low_hz, got {self.high_hz:g} and {self.low_hz:g}.")
        hertz = np.geomspace(self.low_hz, self.high_hz, self.bins)

        call = np.zeros(0)
        usual_hz = _SYNTHETIC_HZ
        if self.call is not None:
            call = mean_call_spectrum(self.call, hertz, self.shortest_call_s)
            usual_hz = float(hertz[call.argmax()])
        if self.dominant_hz is not None:
            usual_hz = self.dominant_hz

        self._require_in_range("dominant_hz", usual_hz)
        if self.older_hz is not None:
            self._require_in_range("older_hz", self.older_hz)
        if self.evolving == "calls":
            self._require_in_range("ear_hz", self.ear_hz)
        if self.predator_weight > 0:
            self._require_in_range("predator_hz", self.predator_hz)

        background = np.zeros(0) if self.background is None else ambient_spectrum(self.background, hertz)
        return {"hertz": hertz, "recorded_call": call, "recorded_background": background, "usual_hz": usual_hz}

    def _require_in_range(self, name: str, hz: float) -> None:
        if not self.low_hz < hz < self.high_hz:
            raise InputError(
                f"{name} is {hz:g}, outside {self.low_hz:g} to {self.high_hz:g} Hz. Change low_hz or high_hz."
            )

    # Playing new calls to evolved ears, and the report

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " bins"]]:
        if self.evolving == "calls":
            raise InputError("In these runs only calls evolved, so there is no ear to probe.")
        return call_spectra(path, self.hertz, self.shortest_call_s)

    def answer_probe(self, individual: Ear, stimulus: Float[ArrayLike, " bins"]) -> Mapping[str, Float[Array, ""]]:
        """The bits from a recorded call, made at `call_db` and the listening distance."""
        return {"information": self.information(stimulus * _energy(self.call_db), individual(self.hertz))}

    def report_facts(self) -> Mapping[str, str]:
        call = "synthetic" if self.call is None else self.call.name
        background = "synthetic" if self.background is None else self.background.name
        return {"Call": f"{call}, with a dominant frequency of {self.usual_hz:.0f} Hz", "Background": background}


def _energy(level_db: Float[ArrayLike, ""]) -> Float[ArrayLike, ""]:
    return 10 ** (level_db / 10)
