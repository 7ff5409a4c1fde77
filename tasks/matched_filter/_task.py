from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, Yardstick, derived, senses, setting
from evojax_sensory.senses import Habitat

from ._animals import Caller, Ear
from ._spectra import call_spectra, mean_call_spectrum

_DOMINANT_HZ = 3500.0
_SHARPNESS = 0.0, 4.0  # as log₂: a bandwidth from all of the best frequency to a sixteenth of it
_MUTATION_OCTAVES = 0.5


class Chorus(NamedTuple):
    """What an ear meets."""

    dominant_hz: Float[Array, " males"]
    calls: Float[Array, "males bins"]


class MatchedFilter(Task):
    """Tune an ear to take the most information from calls in a habitat, or a call to an ear, or both together.

    Fitness is the information in bits, less the price of the ear's bandwidth or of the caller's change in size.
    All values are assumed.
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

    def read_inputs(self) -> Mapping[str, Any]:
        if not 2 * self.low_hz <= self.high_hz:
            raise InputError(f"high_hz should be at least twice low_hz, got {self.high_hz:g} and {self.low_hz:g}.")
        hertz, nothing = np.geomspace(self.low_hz, self.high_hz, self.bins), np.zeros(0)
        call = nothing if self.call is None else mean_call_spectrum(self.call, hertz, self.shortest_call_s)
        usual = _DOMINANT_HZ if self.call is None else float(hertz[call.argmax()])
        usual = usual if self.dominant_hz is None else self.dominant_hz
        ear_hz = self.ear_hz if self.evolving == "calls" else None
        predator_hz = self.predator_hz if self.predator_weight else None
        peaks = {"dominant_hz": usual, "older_hz": self.older_hz, "ear_hz": ear_hz, "predator_hz": predator_hz}
        for name, hz in peaks.items():
            if hz is not None and not self.low_hz < hz < self.high_hz:
                raise InputError(
                    f"{name} is {hz:g}, outside {self.low_hz:g} to {self.high_hz:g} Hz. Change low_hz or high_hz."
                )
        background = nothing if self.background is None else senses.sound.ambient_spectrum(self.background, hertz)
        return {"hertz": hertz, "recorded_call": call, "recorded_background": background, "usual_hz": usual}

    def individual(self, key: PRNGKeyArray) -> Ear | Caller:
        place, sharpness = jr.uniform(jr.fold_in(key, 0), (2,))
        anywhere = jnp.log2(self.low_hz) + place * jnp.log2(self.high_hz / self.low_hz)
        if self.evolving != "calls":
            return Ear(anywhere, _SHARPNESS[1] * sharpness)
        usual = jnp.log2(self.usual_hz) + self.male_octaves * jr.normal(jr.fold_in(key, 1))
        return Caller(usual if self.older_hz is None else anywhere)

    def gene_kinds(self) -> Mapping[str, Real]:
        frequency = Real(jnp.log2(self.low_hz), jnp.log2(self.high_hz), _MUTATION_OCTAVES)  # type: ignore[arg-type]
        return {"": frequency} if self.evolving == "calls" else {"": frequency, "log2_sharpness": Real(*_SHARPNESS)}

    def partner_tasks(self) -> Mapping[str, Task]:
        return {"caller": eqx.tree_at(lambda task: task.evolving, self, "calls")} if self.evolving == "both" else {}

    def partners_met(self) -> int:
        return self.males

    def stimuli(self, key: PRNGKeyArray) -> Chorus | Float[Array, "ears bins"]:
        if self.evolving == "calls":
            return Ear.tuned(self.ear_hz, self.ear_bandwidth_hz)(self.hertz)[None]
        return self._chorus(self.usual_hz * jnp.exp2(self.male_octaves * jr.normal(key, (self.males,))))

    def meet_partners(self, stimuli: Any, partners: Mapping[str, Any]) -> Any:
        if "caller" in partners:
            return self._chorus(partners["caller"].dominant_hz)
        return jax.vmap(lambda ear: ear(self.hertz))(partners["focal"]) if partners else stimuli

    def score(self, individual: Ear | Caller, stimuli: Any, key: PRNGKeyArray) -> Score:
        if isinstance(individual, Ear):
            return self._score_ear(individual, stimuli)
        information = self.information(self.call_spectrum(individual.dominant_hz), stimuli).mean()
        change = 0 if self.older_hz is not None else jnp.log2(individual.dominant_hz / self.usual_hz)
        fitness = information - self.size_price * change**2
        return Score(fitness, information=information, call_hz=individual.dominant_hz)

    def _score_ear(self, ear: Ear, chorus: Chorus) -> Score:
        sensitivity, call_hz = ear(self.hertz), chorus.dominant_hz.mean()
        information = self.information(chorus.calls, sensitivity).mean()
        of_predators = self._bits(self.predator_spectrum(), sensitivity, transmission=1.0)
        worth = (1 - self.predator_weight) * information + self.predator_weight * of_predators
        cost = self.bandwidth_price * senses.sound.sound_energy(1.0, sensitivity, self.hertz) / 1000
        tuning = {"best_hz": ear.best_hz, "bandwidth_hz": ear.bandwidth_hz, "mismatch_hz": ear.best_hz - call_hz}
        return Score(
            worth - cost, information=information, **tuning, call_hz=call_hz, predator_information=of_predators
        )

    def yardstick(self, stimuli: Any, key: PRNGKeyArray) -> Yardstick | None:
        """The best of all ears of this form, by a search of ever finer grids, against deafness."""
        if self.evolving == "calls":
            return None
        low, high = jnp.array([[jnp.log2(self.low_hz), _SHARPNESS[0]], [jnp.log2(self.high_hz), _SHARPNESS[1]]])
        grid = np.stack(np.meshgrid(np.linspace(-1, 1, 41), np.linspace(-1, 1, 9)), axis=-1).reshape(-1, 2)

        def narrowed(centre: Array, reach: Array) -> tuple[Array, Array]:
            genes = jnp.clip(centre + reach * grid * (high - low) / 2, low, high)
            fitness = jax.vmap(lambda own: self._score_ear(Ear(*own), stimuli).fitness)(genes)
            return genes[fitness.argmax()], fitness.max()

        return Yardstick(jax.lax.scan(narrowed, (low + high) / 2, 0.25 ** jnp.arange(4))[1].max(), 0.0)

    def call_spectrum(self, dominant_hz: ArrayLike) -> Float[Array, " bins"]:
        """At 1 m. A recorded call keeps its shape, and is moved along log frequency.

        Energy beyond the model's range is lost. Scaling up the rest would reward calls at its edges.
        """
        hertz, recorded = jnp.asarray(self.hertz), jnp.asarray(self.recorded_call)
        if self.call is None:
            shares = self._peak(dominant_hz)
        else:
            ratio = hertz[recorded.argmax()] / dominant_hz
            shares = ratio * jnp.interp(ratio * hertz, hertz, recorded, left=0, right=0)
        shares = shares if self.older_hz is None else (shares + self._peak(self.older_hz)) / 2
        return jnp.asarray(shares * 10 ** (self.call_db / 10))

    def _peak(self, hz: ArrayLike) -> Float[Array, " bins"]:
        width = self.call_octaves * jnp.log(2)
        area = hz * width * jnp.sqrt(2 * jnp.pi) * jnp.exp(width**2 / 2)
        return senses.spectral_peak(hz, self.call_octaves, self.hertz) / area

    def predator_spectrum(self) -> Float[Array, " bins"]:
        shape = senses.spectral_peak(self.predator_hz, self.predator_octaves, self.hertz) + 1e-20
        return senses.at_level(shape, self.predator_db, self.hertz)

    def transmission(self) -> Float[Array, " bins"]:
        return self.habitat.transmission(self.hertz, self.distance_m)

    def background_spectrum(self) -> Float[Array, " bins"]:
        return self.habitat.background(self.hertz, None if self.background is None else self.recorded_background)

    def information(
        self, calls: Float[ArrayLike, "*trials bins"], sensitivity: Float[Array, "*trials bins"]
    ) -> Float[Array, "*trials"]:
        """The bits that an ear takes from calls made at the listening distance."""
        return self._bits(calls, sensitivity, self.transmission())

    def _bits(self, sounds: ArrayLike, sensitivity: Array, transmission: ArrayLike) -> Float[Array, "*trials"]:
        scene = sounds, self.background_spectrum(), sensitivity, self.hertz, transmission
        if self.formula == "literal":
            return senses.sound.literal_sound_information(*scene)
        return senses.sound_information(*scene, internal_noise=10 ** (self.internal_noise_db / 10))

    def _chorus(self, dominant_hz: Float[Array, " males"]) -> Chorus:
        return Chorus(dominant_hz, jax.vmap(self.call_spectrum)(dominant_hz))

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " bins"]]:
        if self.evolving == "calls":
            raise InputError("In these runs only calls evolved, so there is no ear to probe.")
        return call_spectra(path, self.hertz, self.shortest_call_s)

    def answer_probe(self, individual: Ear, stimulus: Float[Array, " bins"]) -> Mapping[str, Float[Array, ""]]:
        """A recorded call, made at `call_db` and the listening distance."""
        return {"information": self.information(stimulus * 10 ** (self.call_db / 10), individual(self.hertz))}

    def report_facts(self) -> Mapping[str, str]:
        call, background = ("synthetic" if path is None else path.name for path in (self.call, self.background))
        return {"Call": f"{call}, with a dominant frequency of {self.usual_hz:.0f} Hz", "Background": background}
