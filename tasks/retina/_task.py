import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt32

from evojax_sensory import InputError, Real, Score, StimulusRange, Task, Yardstick, derived, setting
from evojax_sensory.costs import Costs
from evojax_sensory.networks import FeedForward

from ._signallers import Signallers
from ._signals import BODY, bird, read_signal, seen, views

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PATTERN_SIDE = 4


class Trials(NamedTuple):
    where: Int[Array, "trials receptors"]
    wanted: Float[Array, "trials receptors"]
    unwanted: Float[Array, "trials receptors"]


class Retina(Task):
    """Accept one signal and reject another and the empty scene, wherever they fall (Enquist and Arak).

    The signals are a long- and a short-tailed bird, patterns, or your own pictures, and they may coevolve.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 1000, "crossover": "uniform", "mutation.rate": 0.02, "mutation.size": 0.05}
    }

    signal: Literal["bird", "pattern"] = setting("bird", "pattern: 4 × 4 greys, to be told from random ones")
    tail: float = setting(2.0, "tail of the bird to accept", unit="pixels", ge=0)
    short_tail: float = setting(1.0, "tail of the bird to reject", unit="pixels", ge=0)
    pattern: int = setting(0, "which random pattern is to be accepted", ge=0)
    accept: Path | None = setting(None, "a picture to accept, in place of those")
    reject: Path | None = setting(None, "a picture to reject; none: random ones")
    signallers: Literal["none", "one", "two"] = setting("none", "coevolving: the accepted signal, or both")
    survival_cost: float = setting(0.02, "a signaller survives with a chance of exp(−this × tail²)", ge=0)
    comparing: bool = setting(False, "receivers choose among signallers in proportion to exp(drive)")
    frozen: bool = setting(False, "signallers face one random, unselected receiver")
    side: int = setting(6, "receptors along each side of the retina", ge=4, le=32)
    hidden: int = setting(10, "hidden units", ge=1, le=4096)
    trials: int = setting(24, "views of each signal in a generation", ge=1, le=10_000)
    weight_limit: float = setting(8.0, "weights and biases lie within ± this", gt=0)
    prunable: bool = setting(False, "let genes decide which hidden units are present")
    costs: Costs = setting(Costs(), "prices")

    accepted: Float[np.ndarray, "rows columns"] = derived()
    rejected: Float[np.ndarray, "rows columns"] = derived()  # empty, for random patterns
    fitting_rows: int = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        if self.accept is None and self.reject is not None:
            raise InputError("With a picture to reject, also give one to accept.")
        if self.accept is not None and self.signallers != "none":
            raise InputError("Pictures do not evolve. Leave out accept, or signallers.")
        nothing = np.zeros((0, 0), np.float32)
        if self.accept is not None:
            pictures = [read_signal(path, self.side) for path in (self.accept, self.reject) if path is not None]
            shape = np.max([each.shape for each in pictures], axis=0)
            accepted, rejected, *_ = [np.pad(x, [(0, n) for n in shape - x.shape]) for x in pictures] + [nothing]
            if np.array_equal(accepted, rejected) or not accepted.any():
                raise InputError(f"On this retina, {self.accept} is blank or looks like the other picture. Raise side.")
        elif self.signal == "pattern":
            accepted = np.random.default_rng(self.pattern).random((PATTERN_SIDE, PATTERN_SIDE), np.float32)
            rejected = nothing
        else:
            if (rows := BODY + math.ceil(max(self.tail, self.short_tail))) > self.side:
                raise InputError(f"On a retina of side={self.side}, tails fit up to {self.side - BODY} pixels.")
            accepted, rejected = (np.asarray(bird(tail, self.side)) for tail in (self.tail, self.short_tail))
            return {"accepted": accepted, "rejected": rejected, "fitting_rows": rows}
        return {"accepted": accepted, "rejected": rejected, "fitting_rows": len(accepted)}

    def individual(self, key: PRNGKeyArray) -> FeedForward:
        return FeedForward((self.side**2, self.hidden, 1), prunable=self.prunable, key=key)

    def gene_kinds(self) -> Real:
        return Real(-self.weight_limit, self.weight_limit)

    def stimuli(self, key: PRNGKeyArray) -> Trials:
        """Both signals are seen at the same places, so that only they differ."""
        every, (place_key, pattern_key) = jnp.asarray(self._views()), jr.split(key)
        where = every[(jr.uniform(place_key, (self.trials,)) * len(every)).astype(int)]
        if self.rejected.size:
            unwanted = jnp.append(self.rejected, 0)[where]
        else:
            unwanted = jr.uniform(pattern_key, (where.size,)).reshape(where.shape) * (where < self.accepted.size)
        return Trials(where, jnp.append(self.accepted, 0)[where], unwanted)

    def score(self, individual: FeedForward, stimuli: Trials, key: PRNGKeyArray) -> Score:
        """The response to the accepted signal, less the higher of those to the other and to nothing."""
        scenes = jnp.concatenate([stimuli.wanted, stimuli.unwanted, jnp.zeros((1, self.side**2))])
        responses = jax.vmap(individual.respond)(scenes)
        accepted, rejected = responses.output[:-1, 0].reshape(2, -1).mean(1)
        empty = responses.output[-1, 0]
        recognition = accepted - jnp.maximum(rejected, empty)
        cost, terms = self.costs.charge(individual.usage(responses.signalling))
        means = {"accept_response": accepted, "reject_response": rejected, "empty_response": empty}
        return Score(recognition - cost, recognition=recognition, **means, **terms)

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        return scores.measures["recognition"].mean() > 0.8

    def yardstick(self, stimuli: Trials, key: PRNGKeyArray) -> Yardstick | None:
        """The ideal accepts a scene if the signal makes it more often than the other does, in any place."""
        if self.signallers != "none":
            return None
        if not self.rejected.size:  # a random pattern is never the very one
            return Yardstick(1.0, 0.0, "recognition")
        scenes = _fingerprints(jnp.concatenate(stimuli[1:]))[:, None]
        by_own, by_other = (
            (_fingerprints(jnp.append(picture, 0)[self._views()]) == scenes).sum(1)
            for picture in (self.accepted, self.rejected)
        )
        accepted, rejected = (by_own > by_other).reshape(2, -1).mean(1)
        return Yardstick(accepted - rejected, 0.0, "recognition")

    def partner_tasks(self) -> Mapping[str, Task]:
        roles = {"none": [], "one": ["signaller"], "two": ["signaller", "rival"]}[self.signallers]
        return {role: Signallers(self, is_rival=role == "rival") for role in roles}

    def meet_partners(self, stimuli: Trials, partners: Mapping[str, Any]) -> Trials:
        def shown(role: str, otherwise: Float[Array, "trials receptors"]) -> Float[Array, "trials receptors"]:
            if role not in partners:
                return otherwise
            signals = jax.vmap(lambda one: one.picture(self.side))(partners[role])
            return jax.vmap(seen)(signals[jnp.arange(self.trials) % len(signals)], stimuli.where)

        return Trials(stimuli.where, shown("signaller", stimuli.wanted), shown("rival", stimuli.unwanted))

    def _views(self) -> Int[np.ndarray, "views receptors"]:
        return views(self.accepted.shape, self.fitting_rows, self.side)

    def at_every_place(self, picture: Any) -> Float[np.ndarray, "views receptors"]:
        """A picture no larger than the retina, as a stimulus for `Results.play`."""
        return np.take(np.append(picture, np.float32(0)), views(np.shape(picture), len(picture), self.side))

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, "views receptors"]]:
        return [self.at_every_place(read_signal(path, self.side))]

    def answer_probe(self, individual: FeedForward, stimulus: Float[Array, "views receptors"]) -> Mapping[str, Array]:
        """`drive` is the output's summed input, which still ranks stimuli once the response has saturated."""
        drives = jax.vmap(individual.drive)(stimulus)[:, 0]
        return {"drive": drives.mean(), "response": jax.nn.sigmoid(drives).mean()}

    def stimulus_range(self) -> StimulusRange:
        every = self._views()
        return StimulusRange(np.append(self.accepted, np.float32(0))[every[[len(every) // 16 * 8]]], 0.0, 1.0)

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "views receptors"]) -> None:
        from ._figures import draw_picture

        draw_picture(axes, stimulus[0].reshape(self.side, self.side))


def _fingerprints(scenes: Float[Array, "scenes receptors"]) -> UInt32[Array, " scenes"]:
    """Numbers that are equal for scenes with the same greys, to 20 bits, and otherwise once in billions."""
    odd_numbers = np.random.default_rng(0).integers(2**32, size=scenes.shape[1], dtype=np.uint32) | 1
    return (jnp.round(scenes * (2**20 - 1)).astype(jnp.uint32) * odd_numbers).sum(1, dtype=jnp.uint32)
