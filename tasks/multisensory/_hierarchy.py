"""The three architectures of Gustafsson, Papliński and Jantvik, for any number of senses."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from evojax_sensory.networks import Junction, Kohonen, LearningSchedule, Source

Architecture = Literal["muson", "feedback", "sumsom"]
ARCHITECTURES: tuple[Architecture, ...] = "muson", "feedback", "sumsom"
_PLACE_WIDTH, _VECTOR_WIDTH = 0.15, 0.6  # of a field: in sides of a map, and on the unit sphere


class Upbringing(NamedTuple):
    """How one map is made."""

    shape: tuple[int, int]
    size: Int[ArrayLike, "2"]
    schedule: LearningSchedule

    def newborn(self, features: int, key: PRNGKeyArray, sphere: bool = False) -> Kohonen:
        return Kohonen(features, self.shape, size=self.size, sphere=sphere, key=key)


class Percept(NamedTuple):
    """The winners, once they have settled."""

    sensory: Int[Array, " senses"]
    joint: Int[Array, ""]
    recoded: Int[Array, ""]  # without feedback, the last sense's own winner
    activity: Float[Array, ""]  # of the joint map's winner
    loops: Int[Array, ""]  # the first, and each later one that changed a winner


class Hierarchy(eqx.Module):
    """A map for each sense, and a joint map of their winners' places. That is a MuSON.

    With feedback, the last sense also has a re-coded map, which joins that sense with the joint map's winner and
    takes the sense's place. In a SumSOM both junctions sum fields, scaled by the activity of each source: the joint
    map is of type 2, and the re-coded one, which takes the sensory vector itself, of type 1.

    The re-coded map organises itself in its own orientation. What it passes on is therefore the place in the
    sense's own map that its winner has learned.
    """

    sensory: tuple[Kohonen, ...]
    joint: Junction
    recoded: Junction | None

    @classmethod
    def learned(
        cls,
        architecture: Architecture,
        lessons: Sequence[Float[Array, "steps _"]],
        upbringings: Sequence[Upbringing],
        key: PRNGKeyArray,
    ) -> tuple["Hierarchy", Percept]:
        """From congruent lessons of unit length, a row of each sense at a time; and the winners that each had.

        `upbringings` are those of the senses, the joint map and, if there is one, the re-coded map.
        """
        count, summed, keys = len(lessons), architecture == "sumsom", jr.split(key, len(upbringings))
        sensory = tuple(
            plan.newborn(seen.shape[1], own, sphere=True).learn(seen, plan.schedule)
            for seen, plan, own in zip(lessons, upbringings, keys, strict=False)
        )
        winners = [jax.vmap(map_.winner)(seen) for map_, seen in zip(sensory, lessons, strict=True)]
        places = [map_.place(won) for map_, won in zip(sensory, winners, strict=True)]

        def joined(vectors: list[Array], number: int) -> tuple[Junction, Int[Array, " steps"]]:
            plan, together = upbringings[number], jnp.concatenate(vectors, axis=1)
            junction = Junction.learned(plan.newborn(together.shape[1], keys[number]), vectors, plan.schedule, summed)
            return junction, jax.vmap(junction.map.winner)(together)

        joint, jointly = joined(places, count)
        recoded, finally_ = None, winners[-1]
        if architecture != "muson":
            recoded, finally_ = joined([places[-1], joint.map.place(jointly), *[lessons[-1]] * summed], count + 1)
        return cls(sensory, joint, recoded), Percept(
            jnp.stack(winners, 1), jointly, finally_, jnp.ones(()), jnp.ones((), int)
        )

    @property
    def maps(self) -> list[Kohonen]:
        return [*self.sensory, *(each.map for each in (self.joint, self.recoded) if each is not None)]

    def sources(self, stimuli: Sequence[Float[Array, " _"]]) -> tuple[list[Int[Array, ""]], list[Source]]:
        """Each sense's winner, and what it passes on."""
        winners = [map_.winner(seen) for map_, seen in zip(self.sensory, stimuli, strict=True)]
        return winners, [
            self._source(map_.place(won), map_.activity(seen)[won] if self.joint.summed else 1.0)
            for map_, seen, won in zip(self.sensory, stimuli, winners, strict=True)
        ]

    def __call__(
        self, stimuli: Sequence[Float[Array, " _"]], feedback: Float[ArrayLike, ""] = 1.0, most_loops: int = 8
    ) -> Percept:
        """The first loop passes the last sense through. Loops go on until nothing changes."""
        winners, sources = self.sources(stimuli)
        joint, activity = self.joint(sources)
        first = Percept(jnp.stack(winners), joint, winners[-1], activity, jnp.ones((), int))
        if (recoded := self.recoded) is None:
            return first

        def loop(state: tuple[Percept, Array]) -> tuple[Percept, Array]:
            now, _ = state
            fed_back = self._source(self.joint.map.place(now.joint), now.activity)
            fed_back = fed_back._replace(strength=feedback * fed_back.strength)
            own = (
                [None, fed_back, Source(stimuli[-1], width=_VECTOR_WIDTH)]
                if recoded.summed
                else [sources[-1], fed_back]
            )
            unit, peak = recoded(own)
            joint, activity = self.joint([*sources[:-1], self._source(recoded.weights_of(0)[:, unit], peak)])
            changed = joint != now.joint
            return Percept(now.sensory, joint, unit, activity, now.loops + changed), changed

        return jax.lax.while_loop(
            lambda state: state[1] & (state[0].loops < most_loops), loop, (first, jnp.bool(True))
        )[0]

    def _source(self, place: Float[Array, "2"], activity: Float[ArrayLike, ""]) -> Source:
        return Source(place, jnp.maximum(activity, 0) if self.joint.summed else 1.0, _PLACE_WIDTH)
