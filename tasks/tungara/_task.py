from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import Bits, InputError, Score, StimulusRange, Task, Yardstick, derived, setting
from evojax_sensory.costs import SIGNALLING_COSTS, Costs, SignallingCost, linear
from evojax_sensory.networks import Elman, Response
from evojax_sensory.senses import FrogCall
from evojax_sensory.senses.sound import ambient_sonogram
from evojax_sensory.senses.tables import SHEET_SUFFIXES

from ._ear import Ear, EarSettings, Probe, pooled
from ._females import PhonotaxisTest, read_tests
from ._histories import History, calls_as_rows, calls_from_rows, read_lineage, varying_only_half_frequency
from ._repertoire import Repertoire, recorded_repertoire, staged_repertoire, synthetic_repertoire
from ._stimuli import against_background, matched_noise, placed_calls, speckled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_BASELINE = 0.01  # fitness that does not depend on hearing, as in the paper
_INDIFFERENCE = 0.01  # responses well below this do not decide a choice
_MOST_SPECKLE = 0.5  # up to which an ideal listener still knows every call
_MOST_CALLS_LISTED = 12

_Sounds = Float[ArrayLike, "_places _window _bands"]  # a probe, as it is inside compiled code


class Tungara(Task):
    """Tell a frog's call from noise with the same energies, with a recurrent network (Phelps and Ryan).

    The networks hear a synthetic túngara whine, the calls in your recordings, or those of a lineage's history.

    Example:
        >>> task = Tungara(whine=FrogCall(duration_s=0.25))
        >>> task.sonograms.shape  # calls, steps, bands
        (1, 70, 15)
        >>> task.report_facts()["Step"]
        '7.14 ms, so the window lasts 0.50 s'
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 400,
            "crossover": "uniform",
            "mutation.bit_rate": 0.0005,
            "criterion_generations": 5,
        },
        "classic": {
            "generations": 1000,
            "population": 100,
            "selection": "roulette",
            "mutation.bit_rate": 0.001,
            "criterion_generations": 5,
        },
    }

    call: Path | None = setting(None, "a recording, or a folder of them; none: the synthetic whine")
    whine: FrogCall = setting(FrogCall(), "the synthetic call")
    bands: int = setting(15, "frequency bands, one input each", ge=2, le=128)
    low_hz: float | None = setting(None, "lower edge of the bands; none: from the calls", unit="Hz", ge=0)
    high_hz: float | None = setting(None, "upper edge of the bands; none: from the calls", unit="Hz", gt=0, le=1e6)
    steps: int = setting(70, "length of the listening window", unit="steps", ge=3, le=10_000)
    step_s: float | None = setting(None, "length of a step; none: from the calls", unit="s", ge=1e-5, le=10)
    pairs: int = setting(6, "calls, each with its matched noise, in a generation", ge=1, le=10_000)
    speckle: float = setting(0.002, "chance that a cell of a sonogram is replaced at random", ge=0, le=1)
    features: int = setting(12, "units in the feature layer", ge=1, le=4096)
    context: int = setting(12, "units in the context layer", ge=1, le=4096)
    bits: int = setting(5, "bits for each weight and bias", ge=1, le=20)
    weight_limit: float = setting(4.0, "weights and biases lie within ± this", gt=0)
    formula: Literal["signed", "literal"] = setting("signed", "literal: as printed, which rewards either sign")
    costs: Costs = setting(Costs(), "prices")
    signalling_cost: Literal["accelerating", "linear"] = setting("accelerating", "how cost grows with activity")
    criterion_best: float = setting(0.9, "the criterion: the best recognition must exceed this")
    criterion_mean: float = setting(0.75, "and the mean this")
    prunable: bool = setting(False, "let genes decide which units are present")
    background: Path | None = setting(None, "a recording of the habitat, or a folder of them, heard in every trial")
    signal_to_noise_db: float = setting(10.0, "mean power of a call over that background's", unit="dB", ge=-60, le=200)
    history: History | None = setting(None, "the calls to learn, from a clade: mimetic, mirrored, or modern alone")
    tree: Path | None = setting(None, "the clade's Newick tree; none: a synthetic clade")
    table: Path | None = setting(None, "its table of call parameters")
    species: str | None = setting(None, "the species whose history is followed")
    isolated: bool = setting(False, "let ancestors differ from it only in their time to half frequency")
    shortest_call_s: float | None = setting(
        None, "in a recording; none: 0.03, or 0.002 in ultrasound", unit="s", ge=1e-4, le=1
    )

    sonograms: Float[np.ndarray, "calls steps bands"] = derived()
    call_steps: Int[np.ndarray, " calls"] = derived()
    call_names: tuple[str, ...] = derived()
    calls_left_out: int = derived()
    edges_hz: Float[np.ndarray, " edges"] = derived()
    seconds_per_step: float = derived()
    ambient: Float[np.ndarray, "time bands"] = derived()  # the background, made as loud as a call
    clade_names: tuple[str, ...] = derived()
    clade_calls: Float[np.ndarray, "names settings"] = derived()

    # The animal and its life

    def individual(self, key: PRNGKeyArray) -> Elman:
        """Each band feeds a feature layer, which is reciprocally connected with a context layer and has one output."""
        return Elman(
            self.bands, self.features, self.context, 1, spread=self.weight_limit, prunable=self.prunable, key=key
        )

    def gene_kinds(self) -> Bits:
        """The genome is a bit string of weights and biases."""
        return Bits(self.bits, -self.weight_limit, self.weight_limit)

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, "2 pairs steps bands"]:
        """Calls at random places in the window, and then the matched noise of each.

        A call and its noise are heard against the same stretch of any background, and both are then speckled.
        """
        place_key, noise_key, speckle_key = jr.split(key, 3)
        calls = placed_calls(jnp.asarray(self.sonograms), jnp.asarray(self.call_steps), self.pairs, place_key)
        every_step = calls.reshape(-1, self.bands)
        noises = matched_noise(every_step, noise_key).reshape(calls.shape)
        sounds = jnp.stack([calls, noises])

        background_key = jr.fold_in(key, 3)
        sounds = self._in_habitat(sounds, starts=jr.uniform(background_key, (self.pairs,)))
        return speckled(sounds, self.speckle, speckle_key)

    def score(self, individual: Elman, stimuli: Float[Array, "2 pairs steps bands"], key: PRNGKeyArray) -> Score:
        """Recognition minus the neural costs.

        With d the response to a call minus that to its noise, recognition is √max(mean(d·|d|), 0) + 0.01. The paper's
        equation 2.4 has d² for d·|d|, which is the same whenever calls win, but also rewards answering only noise.
        """
        _, pairs, steps, bands = stimuli.shape
        sounds = stimuli.reshape(-1, steps, bands)
        begins_early = jnp.tile(_every_other(pairs), 2)  # alike for a call and its noise
        responses = _listen(individual, sounds, begins_early, SIGNALLING_COSTS[self.signalling_cost])

        to_calls, to_noises = responses.output.reshape(2, pairs)
        leads = to_calls - to_noises
        squares = leads * jnp.abs(leads) if self.formula == "signed" else leads * leads
        recognition = jnp.sqrt(jnp.maximum(squares.mean(), 0)) + _BASELINE

        cost, cost_measures = self.costs.charge(individual.usage(responses.signalling))
        return Score(
            recognition - cost,
            call_response=to_calls.mean(),
            noise_response=to_noises.mean(),
            recognition=recognition,
            **cost_measures,
        )

    def yardstick(self, stimuli: Float[Array, "2 pairs steps bands"], key: PRNGKeyArray) -> Yardstick | None:
        """One who knows the calls never takes noise for them, unless a background or heavy speckle hides them."""
        if self.background is not None:
            return None
        ideal = jnp.where(self.speckle <= _MOST_SPECKLE, 1 + _BASELINE, jnp.nan)
        return Yardstick(ideal, blind=_BASELINE, measure="recognition")

    def _in_habitat(
        self, sounds: Float[Array, "*kinds trials steps bands"], starts: Float[Array, " trials"]
    ) -> Float[Array, "*kinds trials steps bands"]:
        if self.background is None:
            return sounds
        amplitude_ratio = 10 ** (-self.signal_to_noise_db / 20)
        return against_background(sounds, jnp.asarray(self.ambient) * amplitude_ratio, starts)

    # A history of several calls

    def stage_count(self) -> int:
        return 1 if self.history is None else len(self.sonograms)

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        recognition = scores.measures["recognition"]
        return (recognition.max() > self.criterion_best) & (recognition.mean() > self.criterion_mean)

    def at_moment(self, generation: Int[ArrayLike, ""], stage: Int[ArrayLike, ""]) -> "Tungara":
        """In a history, only the call of the present stage is heard."""
        if self.history is None:
            return self
        sonograms = jnp.asarray(self.sonograms)[stage][None]
        call_steps = jnp.asarray(self.call_steps)[stage][None]
        now: Tungara = eqx.tree_at(lambda task: (task.sonograms, task.call_steps), self, (sonograms, call_steps))
        return now

    def named_calls(self) -> dict[str, FrogCall]:
        """The synthetic calls by name. With a history, the modern one is first, then its relatives' and ancestors'."""
        if self.history is not None:
            return calls_from_rows(self.clade_names, self.clade_calls)
        if self.call is not None:
            return {}
        return {"whine": self.whine}

    def modern_call(self) -> FrogCall:
        if self.history is None:
            return self.whine
        return self.named_calls()[self.clade_names[0]]

    # Reading the calls and the background

    def read_inputs(self) -> Mapping[str, Any]:
        self._require_one_source_of_calls()
        clade: dict[str, FrogCall] = {}
        if self.history is not None:
            lineage = read_lineage(self.tree, self.table, self.species)
            clade = lineage.every_call()
            stages = lineage.stages(self.history)
            if self.isolated:
                stages = varying_only_half_frequency(stages)
            repertoire = staged_repertoire(stages, clade, self._ear_settings)
        elif self.call is not None:
            repertoire = recorded_repertoire(self.call, self._ear_settings)
        else:
            repertoire = synthetic_repertoire(self.whine, self._ear_settings)
        return {
            **repertoire._asdict(),
            "ambient": self._read_background(repertoire),
            "clade_names": np.array(list(clade), str),
            "clade_calls": calls_as_rows(clade),
        }

    def _require_one_source_of_calls(self) -> None:
        are_set = [self.call is not None, self.history is not None, self.whine != FrogCall()]
        if are_set.count(True) > 1:
            raise InputError("The calls come from call, from history or from the whine.* settings. Set only one.")
        if self.history is None and any((self.tree, self.table, self.species, self.isolated)):
            raise InputError("A clade is used only with a history. Set history to mimetic, mirrored or modern.")

    def _read_background(self, repertoire: Repertoire) -> Float[np.ndarray, "time bands"]:
        """The background's sonogram, with as much power in a step as the calls have."""
        if self.background is None:
            return np.zeros((0, self.bands), np.float32)
        ambient = ambient_sonogram(self.background, repertoire.edges_hz, repertoire.seconds_per_step, self.steps)
        sonograms = repertoire.sonograms
        call_steps = repertoire.call_steps
        if self.history is not None:  # only the modern call counts, so that all histories have the same background
            sonograms = sonograms[-1:]
            call_steps = call_steps[-1:]
        call_power = np.square(sonograms).sum() / call_steps.sum()
        return np.asarray(ambient * np.sqrt(call_power))

    @property
    def _ear_settings(self) -> EarSettings:
        return EarSettings(self.bands, self.steps, self.low_hz, self.high_hz, self.step_s, self.shortest_call_s)

    # Playing new sounds to evolved networks

    def read_probe(self, path: Path) -> Sequence[Probe | tuple[Probe, Probe]]:
        """The calls in a recording, or the phonotaxis tests in a table."""
        if path.suffix.lower() in SHEET_SUFFIXES:
            return [test.played for test in self.phonotaxis_tests(path)]
        return self._ear.hear_recording(path)

    def phonotaxis_tests(self, table: Path) -> list[PhonotaxisTest]:
        return read_tests(table, self.named_calls(), self.modern_call(), self.hear)

    def hear(self, call: FrogCall | Path) -> Probe:
        """A synthetic call, or all the calls in a recording, as one stimulus for `Results.play`."""
        if isinstance(call, FrogCall):
            return self._ear.hear_whine(call)
        return pooled(self._ear.hear_recording(call))

    def answer_probe(
        self, individual: Elman, stimulus: _Sounds | tuple[_Sounds, _Sounds]
    ) -> Mapping[str, Float[Array, ""]]:
        """The response to one call, or the chance of choosing the first of two, in proportion to the responses."""
        if not isinstance(stimulus, tuple):
            return {"call": self._mean_response(individual, stimulus)}
        call, rival = stimulus
        to_call = self._mean_response(individual, call) + _INDIFFERENCE
        to_rival = self._mean_response(individual, rival) + _INDIFFERENCE
        return {"choice": to_call / (to_call + to_rival)}

    def _mean_response(self, network: Elman, probe: _Sounds) -> Float[Array, ""]:
        """Over the probe's places in the window, each against another stretch of any background."""
        sounds = jnp.asarray(probe)
        places = len(sounds)
        sounds = self._in_habitat(sounds, starts=jnp.arange(places) / places)
        return _listen(network, sounds, _every_other(places), linear).output.mean()

    def stimulus_range(self) -> StimulusRange:
        """The last call, in the middle of the window."""
        delay = (self.steps - self.call_steps[-1]) // 2
        return StimulusRange(np.roll(self.sonograms[-1:], delay, axis=1), low=0.0, high=1.0)

    @property
    def _ear(self) -> Ear:
        return Ear(self._ear_settings, self.edges_hz, self.seconds_per_step)

    # The report

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "places window bands"]) -> None:
        """The sonogram at the first of its places."""
        sound = stimulus[0]
        extent = 0, len(sound) * self.seconds_per_step, self.edges_hz[0], self.edges_hz[-1]
        axes.set(xlabel="Time (s)", ylabel="Frequency (Hz)")
        axes.imshow(
            sound.T, "magma_r", vmin=0, vmax=1, origin="lower", aspect="auto", extent=extent, interpolation="nearest"
        )

    def report_facts(self) -> Mapping[str, str]:
        calls = ", ".join(self.call_names[:_MOST_CALLS_LISTED])
        if len(self.call_names) > _MOST_CALLS_LISTED:
            calls += f" and {len(self.call_names) - _MOST_CALLS_LISTED} more"
        if self.calls_left_out:
            calls += f"; {self.calls_left_out} too long for the window were left out"

        heading = "Calls" if self.history is None else "Stages"
        window_s = self.steps * self.seconds_per_step
        facts = {
            heading: calls,
            "Bands": f"{self.bands} of equal width, from {self.edges_hz[0]:.0f} to {self.edges_hz[-1]:.0f} Hz",
            "Step": f"{1000 * self.seconds_per_step:.3g} ms, so the window lasts {window_s:.2f} s",
        }
        if self.history is not None:
            facts["Clade"] = "synthetic" if self.tree is None else f"{self.tree.name}, with the calls in {self.table}"
        if self.background is not None:
            level = f"{self.signal_to_noise_db:g} dB below the calls in these bands"
            facts["Background"] = f"{self.background.name}, {level}"
        return facts


def _every_other(trials: int) -> Bool[Array, " trials"]:
    return jnp.arange(trials) % 2 == 1


def _listen(
    network: Elman,
    sounds: Float[Array, "trials steps bands"],
    begins_early: Bool[Array, " trials"],
    cost: SignallingCost,
) -> Response:
    """The network's response at the end of each sound. A trial that begins early has one silent step before it.

    If all trials lasted equally long, an oscillator could be timed to be on at the last step. Noise upsets its phase
    and so halves the answers, which is a local optimum that holds a quarter of all runs.
    """
    at_rest = network.at_rest()
    after_silence = network.step(at_rest, jnp.zeros(sounds.shape[-1]))

    def trial(sound: Float[Array, "steps bands"], is_early: Bool[Array, ""]) -> Response:
        context = jnp.where(is_early, after_silence.context, at_rest.context)  # all that the next step depends on
        return network.respond(sound, cost, start=at_rest._replace(context=context))

    return jax.vmap(trial)(sounds, begins_early)
