import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, StimulusRange, Task, Yardstick, derived, setting
from evojax_sensory.costs import Costs
from evojax_sensory.networks import FeedForward

from ._birds import BODY_ROWS, bird
from ._ideal import ideal_accepts
from ._pictures import padded_alike, read_signal
from ._signallers import Signaller, Signallers
from ._views import ORIENTATIONS, Placement, seen, seen_as_product, seen_in_numpy

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_PATTERN_SIDE = 4
_CRITERION = 0.8  # the mean recognition at which a population has mastered the task


class Trials(NamedTuple):
    """A generation's views, and the light that each signal puts on the receptors in them."""

    views: Int[Array, "trials receptors"]
    wanted: Float[Array, "trials receptors"]
    unwanted: Float[Array, "trials receptors"]


class _Signals(NamedTuple):
    """The values of the task's derived fields."""

    accepted: Float[np.ndarray, "rows columns"]
    rejected: Float[np.ndarray, "_rows _columns"]
    fitting_rows: int


class Retina(Task):
    """Accept one signal and reject another and the empty scene, wherever they fall (Enquist and Arak).

    The signals are a long- and a short-tailed bird, patterns, or your own pictures, and they may coevolve.

    Example:
        >>> task = Retina(side=4)
        >>> task.accepted - task.rejected  # the birds differ in the tip of the tail
        array([[0., 0., 0.],
               [0., 0., 0.],
               [0., 0., 0.],
               [0., 1., 0.]], dtype=float32)
        >>> task.at_every_place(task.accepted).shape  # 2 places in 8 orientations, on 16 receptors
        (16, 16)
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
    fitting_rows: int = derived()  # the rows of a signal that always lie on the retina

    # The animal and its life

    def individual(self, key: PRNGKeyArray) -> FeedForward:
        """A square of receptors feeds one hidden layer, which feeds one output."""
        return FeedForward((self.side**2, self.hidden, 1), prunable=self.prunable, key=key)

    def gene_kinds(self) -> Real:
        return Real(-self.weight_limit, self.weight_limit)

    def stimuli(self, key: PRNGKeyArray) -> Trials:
        """Both signals are seen at the same random places and orientations, so that only they differ.

        With no picture to reject, each trial has a fresh pattern of random greys, as large as the accepted signal.
        """
        place_key, pattern_key = jr.split(key)
        views = self._placement.random_views(self.trials, place_key)
        if self._rejects_random_patterns:
            greys = jr.uniform(pattern_key, (views.size,)).reshape(views.shape)
            is_on_signal = views < self.accepted.size
            unwanted = greys * is_on_signal
        else:
            unwanted = seen(self.rejected, views)
        return Trials(views, wanted=seen(self.accepted, views), unwanted=unwanted)

    def score(self, individual: FeedForward, stimuli: Trials, key: PRNGKeyArray) -> Score:
        """Recognition minus the neural costs.

        Recognition is the mean response to the accepted signal, minus the higher of the mean response to the other
        signal and the response to the empty scene.
        """
        empty_scene = jnp.zeros((1, self.side**2))
        scenes = jnp.concatenate([stimuli.wanted, stimuli.unwanted, empty_scene])
        responses = jax.vmap(individual.respond)(scenes)

        to_wanted, to_unwanted = responses.output[:-1, 0].reshape(2, -1).mean(1)
        to_empty = responses.output[-1, 0]
        recognition = to_wanted - jnp.maximum(to_unwanted, to_empty)

        cost, cost_measures = self.costs.charge(individual.usage(responses.signalling))
        return Score(
            recognition - cost,
            recognition=recognition,
            accept_response=to_wanted,
            reject_response=to_unwanted,
            empty_response=to_empty,
            **cost_measures,
        )

    def meets_criterion(self, scores: Score) -> Bool[Array, ""]:
        return scores.measures["recognition"].mean() > _CRITERION

    def yardstick(self, stimuli: Trials, key: PRNGKeyArray) -> Yardstick | None:
        """The recognition of a receiver who knows both signals. There is none while the signals evolve."""
        if self.signallers != "none":
            return None
        if self._rejects_random_patterns:  # of which none is ever the very one to accept
            return Yardstick(ideal=1.0, blind=0.0, measure="recognition")
        every_view = self._placement.every_view()
        scenes = jnp.concatenate([stimuli.wanted, stimuli.unwanted])
        accepts = ideal_accepts(scenes, seen(self.accepted, every_view), seen(self.rejected, every_view))
        to_wanted, to_unwanted = accepts.reshape(2, -1).mean(1)
        return Yardstick(ideal=to_wanted - to_unwanted, blind=0.0, measure="recognition")

    @property
    def _placement(self) -> Placement:
        rows, columns = self.accepted.shape
        return Placement(rows, columns, self.fitting_rows, self.side)

    @property
    def _rejects_random_patterns(self) -> bool:
        return self.rejected.size == 0

    # Coevolution

    def partner_tasks(self) -> Mapping[str, Task]:
        """Signallers show the signal to accept, and their rivals the one to reject."""
        if self.signallers == "none":
            return {}
        if self.signallers == "one":
            return {"signaller": self._signallers(is_rival=False)}
        return {"signaller": self._signallers(is_rival=False), "rival": self._signallers(is_rival=True)}

    def _signallers(self, is_rival: bool) -> Signallers:
        tail = self.short_tail if is_rival else self.tail
        return Signallers(
            is_rival=is_rival,
            founders_tail=tail if self.signal == "bird" else None,
            survival_cost=self.survival_cost,
            comparing=self.comparing,
            placement=self._placement,
            trials=self.trials,
            new_frozen_receiver=self.individual if self.frozen else None,
        )

    def meet_partners(self, stimuli: Trials, partners: Mapping[str, Signaller]) -> Trials:
        """A sample of each population takes the place of its fixed signal. Its members take the trials in turn."""

        def shown(signallers: Signaller) -> Float[Array, "trials receptors"]:
            pictures = jax.vmap(lambda signaller: signaller.picture(self.side))(signallers)
            turns = jnp.arange(self.trials) % len(pictures)
            return jax.vmap(seen_as_product)(pictures[turns], stimuli.views)

        if "signaller" in partners:
            stimuli = stimuli._replace(wanted=shown(partners["signaller"]))
        if "rival" in partners:
            stimuli = stimuli._replace(unwanted=shown(partners["rival"]))
        return stimuli

    # Making or reading the signals

    def read_inputs(self) -> Mapping[str, Any]:
        if self.accept is None and self.reject is not None:
            raise InputError("With a picture to reject, also give one to accept.")
        if self.accept is not None and self.signallers != "none":
            raise InputError("Pictures do not evolve. Leave out accept, or signallers.")
        if self.accept is not None:
            return self._pictures(self.accept)._asdict()
        if self.signal == "pattern":
            return self._pattern()._asdict()
        return self._birds()._asdict()

    def _pictures(self, accept: Path) -> _Signals:
        accepted = read_signal(accept, self.side)
        rejected = _no_picture()
        if self.reject is not None:
            accepted, rejected = padded_alike(accepted, read_signal(self.reject, self.side))
        if np.array_equal(accepted, rejected) or not accepted.any():
            raise InputError(f"On this retina, {accept} is blank or looks like the other picture. Raise side.")
        return _Signals(accepted, rejected, fitting_rows=len(accepted))

    def _pattern(self) -> _Signals:
        greys = np.random.default_rng(self.pattern).random((_PATTERN_SIDE, _PATTERN_SIDE), np.float32)
        return _Signals(accepted=greys, rejected=_no_picture(), fitting_rows=_PATTERN_SIDE)

    def _birds(self) -> _Signals:
        """They are drawn as tall as the retina, to leave room for tails that evolve."""
        fitting_rows = BODY_ROWS + math.ceil(max(self.tail, self.short_tail))
        if fitting_rows > self.side:
            raise InputError(f"On a retina of side={self.side}, tails fit up to {self.side - BODY_ROWS} pixels.")
        accepted = np.asarray(bird(self.tail, self.side))
        rejected = np.asarray(bird(self.short_tail, self.side))
        return _Signals(accepted, rejected, fitting_rows)

    # Showing new pictures to evolved networks

    def at_every_place(self, picture: ArrayLike) -> Float[np.ndarray, "views receptors"]:
        """A picture no larger than the retina, as a stimulus for `Results.play`."""
        rows, columns = np.shape(picture)
        placement = Placement(rows, columns, fitting_rows=rows, side=self.side)
        return seen_in_numpy(picture, placement.every_view())

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, "views receptors"]]:
        return [self.at_every_place(read_signal(path, self.side))]

    def answer_probe(
        self, individual: FeedForward, stimulus: Float[ArrayLike, "views receptors"]
    ) -> Mapping[str, Float[Array, ""]]:
        """`drive` is the output's summed input, which still ranks stimuli once the response has saturated."""
        drives = jax.vmap(individual.drive)(jnp.asarray(stimulus))[:, 0]
        return {"drive": drives.mean(), "response": jax.nn.sigmoid(drives).mean()}

    def stimulus_range(self) -> StimulusRange:
        """The accepted signal, upright at the middle one of its places."""
        upright_views = self._placement.every_view()[::ORIENTATIONS]
        middle_view = upright_views[len(upright_views) // 2]
        return StimulusRange(seen_in_numpy(self.accepted, middle_view[None]), low=0.0, high=1.0)

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "views receptors"]) -> None:
        """The first of its views."""
        self.draw_picture(axes, stimulus[0].reshape(self.side, self.side))

    @staticmethod
    def draw_picture(axes: "Axes", picture: Float[ArrayLike, "rows columns"]) -> None:
        axes.imshow(np.asarray(picture), cmap="gray", vmin=0, vmax=1, interpolation="nearest")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(True)


def _no_picture() -> Float[np.ndarray, "0 0"]:
    return np.zeros((0, 0), np.float32)
