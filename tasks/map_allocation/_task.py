"""The task `map-allocation`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, derived, setting
from evojax_sensory.costs import Costs, Usage, accelerating
from evojax_sensory.networks import AbstractMap, Hebbian, Kohonen, LearningSchedule, MapGenes, on_sphere
from evojax_sensory.senses import draw_rows, held_out
from evojax_sensory.senses.tables import LabelCase

from ._inputs import Columns, Inputs, hand_inputs, table_inputs
from ._probes import Feature, read_features, read_touches

_DENSEST = 4.0  # a region's innervation lies within this factor of the middle of its range
_STRONGEST_REWARD = 2.0
_LEAST_VALUE = 1e-3  # of a lesson, so that its negative powers are finite
_COSTED_TRIALS = 4  # tests whose signalling stands for that of all
_SAMPLE = 0  # the first of the three stimuli of a test
_TINY = 1e-20

Fingers = tuple[float, float, float, float, float]


class Learner(eqx.Module):
    """What is inherited. All genes go from 0 to 1."""

    maps: tuple[MapGenes, ...]  # each map's size, and its schedule of learning
    reward: Float[Array, ""]
    innervation: Float[Array, " regions"]

    @property
    def reward_power(self) -> Float[Array, ""]:
        """The learning rate goes as a lesson's value to this power, from −2 to 2."""
        return _STRONGEST_REWARD * (2 * self.reward - 1)

    @property
    def densities(self) -> Float[Array, " regions"]:
        """Each region's receptors, relative to the mean. Their total is fixed."""
        densities = _DENSEST ** (2 * self.innervation)
        return jnp.asarray(densities / densities.mean())


class Presentations(NamedTuple):
    """Examples as they are met: each with the receptors' noise at that moment, and with its value."""

    signal: Float[Array, "*trials features"]
    noise: Float[Array, "*trials features"]
    value: Float[Array, "*trials"]


class Lifetime(NamedTuple):
    birth: PRNGKeyArray  # decides the weights that learning starts from
    lessons: Presentations
    tests: Presentations  # on the first axis a sample, a match of the same label, and a foil of a rival label
    tested: Int[Array, " trials"]  # the samples' labels


class MapAllocation(Task):
    """Learn a map of a skin, or of your own vectors, that tells valuable things apart (suggested by Phelps).

    The size of the map, how it learns and the innervation of the periphery evolve. Learned weights do not.

    Example:
        By default, each touch on a hand is felt by 30 patches of receptors, and tips are touched twice as often.

        >>> task = MapAllocation()
        >>> task.vectors.shape[1], task.region_names[:3], task.region_use()[:3].tolist()
        (30, ('thumb base', 'thumb mid', 'thumb tip'), [1.0, 1.0, 2.0])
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
    values: Float[np.ndarray, " examples"] = derived()  # with a mean of 1
    turns: Float[np.ndarray, " examples"] = derived()  # decide which examples are held out together
    rivals: Int[np.ndarray, "labels rivals"] = derived()  # the labels that each is most like
    regions: Float[np.ndarray, "features regions"] = derived()  # which innervation gene serves each feature
    scaling: Float[np.ndarray, "2 _"] = derived()  # the origin and the unit of a table's features; none on the hand
    feature_units: tuple[str, ...] | None = derived()  # None in results that were stored without them
    noise_sd: float = derived()
    label_names: tuple[str, ...] = derived()
    region_names: tuple[str, ...] = derived()
    account: str = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        inputs = self._hand_or_table()
        examples = inputs.examples
        noise = inputs.usual_noise if self.noise is None else self.noise
        feature_sd = float(examples.vectors.std(axis=0).mean())
        return {
            "vectors": examples.vectors,
            "labels": examples.labels,
            "values": (inputs.values / inputs.values.mean()).astype(np.float32),
            "turns": examples.turns,
            "rivals": inputs.rivals,
            "regions": inputs.regions,
            "scaling": inputs.scaling,
            "feature_units": inputs.feature_units,
            "noise_sd": noise * feature_sd,
            "label_names": examples.names,
            "region_names": inputs.region_names,
            "account": inputs.account,
        }

    def _hand_or_table(self) -> Inputs:
        columns = Columns(self.label, self.value, self.group, self.features)
        if self.inputs is not None:
            return table_inputs(self.inputs, columns, self.label_case, self.held_out)
        if any(columns):
            raise InputError("label, value, group and features name columns of a table. Give one as inputs.")
        if min(self.use) <= 0 or min(self.worth) < 0 or max(self.worth) == 0:
            raise InputError(
                f"Every finger needs a use above 0, and some a worth above 0, not {self.use} and {self.worth}."
            )
        return hand_inputs(self.region_use(), self.worth)

    def region_use(self) -> Float[np.ndarray, " regions"]:
        """How often the base, the middle and the tip of each finger are touched."""
        return np.outer(self.use, [1, 1, self.tip_use]).ravel()

    def individual(self, key: PRNGKeyArray) -> Learner:
        """A founder has random maps and a random response to reward, and its skin is nearly even."""
        reward_key, skin_key, *map_keys = jr.split(key, 2 + self.maps)
        regions = self.regions.shape[1]
        return Learner(
            maps=tuple(MapGenes(self.side, key=map_key) for map_key in map_keys),
            reward=jr.uniform(reward_key),
            innervation=jr.uniform(skin_key, (regions,), minval=0.3, maxval=0.7),
        )

    def gene_kinds(self) -> Real:
        return Real(0, 1)

    def stimuli(self, key: PRNGKeyArray) -> Lifetime:
        """A lifetime learns from some of the examples, and is tested on those that were held out.

        Each test presents a sample, a match of the same label, and a foil of a label that is much like it.
        """
        birth, split_key, lesson_key, sample_key, match_key, rival_key, foil_key, *noise_keys = jr.split(key, 9)
        lesson_noise_key, test_noise_key = noise_keys
        for_lessons, for_tests = held_out(self.turns, self.held_out, split_key)

        lesson_rows, _ = draw_rows(for_lessons, self.labels, self.steps, lesson_key)
        lessons = self.present(lesson_rows, lesson_noise_key)

        samples, has_sample = draw_rows(for_tests, self.labels, self.trials, sample_key)
        labels = jnp.asarray(self.labels)[samples]
        others, has_other = draw_rows(for_tests, self.labels, labels, match_key, besides=samples)
        if len(self.rivals) == 1:  # without labels, a sample is told from any other example
            matches = samples
            foils = others
            has_foil = has_other
        else:
            matches = jnp.where(has_other, others, samples)
            which_rival = jr.randint(rival_key, labels.shape, 0, self.rivals.shape[1])
            foil_labels = jnp.asarray(self.rivals)[labels, which_rival]
            foils, has_foil = draw_rows(for_tests, self.labels, foil_labels, foil_key)
        tests = self.present(jnp.stack([samples, matches, foils]), test_noise_key)

        counts = (has_sample & has_foil).astype(float)  # a test that could not be drawn is worth nothing
        return Lifetime(birth, lessons, tests._replace(value=tests.value * counts), tested=labels)

    def present(self, rows: Int[Array, "*trials"], key: PRNGKeyArray) -> Presentations:
        """These examples, each with fresh noise."""
        signal = jnp.asarray(self.vectors)[rows]
        noise = self.noise_sd * jr.normal(key, (signal.size,)).reshape(signal.shape)
        return Presentations(signal, noise, value=jnp.asarray(self.values)[rows])

    def score(self, individual: Learner, stimuli: Lifetime, key: PRNGKeyArray) -> Score:
        """Fitness is the share of tests that the grown maps pass, weighted by value, minus the maps' cost."""
        maps = self.grown(individual, stimuli)
        above_chance = self.told_apart(individual, maps, stimuli.tests) - 0.5
        values = stimuli.tests.value[_SAMPLE]
        discrimination = 0.5 + above_chance @ values / (values.sum() + _TINY)  # chance, if no test has any value
        cost, cost_measures = self.costs.charge(self._usage(individual, maps, stimuli.tests))

        rates = individual.maps[0].rates
        radii = individual.maps[0].radii
        return Score(
            discrimination - cost,
            discrimination=discrimination,
            **cost_measures,
            first_rate=rates[0],
            last_rate=rates[1],
            first_radius=radii[0],
            last_radius=radii[1],
            reward_power=individual.reward_power,
        )

    def gains(self, learner: Learner) -> Float[Array, " features"]:
        """n receptors with independent noise amount to one whose signal is √n times as strong."""
        return jnp.sqrt(self.regions @ learner.densities)

    def afferent(
        self,
        learner: Learner,
        signal: Float[ArrayLike, "*trials features"],
        noise: Float[Array, "*trials features"] | float = 0.0,
    ) -> Float[Array, "*trials afferents"]:
        """What reaches the maps from the receptors."""
        activity = self.gains(learner) * signal + noise
        if self.rule == "kohonen":
            return activity
        # A Hebbian map takes vectors of unit length. Beside a constant input, their first length still counts.
        constant = jnp.ones_like(activity[..., :1])
        return on_sphere(jnp.concatenate([activity, constant], axis=-1))

    def grown(self, learner: Learner, lifetime: Lifetime) -> list[AbstractMap]:
        """An individual's maps at the end of a lifetime."""
        birth_keys = jr.split(lifetime.birth, self.maps)
        return [
            self.taught(self._newborn(genes, birth_key), genes, learner, lifetime.lessons)
            for genes, birth_key in zip(learner.maps, birth_keys, strict=True)
        ]

    def _newborn(self, genes: MapGenes, key: PRNGKeyArray) -> AbstractMap:
        features = self.vectors.shape[1]
        if self.rule == "kohonen":
            return Kohonen(features, genes.shape, size=genes.size, key=key)
        return Hebbian(features + 1, genes.shape, size=genes.size, key=key)  # with the constant input

    def taught(
        self, map_: AbstractMap, genes: MapGenes, learner: Learner, lessons: Presentations, age: float = 0
    ) -> AbstractMap:
        """The map after these lessons, each of whose values scales the learning rate, as reward does in cortex.

        `age` is the share of the schedule of learning that has passed before the first of them.
        """
        count = len(lessons.value)
        whole_life = genes.schedule(round(count / (1 - age)))
        boosts = jnp.maximum(lessons.value, _LEAST_VALUE) ** learner.reward_power
        rates = whole_life.rates[-count:] * boosts / boosts.mean()
        schedule = LearningSchedule(rates=jnp.minimum(rates, 1), radii=whole_life.radii[-count:])
        return map_.learn(self.afferent(learner, lessons.signal, lessons.noise), schedule)

    def told_apart(
        self, learner: Learner, maps: Sequence[AbstractMap], tests: Presentations
    ) -> Float[Array, " trials"]:
        """1 where a sample's winner lies nearer to its match's than to its foil's, 0 where not, and ½ for a tie."""
        afferents = self.afferent(learner, tests.signal, tests.noise)
        evidence = jnp.zeros(())
        for map_ in maps:
            sample, match, foil = jax.vmap(jax.vmap(map_))(afferents)  # each winner's row and column
            evidence += (jnp.square(sample - foil) - jnp.square(sample - match)).sum(axis=1)
        return (1 + jnp.sign(evidence)) / 2

    def _usage(self, learner: Learner, maps: Sequence[AbstractMap], tests: Presentations) -> Usage:
        """A map signals with the bubble of activity about its winner, which is as wide as its last radius."""
        signal = tests.signal[_SAMPLE, :_COSTED_TRIALS]
        noise = tests.noise[_SAMPLE, :_COSTED_TRIALS]
        afferents = self.afferent(learner, signal, noise)
        usages = []
        for map_, genes in zip(maps, learner.maps, strict=True):
            last_radius = genes.radii[1]
            bubbles = jax.vmap(map_.bubble, in_axes=(0, None))(afferents, last_radius)
            usages.append(map_.usage(accelerating(bubbles).sum(axis=1)))
        return Usage.total(usages)

    def reported_map(self, learner: Learner) -> AbstractMap:
        """The first map, after the one lifetime that reports draw and probes ask."""
        return self.grown(learner, self.stimuli(jr.key(0)))[0]

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " features"]]:
        if self.inputs is None:
            return list(read_touches(path))
        origin, spread = self.scaling
        learned = origin + spread * self.vectors
        units = ("",) * len(self.region_names) if self.feature_units is None else self.feature_units
        features = [Feature(name, units[column], learned[:, column]) for column, name in enumerate(self.region_names)]
        standardised = (read_features(path, features) - origin) / spread
        return list(standardised.astype(np.float32))

    def answer_probe(self, individual: Learner, stimulus: Float[ArrayLike, " features"]) -> Mapping[str, Array]:
        """The row and the column of the unit that wins."""
        map_ = self.reported_map(individual)
        row, column = map_(self.afferent(individual, stimulus))
        return {"row": row, "column": column}

    def report_facts(self) -> Mapping[str, str]:
        return {"Examples": self.account}
