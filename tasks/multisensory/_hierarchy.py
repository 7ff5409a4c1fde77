"""The three architectures of Gustafsson, Papliński and Jantvik, for any number of senses."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory.networks import Junction, Kohonen, LearningSchedule, Source

Architecture = Literal["muson", "feedback", "sumsom"]
ARCHITECTURES: tuple[Architecture, ...] = "muson", "feedback", "sumsom"

_PLACE_WIDTH = 0.15  # of the field that a place makes, in sides of a map
_VECTOR_WIDTH = 0.6  # of the field that a sensory vector makes, on the unit sphere


def map_count(architecture: Architecture, senses: int) -> int:
    """There is a map for each sense, a joint map and, with feedback, a re-coded map."""
    return senses + 1 if architecture == "muson" else senses + 2


class Upbringing(NamedTuple):
    """How one map is made: its largest shape, the rows and columns that it has of that, and how it learns."""

    shape: tuple[int, int]
    size: Int[ArrayLike, "2"]
    schedule: LearningSchedule

    def newborn(self, features: int, key: PRNGKeyArray, sphere: bool = False) -> Kohonen:
        return Kohonen(features, self.shape, size=self.size, sphere=sphere, key=key)


class Percept(NamedTuple):
    """The winners, once they have settled."""

    sensory: Int[Array, "*trials senses"]
    joint: Int[Array, "*trials"]
    recoded: Int[Array, "*trials"]  # without feedback, the last sense's own winner
    activity: Float[Array, "*#trials"]  # of the joint map's winner
    loops: Int[Array, "*#trials"]  # the first, and each later one that changed the joint map's winner

    def winners(self) -> list[Int[Array, "*trials"]]:
        """Those of each sense, of the joint map and of the re-coded map, in that order."""
        return [*jnp.moveaxis(self.sensory, -1, 0), self.joint, self.recoded]


class _Loop(NamedTuple):
    percept: Percept
    has_changed: Bool[Array, ""]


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
        """A hierarchy that has learned from congruent lessons, and the winners that each lesson has in it.

        Args:
            lessons: an array for each sense, with rows of unit length. Rows with the same number belong together.
            upbringings: those of the senses' maps, of the joint map and, if there is one, of the re-coded map.
        """
        senses = len(lessons)
        summed = architecture == "sumsom"
        keys = jr.split(key, len(upbringings))

        # Each sense's map learns by itself.
        sensory = []
        for vectors, upbringing, map_key in zip(lessons, upbringings, keys, strict=False):
            newborn = upbringing.newborn(vectors.shape[1], map_key, sphere=True)
            sensory.append(newborn.learn(vectors, upbringing.schedule))
        winners = [jax.vmap(map_.winner)(vectors) for map_, vectors in zip(sensory, lessons, strict=True)]

        # The joint map learns where their winners lie.
        places = [map_.place(winner) for map_, winner in zip(sensory, winners, strict=True)]
        joint, joint_winners = _learn_junction(places, upbringings[senses], summed, keys[senses])

        # The re-coded map learns where the last sense's winner and the joint map's lie.
        recoded = None
        recoded_winners = winners[-1]
        if architecture != "muson":
            sources = [places[-1], joint.map.place(joint_winners)]
            if summed:
                sources.append(lessons[-1])
            recoded, recoded_winners = _learn_junction(sources, upbringings[senses + 1], summed, keys[senses + 1])

        sensory_winners = jnp.stack(winners, axis=1)
        percepts = Percept(sensory_winners, joint_winners, recoded_winners, jnp.ones(()), jnp.ones((), int))
        return cls(tuple(sensory), joint, recoded), percepts

    @property
    def maps(self) -> list[Kohonen]:
        """Those of each sense, the joint map and, if there is one, the re-coded map."""
        maps = [*self.sensory, self.joint.map]
        if self.recoded is not None:
            maps.append(self.recoded.map)
        return maps

    def sources(self, stimuli: Sequence[Float[ArrayLike, " _"]]) -> tuple[list[Int[Array, ""]], list[Source]]:
        """Each sense's winner, and what it passes on."""
        winners = []
        sources = []
        for map_, stimulus in zip(self.sensory, stimuli, strict=True):
            winner = map_.winner(stimulus)
            activity = map_.activity(stimulus)[winner] if self.joint.summed else 1.0
            winners.append(winner)
            sources.append(self._source(map_.place(winner), activity))
        return winners, sources

    def __call__(
        self, stimuli: Sequence[Float[ArrayLike, " _"]], feedback: Float[ArrayLike, ""] = 1.0, most_loops: int = 8
    ) -> Percept:
        """Perceive a stimulus in each sense.

        The first loop passes the last sense straight to the joint map. Each later one passes it through the re-coded
        map, where `feedback` is the strength of the joint map's winner. Loops go on until that winner stays the same.
        """
        winners, sources = self.sources(stimuli)
        joint_winner, activity = self.joint(sources)
        first = Percept(jnp.stack(winners), joint_winner, winners[-1], activity, loops=jnp.ones((), int))
        recoded = self.recoded
        if recoded is None:
            return first
        *other_senses, last_sense = sources

        def goes_on(loop: _Loop) -> Bool[Array, ""]:
            return loop.has_changed & (loop.percept.loops < most_loops)

        def feed_back(loop: _Loop) -> _Loop:
            before = loop.percept
            from_above = self._source(self.joint.map.place(before.joint), before.activity)
            from_above = from_above._replace(strength=feedback * from_above.strength)
            if recoded.summed:  # it takes the sense's vector in place of the sense's winner
                vector = Source(jnp.asarray(stimuli[-1]), width=_VECTOR_WIDTH)
                recoded_winner, recoded_activity = recoded([None, from_above, vector])
            else:
                recoded_winner, recoded_activity = recoded([last_sense, from_above])

            learned_place = recoded.weights_of(0)[:, recoded_winner]  # in the last sense's own map
            joint_winner, activity = self.joint([*other_senses, self._source(learned_place, recoded_activity)])
            has_changed = joint_winner != before.joint
            loops = before.loops + has_changed.astype(int)
            return _Loop(Percept(before.sensory, joint_winner, recoded_winner, activity, loops), has_changed)

        return jax.lax.while_loop(goes_on, feed_back, _Loop(first, has_changed=jnp.bool(True))).percept

    def _source(self, place: Float[Array, "2"], activity: Float[ArrayLike, ""]) -> Source:
        """Only in a SumSOM does a winner's activity set its strength."""
        strength = jnp.maximum(activity, 0) if self.joint.summed else 1.0
        return Source(place, strength, _PLACE_WIDTH)


def _learn_junction(
    sources: list[Float[Array, "steps _"]], upbringing: Upbringing, summed: bool, key: PRNGKeyArray
) -> tuple[Junction, Int[Array, " steps"]]:
    """A junction that has learned these sources together, and its winner for each lesson."""
    together = jnp.concatenate(sources, axis=1)
    newborn = upbringing.newborn(together.shape[1], key)
    junction = Junction.learned(newborn, sources, upbringing.schedule, summed)
    return junction, jax.vmap(junction.map.winner)(together)
