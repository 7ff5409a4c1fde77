from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import Bits, InputError, NamedStimuli, Score, StimulusRange, Task, Yardstick, derived, setting
from evojax_sensory.costs import SIGNALLING_COSTS, Costs, SignallingCost, linear
from evojax_sensory.errors import listed
from evojax_sensory.networks import Elman, Response
from evojax_sensory.senses import FrogCall
from evojax_sensory.senses.sound import ambient_sonogram
from evojax_sensory.senses.tables import SHEET_SUFFIXES

from ._ear import Ear, EarSettings, Probe, pooled
from ._females import PhonotaxisTest, read_tests
from ._histories import History, calls_as_rows, calls_from_rows, read_lineage, varying_only_half_frequency
from ._recordings import FEWEST_CALLS_TO_PART
from ._repertoire import Repertoire, Stages, read_repertoire
from ._stimuli import against_background, matched_noise, placed_calls, speckled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_BASELINE = 0.01  # fitness that does not depend on hearing, as in the paper
_INDIFFERENCE = 0.01  # responses well below this do not decide a choice
_MOST_SPECKLE = 0.5  # up to which an ideal listener still knows every call
_MOST_CALLS_LISTED = 12
_SILENT_TRIALS = 2  # one begins early, and one does not
_USUAL_EVOLUTION = {"generations": 400, "crossover": "uniform", "mutation.bit_rate": 0.0005, "criterion_generations": 5}

PAPER_STIMULI = {"silence": False, "held_out_share": 0.0}
"""The settings under which networks meet every call and its noise, and nothing else, as in the paper."""

_Sounds = Float[ArrayLike, "_places _window _bands"]  # a probe, as it is inside compiled code


class HeldOutCall(NamedTuple):
    name: str
    sonogram: Float[np.ndarray, "length bands"]
    shares_recording: bool  # with a training call


class Tungara(Task):
    """Tell a frog's call from noise with the same energies, with a recurrent network (Phelps and Ryan).

    The networks hear a synthetic túngara whine, the calls in your recordings, or those of a lineage's history.
    They must answer those, and ignore the noise, silence and any other species' calls that you give.

    Example:
        >>> task = Tungara(whine=FrogCall(duration_s=0.25))
        >>> task.sonograms.shape  # calls, steps, bands
        (1, 70, 15)
        >>> task.report_facts()["Step"]
        '7.14 ms, so the window lasts 0.50 s'
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": _USUAL_EVOLUTION,
        "paper-stimuli": _USUAL_EVOLUTION | PAPER_STIMULI,
        "classic": {
            "generations": 1000,
            "population": 100,
            "selection": "roulette",
            "mutation.bit_rate": 0.001,
            "criterion_generations": 5,
            **PAPER_STIMULI,
        },
    }

    call: Path | None = setting(None, "a recording, or a folder of them; none: the synthetic whine")
    whine: FrogCall = setting(FrogCall(), "the synthetic call")
    bands: int = setting(15, "frequency bands, one input each", ge=2, le=128)
    low_hz: float | None = setting(None, "lower edge of the bands; none: from the calls", unit="Hz", ge=0)
    high_hz: float | None = setting(None, "upper edge of the bands; none: from the calls", unit="Hz", gt=0, le=1e6)
    steps: int = setting(70, "length of the listening window", unit="steps", ge=3, le=10_000)
    step_s: float | None = setting(None, "length of a step; none: from the calls", unit="s", ge=1e-5, le=10)
    pairs: int = setting(6, "pairs of trials in a generation: a call and its noise, or once silence", ge=1, le=10_000)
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
    call_gap_s: float | None = setting(
        None, "notes that are closer are one call; none: 10/3 of the shortest call", unit="s", ge=1e-4, le=10
    )
    marks: Path | None = setting(
        None, "a Raven table or Audacity labels for call, or a folder of them; none: calls are found"
    )
    marked_as: str | None = setting(None, "the label of the marks to use, if they have several")
    reject: Path | None = setting(None, "a recording of other species' calls, or a folder of them, to be ignored")
    silence: bool = setting(True, "also play silence, which must not be answered", formerly=False)
    held_out: Path | None = setting(None, "recordings of the call that only test the champions; none: a share of call")
    held_out_reject: Path | None = setting(None, "the same for other species; none: a share of reject")
    held_out_share: float = setting(
        0.25, "that share: of the recordings, or of the calls in a single one", ge=0, lt=1, formerly=0.0
    )

    sonograms: Float[np.ndarray, "calls steps bands"] = derived()
    call_steps: Int[np.ndarray, " calls"] = derived()
    call_names: tuple[str, ...] = derived()
    calls_left_out: int = derived()
    reject_sonograms: Float[np.ndarray, "rejects steps bands"] = derived()
    reject_steps: Int[np.ndarray, " rejects"] = derived()
    reject_names: tuple[str, ...] = derived()
    rejects_left_out: int = derived()
    held_out_sonograms: Float[np.ndarray, "held_out_time bands"] = derived()  # read through `held_out_calls`
    held_out_steps: Int[np.ndarray, " held_out"] = derived()
    held_out_names: tuple[str, ...] = derived()
    held_out_is_reject: Bool[np.ndarray, " held_out"] = derived()
    held_out_shares_recording: Bool[np.ndarray, " held_out"] = derived()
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

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, "trials steps bands"]:
        """Calls at random places in the window, the matched noise of each, any calls to reject, and any silence.

        A call and its noise are heard against the same stretch of any background, and every trial is then speckled.
        """
        place_key, noise_key, speckle_key = jr.split(key, 3)
        counts = self._trial_counts
        calls = placed_calls(jnp.asarray(self.sonograms), jnp.asarray(self.call_steps), counts["call"], place_key)
        every_step = calls.reshape(-1, self.bands)
        sounds = [calls, matched_noise(every_step, noise_key).reshape(calls.shape)]
        if self.reject is not None:
            rejects = jnp.asarray(self.reject_sonograms)
            reject_key = jr.fold_in(key, 4)
            sounds.append(placed_calls(rejects, jnp.asarray(self.reject_steps), counts["reject"], reject_key))
        if self.silence:
            sounds.append(jnp.zeros((counts["silence"], self.steps, self.bands), calls.dtype))

        background_key = jr.fold_in(key, 3)
        starts = jr.uniform(background_key, (counts["call"],))
        heard = [self._in_habitat(of_kind, jnp.resize(starts, (len(of_kind),))) for of_kind in sounds]
        return speckled(jnp.concatenate(heard), self.speckle, speckle_key)

    def by_kind(self, trials: Float[Array | np.ndarray, "trials ..."]) -> dict[str, Any]:
        """A generation's trials, or the responses to them, under "call", "noise", and any "reject" and "silence"."""
        parts = {}
        start = 0
        for kind, count in self._trial_counts.items():
            parts[kind] = trials[start : start + count]
            start += count
        return parts

    @property
    def _trial_counts(self) -> dict[str, int]:
        calls = max(self.pairs - 1, 1) if self.silence else self.pairs  # silence takes the place of one pair
        counts = {"call": calls, "noise": calls}
        if self.reject is not None:
            counts["reject"] = max(calls // 2, 1)
        if self.silence:
            counts["silence"] = _SILENT_TRIALS
        return counts

    def score(self, individual: Elman, stimuli: Float[Array, "trials steps bands"], key: PRNGKeyArray) -> Score:
        """Recognition minus the neural costs.

        With d the lead of a call over what must be ignored, recognition is √max(mean(d·|d|), 0) + 0.01. The paper's
        equation 2.4 has d² for d·|d|, which is the same whenever calls win, but also rewards answering only noise.
        """
        counts = self._trial_counts.values()
        begins_early = jnp.concatenate([_every_other(count) for count in counts])  # alike for a call and its noise
        responses = _listen(individual, stimuli, begins_early, SIGNALLING_COSTS[self.signalling_cost])

        outputs = self.by_kind(responses.output[:, 0])
        leads = _leads(outputs)
        squares = leads * jnp.abs(leads) if self.formula == "signed" else leads * leads
        recognition = jnp.sqrt(jnp.maximum(squares.mean(), 0)) + _BASELINE

        cost, cost_measures = self.costs.charge(individual.usage(responses.signalling))
        means = {f"{kind}_response": of_kind.mean() for kind, of_kind in outputs.items()}
        return Score(recognition - cost, **means, recognition=recognition, **cost_measures)

    def yardstick(self, stimuli: Float[Array, "trials steps bands"], key: PRNGKeyArray) -> Yardstick | None:
        """One who knows the calls takes nothing else for them, unless a background or heavy speckle hides them."""
        if self.background is not None:
            return None
        ideal = jnp.where(self.speckle <= _MOST_SPECKLE, 1 + _BASELINE, jnp.nan)
        return Yardstick(ideal, blind=_BASELINE, measure="recognition")

    def _in_habitat(
        self, sounds: Float[Array, "trials steps bands"], starts: Float[Array, " trials"]
    ) -> Float[Array, "trials steps bands"]:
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
        source: Path | FrogCall | Stages = self.whine if self.call is None else self.call
        if self.history is not None:
            lineage = read_lineage(self.tree, self.table, self.species)
            clade = lineage.every_call()
            stages = lineage.stages(self.history)
            if self.isolated:
                stages = varying_only_half_frequency(stages)
            source = Stages.of(stages, clade)
        repertoire = read_repertoire(
            source,
            self.reject,
            self.held_out,
            self.held_out_reject,
            self.held_out_share,
            self._ear_settings,
            self.marks,
            self.marked_as,
        )
        return {
            **repertoire._asdict(),
            "ambient": self._read_background(repertoire),
            "clade_names": np.array(list(clade), str),
            "clade_calls": calls_as_rows(clade),
        }

    def held_out_calls(self, *, to_reject: bool) -> list[HeldOutCall]:
        """The calls that evolution never met: either those of the listeners' own species, or those of others."""
        if self.held_out_steps is None:  # in results that were stored before calls could be held out
            return []
        ends = np.cumsum(self.held_out_steps)
        starts = ends - self.held_out_steps
        calls = []
        for place in np.flatnonzero(self.held_out_is_reject == to_reject):
            sonogram = self.held_out_sonograms[starts[place] : ends[place]]
            calls.append(HeldOutCall(self.held_out_names[place], sonogram, bool(self.held_out_shares_recording[place])))
        return calls

    def _require_one_source_of_calls(self) -> None:
        are_set = [self.call is not None, self.history is not None, self.whine != FrogCall()]
        if are_set.count(True) > 1:
            raise InputError("The calls come from call, from history or from the whine.* settings. Set only one.")
        if self.call is None and any((self.marks, self.marked_as)):
            raise InputError("Marks belong to a recording. Set call too.")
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
        return EarSettings(
            self.bands, self.steps, self.low_hz, self.high_hz, self.step_s, self.shortest_call_s, self.call_gap_s
        )

    # Playing new sounds to evolved networks

    def read_probe(self, path: Path) -> Sequence[Probe | tuple[Probe, Probe]]:
        """The calls in a recording, or the phonotaxis tests in a table."""
        if path.suffix.lower() in SHEET_SUFFIXES:
            return NamedStimuli((test.name, test.played) for test in self.phonotaxis_tests(path))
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
        heading = "Training calls" if self.history is None else "Stages"
        facts = {heading: _calls_in_words(self.call_names, self.calls_left_out)}
        if self.call is not None or self.held_out is not None:
            facts["Held-out calls"] = self._held_out_in_words(to_reject=False)
        if self.reject is not None:
            facts["Training calls to reject"] = _calls_in_words(self.reject_names, self.rejects_left_out)
        if self.reject is not None or self.held_out_reject is not None:
            facts["Held-out calls to reject"] = self._held_out_in_words(to_reject=True)

        window_s = self.steps * self.seconds_per_step
        facts["Bands"] = f"{self.bands} of equal width, from {self.edges_hz[0]:.0f} to {self.edges_hz[-1]:.0f} Hz"
        facts["Step"] = f"{1000 * self.seconds_per_step:.3g} ms, so the window lasts {window_s:.2f} s"
        if self.history is not None:
            facts["Clade"] = "synthetic" if self.tree is None else f"{self.tree.name}, with the calls in {self.table}"
        if self.background is not None:
            level = f"{self.signal_to_noise_db:g} dB below the calls in these bands"
            facts["Background"] = f"{self.background.name}, {level}"
        return facts

    def _held_out_in_words(self, to_reject: bool) -> str:
        calls = self.held_out_calls(to_reject=to_reject)
        if calls:
            return _calls_in_words([call.name for call in calls], left_out=0)
        if self.held_out_share == 0:
            return "none, since held_out_share is 0"
        return f"none, since that needs several recordings, or {FEWEST_CALLS_TO_PART} calls in one"


def _calls_in_words(names: Sequence[str], left_out: int) -> str:
    calls = listed(names, _MOST_CALLS_LISTED)
    return f"{calls}; {left_out} too long for the window were left out" if left_out else calls


def _leads(outputs: Mapping[str, Float[Array, " _trials"]]) -> Float[Array, " pairs"]:
    """The response to each call, minus the strongest of those to its noise, to one call to reject and to silence.

    A mean over the three would reward answering any sound, or everything but noise, and runs would settle for that.
    """
    to_calls = outputs["call"]
    strongest = outputs["noise"]
    if "reject" in outputs:
        strongest = jnp.maximum(strongest, jnp.resize(outputs["reject"], to_calls.shape))
    if "silence" in outputs:
        strongest = jnp.maximum(strongest, outputs["silence"].max())
    return to_calls - strongest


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
