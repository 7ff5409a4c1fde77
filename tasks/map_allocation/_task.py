from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import Real, Score, Task, derived, setting
from evojax_sensory.costs import Costs, Usage, accelerating
from evojax_sensory.networks import AbstractMap, Hebbian, Kohonen, LearningSchedule, MapGenes, on_sphere
from evojax_sensory.senses import draw_rows, held_out
from evojax_sensory.senses.tables import LabelCase

from ._inputs import skin_inputs, table_inputs
from ._probes import Feature, read_features, read_touches

_DENSEST = 4.0  # a region's innervation lies within this factor of the middle of its range
_STRONGEST_REWARD = 2.0
_COSTED_TRIALS = 4

Fingers = tuple[float, float, float, float, float]


class Learner(eqx.Module):
    """Genes from 0 to 1."""

    maps: tuple[MapGenes, ...]
    reward: Float[Array, ""]
    innervation: Float[Array, " regions"]

    @property
    def reward_power(self) -> Float[Array, ""]:
        """The learning rate goes as value to this power, from −2 to 2."""
        return _STRONGEST_REWARD * (2 * self.reward - 1)

    @property
    def densities(self) -> Float[Array, " regions"]:
        """Receptors, relative to the mean: their total is fixed."""
        densities = _DENSEST ** (2 * self.innervation)
        return jnp.asarray(densities / densities.mean())


class Meetings(NamedTuple):
    signal: Float[Array, "*trials features"]
    noise: Float[Array, "*trials features"]
    value: Float[Array, "*trials"]


class Lifetime(NamedTuple):
    birth: PRNGKeyArray  # decides the weights that learning starts from
    lessons: Meetings
    tests: Meetings  # on the first axis a sample, another of its label, and one of a rival label
    tested: Int[Array, " trials"]  # the samples' labels


class MapAllocation(Task):
    """Learn a map of a skin, or of your own vectors, that tells valuable things apart (suggested by Phelps).

    The size of the map, how it learns and the innervation of the periphery evolve. Learned weights do not.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 60,
            "population": 32,
            "crossover": "uniform",
            "mutation.rate": 0.2,
            "mutation.size": 0.25,
        }
    }

    inputs: Path | None = setting(None, "a table with a row for each example; none: a synthetic hand")
    label: str | None = setting(None, "its column of labels, or absent; none: found by its name")
    value: str | None = setting(None, "its column of values, likewise")
    group: str | None = setting(None, "its column of speakers or individuals, who are held out whole; likewise")
    features: tuple[str, ...] = setting((), "its columns to map; by default, all measurements")
    label_case: LabelCase = setting("auto", "whether labels differ if only their case or spaces do")
    use: Fingers = setting((1.0,) * 5, "how often each finger is touched, thumb first")
    tip_use: float = setting(2.0, "how much more often tips are", gt=0)
    worth: Fingers = setting((1.0, 3.0, 1.0, 1.0, 1.0), "the value of telling touches on each finger apart")
    rule: Literal["kohonen", "hebbian"] = setting("kohonen", "how maps learn")
    maps: int = setting(1, "maps of the same input, whose evidence adds up", ge=1, le=8)
    side: int = setting(10, "the most rows, and the most columns, of a map", ge=2, le=64)
    steps: int = setting(300, "stimuli learned from in a lifetime", ge=1, le=1_000_000)
    trials: int = setting(96, "tests of discrimination in a lifetime", ge=_COSTED_TRIALS, le=100_000)
    held_out: float = setting(1 / 3, "share of examples, or of groups, that a lifetime is only tested on", ge=0, lt=1)
    noise: float | None = setting(None, "at mean innervation; none: 0.5 on the hand, else 0.1", unit="SD", ge=0)
    costs: Costs = setting(Costs(neurons=1e-3), "prices")

    vectors: Float[np.ndarray, "examples features"] = derived()  # with a mean square length of 1
    labels: Int[np.ndarray, " examples"] = derived()
    values: Float[np.ndarray, " examples"] = derived()
    turns: Float[np.ndarray, " examples"] = derived()
    rivals: Int[np.ndarray, "labels rivals"] = derived()  # the labels that each is most like
    regions: Float[np.ndarray, "features regions"] = derived()  # which innervation gene serves each feature
    scaling: Float[np.ndarray, "2 features"] = derived()  # the origin and the unit of a table's features
    feature_units: tuple[str, ...] | None = derived()  # None in results that were stored without them
    noise_sd: float = derived()
    label_names: tuple[str, ...] = derived()
    region_names: tuple[str, ...] = derived()
    account: str = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        return skin_inputs(self) if self.inputs is None else table_inputs(self)

    def individual(self, key: PRNGKeyArray) -> Learner:
        reward_key, skin_key, *map_keys = jr.split(key, 2 + self.maps)
        maps = tuple(MapGenes(self.side, key=each) for each in map_keys)
        return Learner(
            maps, jr.uniform(reward_key), jr.uniform(skin_key, self.regions.shape[1:], minval=0.3, maxval=0.7)
        )

    def gene_kinds(self) -> Real:
        return Real(0, 1)

    def stimuli(self, key: PRNGKeyArray) -> Lifetime:
        birth, split, lesson, sample, match, rival, foil, *noises = jr.split(key, 9)
        learned, tested = held_out(self.turns, self.held_out, split)
        lessons, _ = draw_rows(learned, self.labels, self.steps, lesson)
        samples, possible = draw_rows(tested, self.labels, self.trials, sample)
        labels = jnp.asarray(self.labels)[samples]
        others, has_other = draw_rows(tested, self.labels, labels, match, besides=samples)
        if len(self.rivals) == 1:  # without labels, a sample is told from any other example
            matches, foils, possible = samples, others, possible & has_other
        else:
            rivals = jnp.asarray(self.rivals)[labels, jr.randint(rival, labels.shape, 0, self.rivals.shape[1])]
            foils, has_foil = draw_rows(tested, self.labels, rivals, foil)
            matches, possible = jnp.where(has_other, others, samples), possible & has_foil
        tests = self.meetings(jnp.stack([samples, matches, foils]), noises[1])
        return Lifetime(birth, self.meetings(lessons, noises[0]), tests._replace(value=tests.value * possible), labels)

    def meetings(self, rows: Int[Array, "*trials"], key: PRNGKeyArray) -> Meetings:
        signal = jnp.asarray(self.vectors)[rows]
        noise = self.noise_sd * jr.normal(key, (signal.size,)).reshape(signal.shape)
        return Meetings(signal, noise, jnp.asarray(self.values)[rows])

    def afferent(
        self,
        learner: Learner,
        signal: Float[Array, "*trials features"],
        noise: Float[Array, "*trials features"] | float = 0.0,
    ) -> Float[Array, "*trials _"]:
        """n receptors with independent noise amount to one whose signal is √n times as strong."""
        vectors = jnp.sqrt(self.regions @ learner.densities) * signal + noise
        if self.rule == "kohonen":
            return vectors
        return on_sphere(jnp.concatenate([vectors, jnp.ones_like(vectors[..., :1])], -1))  # so that length still counts

    def grown(self, learner: Learner, lifetime: Lifetime) -> list[AbstractMap]:
        """An individual's maps at the end of a lifetime."""
        features = self.vectors.shape[1] + (self.rule == "hebbian")
        newborn = [
            (Kohonen if self.rule == "kohonen" else Hebbian)(features, genes.shape, size=genes.size, key=key)
            for genes, key in zip(learner.maps, jr.split(lifetime.birth, self.maps), strict=True)
        ]
        return [
            self.taught(map_, genes, learner, lifetime.lessons)
            for map_, genes in zip(newborn, learner.maps, strict=True)
        ]

    def taught(
        self, map_: AbstractMap, genes: MapGenes, learner: Learner, lessons: Meetings, age: float = 0
    ) -> AbstractMap:
        """The map after these lessons, with the schedule taken up from this share of the way through."""
        count = len(lessons.value)
        rates, radii = (each[-count:] for each in genes.schedule(round(count / (1 - age))))
        boost = jnp.maximum(lessons.value, 1e-3) ** learner.reward_power
        schedule = LearningSchedule(jnp.minimum(rates * boost / boost.mean(), 1), radii)
        return map_.learn(self.afferent(learner, lessons.signal, lessons.noise), schedule)

    def told_apart(self, learner: Learner, maps: Sequence[AbstractMap], tests: Meetings) -> Float[Array, " trials"]:
        """1 where a sample's winner lies nearer to its match's than to its foil's, and ½ for a tie."""
        seen, lead = self.afferent(learner, tests.signal, tests.noise), jnp.zeros(())
        for map_ in maps:
            sample, match, foil = jax.vmap(jax.vmap(map_))(seen)
            lead += (jnp.square(sample - foil) - jnp.square(sample - match)).sum(1)
        return (1 + jnp.sign(lead)) / 2

    def score(self, individual: Learner, stimuli: Lifetime, key: PRNGKeyArray) -> Score:
        maps, values = self.grown(individual, stimuli), stimuli.tests.value[0]
        discrimination = 0.5 + (self.told_apart(individual, maps, stimuli.tests) - 0.5) @ values / (
            values.sum() + 1e-20
        )
        costed = self.afferent(individual, *(each[0, :_COSTED_TRIALS] for each in stimuli.tests[:2]))
        usages = [
            map_.usage(accelerating(jax.vmap(map_.bubble, (0, None))(costed, genes.radii[1])).sum(1))
            for map_, genes in zip(maps, individual.maps, strict=True)
        ]
        cost, terms = self.costs.charge(Usage.total(usages))
        rates, radii = individual.maps[0].rates, individual.maps[0].radii
        genes = {"first_rate": rates[0], "last_rate": rates[1], "first_radius": radii[0], "last_radius": radii[1]}
        return Score(
            discrimination - cost, discrimination=discrimination, **terms, **genes, reward_power=individual.reward_power
        )

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " features"]]:
        if self.inputs is None:
            return list(read_touches(path))
        origin, spread = self.scaling
        units = self.feature_units or ("",) * len(self.region_names)
        learned = origin + spread * self.vectors
        rows = read_features(path, list(map(Feature, self.region_names, units, learned.T)))
        return list(((rows - origin) / spread).astype(np.float32))

    def answer_probe(self, individual: Learner, stimulus: Float[Array, " features"]) -> Mapping[str, Array]:
        """The winner in the first map, after the lifetime that reports draw."""
        row, column = self.grown(individual, self.stimuli(jr.key(0)))[0](self.afferent(individual, stimulus))
        return {"row": row, "column": column}

    def report_facts(self) -> Mapping[str, str]:
        return {"Examples": self.account}
