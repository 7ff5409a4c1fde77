from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import Bits, Illustration, InputError, Score, Task, costs, derived, setting
from evojax_sensory.costs import Costs
from evojax_sensory.networks import Elman, Response
from evojax_sensory.senses import FrogCall

from ._hearing import Ear, probes, recorded_repertoire, synthetic_repertoire
from ._stimuli import matched_noise, placed_calls, speckled

if TYPE_CHECKING:
    from evojax_sensory import Results

_BASELINE = 0.01  # fitness that does not depend on hearing, as in the paper


class Tungara(Task):
    """Tell a frog's call from noise with the same energies, with a recurrent network (Phelps and Ryan).

    The networks hear a synthetic túngara whine, or the calls in your recordings.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 400, "crossover": "uniform", "mutation.bit_rate": 0.0005},
        "classic": {"generations": 1000, "population": 100, "selection": "roulette", "mutation.bit_rate": 0.001},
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

    sonograms: Float[np.ndarray, "calls steps bands"] = derived()
    call_steps: Int[np.ndarray, " calls"] = derived()
    call_names: tuple[str, ...] = derived()
    calls_left_out: int = derived()
    edges_hz: Float[np.ndarray, " edges"] = derived()
    seconds_per_step: float = derived()

    @property
    def _ear(self) -> Ear:
        return Ear(self.bands, self.steps, self.low_hz, self.high_hz, self.step_s)

    def read_inputs(self) -> Mapping[str, Any]:
        if self.call is None:
            return synthetic_repertoire(self.whine, self._ear)
        if self.whine != FrogCall():
            raise InputError("The whine.* settings shape the synthetic call, which call replaces. Set only one.")
        return recorded_repertoire(self.call, self._ear)

    def individual(self, key: PRNGKeyArray) -> Elman:
        return Elman(self.bands, self.features, self.context, 1, spread=self.weight_limit, key=key)

    def gene_kinds(self) -> Bits:
        return Bits(self.bits, -self.weight_limit, self.weight_limit)

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, "2 pairs steps bands"]:
        """Calls, then their matched noises."""
        place_key, noise_key, speckle_key = jr.split(key, 3)
        calls = placed_calls(jnp.asarray(self.sonograms), jnp.asarray(self.call_steps), self.pairs, place_key)
        noises = matched_noise(calls.reshape(-1, self.bands), noise_key).reshape(calls.shape)
        return speckled(jnp.stack([calls, noises]), self.speckle, speckle_key)

    def score(self, individual: Elman, stimuli: Float[Array, "2 pairs steps bands"], key: PRNGKeyArray) -> Score:
        signalling_cost = costs.accelerating if self.signalling_cost == "accelerating" else costs.linear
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

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, "places window bands"]]:
        return probes(path, self.edges_hz, self.seconds_per_step, self._ear)

    def answer_probe(
        self, individual: Elman, stimulus: Float[Array, "places window bands"]
    ) -> Mapping[str, Float[Array, ""]]:
        return {"call": _listen(individual, stimulus, jnp.arange(len(stimulus)) % 2 == 1, costs.linear).output.mean()}

    def report_facts(self) -> Mapping[str, str]:
        shown, more = self.call_names[:12], len(self.call_names) - 12
        calls = ", ".join(shown) + (f" and {more} more" if more > 0 else "")
        window = self.steps * self.seconds_per_step
        left_out = f"; {self.calls_left_out} too long for the window were left out" if self.calls_left_out else ""
        return {
            "Calls": calls + left_out,
            "Bands": f"{self.bands} of equal width, from {self.edges_hz[0]:.0f} to {self.edges_hz[-1]:.0f} Hz",
            "Step": f"{1000 * self.seconds_per_step:.3g} ms, so the window lasts {window:.2f} s",
        }

    def report_figures(self, results: "Results", runs: Sequence[int]) -> Sequence[Illustration]:
        from ._figures import responses, sonograms  # matplotlib is slow to import

        return [sonograms(self), responses(self, results, runs)]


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
    return jax.vmap(lambda sound, flag: network.respond(sound, cost, woken_early=flag))(sounds, early)
