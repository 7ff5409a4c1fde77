from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import (
    Bits,
    InputError,
    Score,
    StimulusRange,
    Task,
    Yardstick,
    costs,
    derived,
    setting,
)
from evojax_sensory.costs import Costs
from evojax_sensory.networks import Elman, Response
from evojax_sensory.senses import FrogCall
from evojax_sensory.senses.sound import ambient_sonogram, whole_call
from evojax_sensory.senses.tables import SHEET_SUFFIXES

from ._hearing import Ear, as_heard, clade_repertoire, probes, recorded_repertoire, synthetic_repertoire
from ._histories import History, chosen_clade, every_call, stages_of, with_only_half_frequency
from ._phonotaxis import read_tests
from ._stimuli import against_background, matched_noise, placed_calls, speckled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_BASELINE = 0.01  # fitness that does not depend on hearing, as in the paper
_INDIFFERENCE = 0.01  # responses well below this do not decide a choice
_Probe = Float[np.ndarray, "places window bands"]


class Tungara(Task):
    """Tell a frog's call from noise with the same energies, with a recurrent network (Phelps and Ryan).

    The networks hear a synthetic túngara whine, the calls in your recordings, or those of a lineage's history.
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
    ambient: Float[np.ndarray, "time bands"] = derived()  # as loud as a call
    clade_names: tuple[str, ...] = derived()
    clade_calls: Float[np.ndarray, "names settings"] = derived()  # NaN for None

    @property
    def _ear(self) -> Ear:
        return Ear(self.bands, self.steps, self.low_hz, self.high_hz, self.step_s, self.shortest_call_s)

    def read_inputs(self) -> Mapping[str, Any]:
        if (self.call is not None) + (self.history is not None) + (self.whine != FrogCall()) > 1:
            raise InputError("The calls come from call, from history or from the whine.* settings. Set only one.")
        if self.history is None and any((self.tree, self.table, self.species, self.isolated)):
            raise InputError("A clade is used only with a history. Set history to mimetic, mirrored or modern.")
        named: dict[str, FrogCall] = {}
        if self.history is not None:
            named = every_call(*(chosen := chosen_clade(self.tree, self.table, self.species)))
            stages = stages_of(self.history, *chosen)
            heard = clade_repertoire(with_only_half_frequency(stages) if self.isolated else stages, named, self._ear)
        elif self.call is not None:
            heard = recorded_repertoire(self.call, self._ear)
        else:
            heard = synthetic_repertoire(self.whine, self._ear)
        ambient = np.zeros((0, self.bands), np.float32)
        if self.background is not None:
            ambient = ambient_sonogram(self.background, heard["edges_hz"], heard["seconds_per_step"], self.steps)
            last = slice(-1 if self.history else 0, None)  # so that all histories have the same background
            ambient = ambient * np.sqrt(np.square(heard["sonograms"][last]).sum() / heard["call_steps"][last].sum())
        calls = np.array([list(vars(call).values()) for call in named.values()], float)
        return heard | {"ambient": ambient, "clade_names": np.array(list(named), str), "clade_calls": calls}

    def named_calls(self) -> dict[str, FrogCall]:
        """With a history, the calls of the modern species, which is first, of its relatives and of its ancestors."""
        if self.history is None:
            return {} if self.call else {"whine": self.whine}
        rows = np.where(np.isnan(self.clade_calls), None, self.clade_calls)  # type: ignore[call-overload]
        return {name: FrogCall(*row) for name, row in zip(self.clade_names, rows, strict=True)}

    def modern_call(self) -> FrogCall:
        return next(iter(self.named_calls().values()), self.whine)

    def stage_count(self) -> int:
        return 1 if self.history is None else len(self.sonograms)

    def at_moment(self, generation: Int[Array, ""], stage: Int[Array, ""]) -> "Tungara":
        if self.history is None:
            return self
        own = [jnp.asarray(calls)[stage][None] for calls in (self.sonograms, self.call_steps)]
        return eqx.tree_at(lambda task: [task.sonograms, task.call_steps], self, own)  # type: ignore[no-any-return]

    def individual(self, key: PRNGKeyArray) -> Elman:
        return Elman(
            self.bands, self.features, self.context, 1, spread=self.weight_limit, prunable=self.prunable, key=key
        )

    def gene_kinds(self) -> Bits:
        return Bits(self.bits, -self.weight_limit, self.weight_limit)

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, "2 pairs steps bands"]:
        """Calls, then their matched noises."""
        place_key, noise_key, speckle_key = jr.split(key, 3)
        calls = placed_calls(jnp.asarray(self.sonograms), jnp.asarray(self.call_steps), self.pairs, place_key)
        noises = matched_noise(calls.reshape(-1, self.bands), noise_key).reshape(calls.shape)
        sounds = self._in_habitat(jnp.stack([calls, noises]), jr.uniform(jr.fold_in(key, 3), (self.pairs,)))
        return speckled(sounds, self.speckle, speckle_key)

    def _in_habitat(
        self, sounds: Float[Array, "*kinds trials steps bands"], starts: Float[Array, " trials"]
    ) -> Float[Array, "*kinds trials steps bands"]:
        if self.background is None:
            return sounds
        return against_background(sounds, jnp.asarray(self.ambient) * 10 ** (-self.signal_to_noise_db / 20), starts)

    def score(self, individual: Elman, stimuli: Float[Array, "2 pairs steps bands"], key: PRNGKeyArray) -> Score:
        signalling_cost = costs.SIGNALLING_COSTS[self.signalling_cost]
        sounds = stimuli.reshape(-1, *stimuli.shape[2:])
        responses = _listen(individual, sounds, jnp.tile(jnp.arange(stimuli.shape[1]) % 2 == 1, 2), signalling_cost)
        to_calls, to_noises = responses.output.reshape(2, -1)
        lead = to_calls - to_noises
        squared = lead * (jnp.abs(lead) if self.formula == "signed" else lead)
        recognition = jnp.sqrt(jnp.maximum(squared.mean(), 0)) + _BASELINE
        cost, terms = self.costs.charge(individual.usage(responses.signalling))
        means = {"call_response": to_calls.mean(), "noise_response": to_noises.mean()}
        return Score(recognition - cost, **means, recognition=recognition, **terms)

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        recognition = scores.measures["recognition"]
        return (recognition.max() > self.criterion_best) & (recognition.mean() > self.criterion_mean)

    def yardstick(self, stimuli: Float[Array, "2 pairs steps bands"], key: PRNGKeyArray) -> Yardstick | None:
        """One who knows the calls never takes noise for them, unless a background or heavy speckle hides them."""
        if self.background is not None:
            return None
        return Yardstick(jnp.where(self.speckle <= 0.5, 1 + _BASELINE, jnp.nan), _BASELINE, "recognition")

    def read_probe(self, path: Path) -> Sequence[_Probe | tuple[_Probe, _Probe]]:
        """The calls in a recording, or the phonotaxis tests in a table."""
        if path.suffix.lower() not in SHEET_SUFFIXES:
            return probes(path, self.edges_hz, self.seconds_per_step, self._ear)
        return [test.played for test in read_tests(path, self)]

    def hear(self, call: FrogCall | Path) -> _Probe:
        """A synthetic call, or all the calls in a recording, as one stimulus for `Results.play`."""
        ear = self.edges_hz, self.seconds_per_step, self._ear
        if isinstance(call, FrogCall):
            source = f"a whine from {call.start_hz:g} to {call.end_hz:g} Hz"
            return as_heard(sound := call.sound(), [whole_call(sound)], source, *ear)[0]
        calls = probes(call, *ear)
        longest = max(each.shape[1] for each in calls)
        return np.concatenate([np.pad(each, ((0, 0), (longest - each.shape[1], 0), (0, 0))) for each in calls])

    def answer_probe(self, individual: Elman, stimulus: Any) -> Mapping[str, Float[Array, ""]]:
        """The response to one call, or the chance of choosing the first of two, in proportion to the responses."""

        def response(sounds: Float[Array, "places window bands"]) -> Float[Array, ""]:
            places = jnp.arange(len(sounds))
            sounds = self._in_habitat(sounds, places / len(sounds))
            return _listen(individual, sounds, places % 2 == 1, costs.linear).output.mean()

        if not isinstance(stimulus, tuple):
            return {"call": response(stimulus)}
        first, second = (response(sounds) + _INDIFFERENCE for sounds in stimulus)
        return {"choice": first / (first + second)}

    def stimulus_range(self) -> StimulusRange:
        """The last call, in the middle of the window."""
        return StimulusRange(np.roll(self.sonograms[-1:], (self.steps - self.call_steps[-1]) // 2, axis=1), 0.0, 1.0)

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "places window bands"]) -> None:
        from ._figures import draw_sonogram

        draw_sonogram(axes, stimulus[0], self)

    def report_facts(self) -> Mapping[str, str]:
        shown, more = self.call_names[:12], len(self.call_names) - 12
        calls = ", ".join(shown) + (f" and {more} more" if more > 0 else "")
        window = self.steps * self.seconds_per_step
        left_out = f"; {self.calls_left_out} too long for the window were left out" if self.calls_left_out else ""
        facts = {
            "Calls" if self.history is None else "Stages": calls + left_out,
            "Bands": f"{self.bands} of equal width, from {self.edges_hz[0]:.0f} to {self.edges_hz[-1]:.0f} Hz",
            "Step": f"{1000 * self.seconds_per_step:.3g} ms, so the window lasts {window:.2f} s",
        }
        if self.history is not None:
            facts["Clade"] = "synthetic" if self.tree is None else f"{self.tree.name}, with the calls in {self.table}"
        if self.background is not None:
            facts["Background"] = (
                f"{self.background.name}, {self.signal_to_noise_db:g} dB below the calls in these bands"
            )
        return facts


def _listen(
    network: Elman,
    sounds: Float[Array, "trials steps bands"],
    early: Bool[Array, " trials"],
    cost: costs.SignallingCost,
) -> Response:
    """Every other trial begins a step early.

    If all lasted equally long, an oscillator could be timed to be on at the last step. Noise upsets its phase and
    so halves the answers, which is a local optimum that holds a quarter of all runs.
    """
    at_rest = network.at_rest()
    after_silence = network.step(at_rest, jnp.zeros(sounds.shape[-1]))

    def trial(sound: Float[Array, "steps bands"], is_early: Bool[Array, ""]) -> Response:
        context = jnp.where(is_early, after_silence.context, at_rest.context)  # all that the next step depends on
        return network.respond(sound, cost, start=at_rest._replace(context=context))

    return jax.vmap(trial)(sounds, early)
