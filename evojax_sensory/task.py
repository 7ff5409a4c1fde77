"""The contract between the framework and an animal: `Task` and `Score`."""

import abc
import contextlib
import contextvars
import dataclasses
import types
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, PyTree

from .errors import InputError
from .settings import Configurable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .evolution import Gene
    from .experiments import Results

FOCAL = "focal"
"""The name by which partners know the population of the task that is being run."""

_given_inputs = contextvars.ContextVar[Mapping[type, Mapping[str, Any]]]("inputs", default=types.MappingProxyType({}))


class Score(eqx.Module):
    """How well one individual did: its fitness (higher is fitter), and named measures to record beside it."""

    fitness: Float[Array, "*population"]
    _names: tuple[str, ...] = eqx.field(static=True)  # a dict would lose their order under `jit`
    _values: tuple[Float[Array, "*population"], ...]

    def __init__(self, /, fitness: ArrayLike, **measures: ArrayLike) -> None:
        self.fitness = jnp.asarray(fitness, float)
        self._names = tuple(measures)
        self._values = tuple(jnp.asarray(value, float) for value in measures.values())

    @property
    def measures(self) -> dict[str, Float[Array, "*population"]]:
        return dict(zip(self._names, self._values, strict=True))


class Yardstick(NamedTuple):
    """The payoff of the best possible brain, and of one without the sense, on the same stimuli.

    Attributes:
        measure: what they are compared with: the fitness, or a measure of `Score`, such as one before neural costs.
        survival: whether payoffs are chances of survival. Otherwise they add to its logarithm.
    """

    ideal: Float[ArrayLike, ""]
    blind: Float[ArrayLike, ""]
    measure: str = "fitness"
    survival: bool = False


class StimulusRange(NamedTuple):
    """A usual stimulus, as `answer_probe` takes it, and the bounds within which each of its elements may vary."""

    usual: Float[ArrayLike, "*shape"]
    low: Float[ArrayLike, "*#shape"]
    high: Float[ArrayLike, "*#shape"]


class Illustration(NamedTuple):
    """A figure for the report. Its title also names the files that it is saved in."""

    title: str
    caption: str
    figure: "Figure"


class Task(Configurable):
    """The life of one animal. The fields are its settings; no method has a population axis.

    `individual` and `score` make a whole task, usually with `stimuli`. All else is optional.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named sets of settings for the task and its evolution. "default" applies unless another is asked for."""

    @abc.abstractmethod
    def individual(self, key: PRNGKeyArray) -> PyTree:
        """One random founder: any pytree. Its arrays are the genes."""

    def stimuli(self, key: PRNGKeyArray) -> PyTree:
        """One generation's trials, the same for every individual."""
        return None

    @abc.abstractmethod
    def score(self, individual: PyTree, stimuli: PyTree, key: PRNGKeyArray) -> Score:
        """One lifetime. `key` differs between individuals and between generations."""

    def gene_kinds(self) -> "Gene | Mapping[str, Gene]":
        """How the arrays are inherited: one kind for all, or kinds by dotted path (`"ear.weight"`).

        Floats are unbounded reals unless declared, and booleans single bits unless declared by their own path.
        `Fixed` arrays do not evolve.
        """
        return {}

    def read_inputs(self) -> Mapping[str, Any]:
        """Read files and do other slow work, once, when the task is made.

        Returns a value for each field declared with `derived()`: an array, a number or a string. They are
        stored with the results, which therefore open without the files.
        """
        return {}

    def at_moment(self, generation: Int[Array, ""], stage: Int[Array, ""]) -> "Task":
        """The task as it is in this generation and stage; usually `eqx.tree_at` on a few of its settings."""
        return self

    def stage_count(self) -> int:
        """How many stages a run passes through, each when the run meets the criterion."""
        return 1

    def meets_criterion(self, scores: Score) -> Bool[ArrayLike, ""]:
        """Whether a population with these scores has mastered its stage. Non-finite fitness is -inf here."""
        return False

    def partner_tasks(self) -> "Mapping[str, Task]":
        """Other populations that evolve alongside this one, by name, each with its own genes and fitness."""
        return {}

    def partners_met(self) -> int:
        """How many individuals of each other population are drawn for `meet_partners`."""
        return 8

    def meet_partners(self, stimuli: PyTree, partners: Mapping[str, PyTree]) -> PyTree:
        """What `score` gets as stimuli, given a sample of each other population, stacked on a first axis."""
        return stimuli

    def objectives_of(self, score: Score) -> Float[Array, " objectives"]:
        """What an algorithm with several objectives should raise."""
        return score.fitness[None]

    def yardstick(self, stimuli: PyTree, key: PRNGKeyArray) -> Yardstick | None:
        """The ideal and the blind payoff, where known. They give each run's `efficiency`."""
        return None

    def read_probe(self, path: Path) -> Sequence[PyTree]:
        """The stimuli in a user's file, in order, for `answer_probe`."""
        raise InputError(f"{type(self).__name__} cannot be probed: it needs read_probe and answer_probe.")

    def answer_probe(self, individual: PyTree, stimulus: PyTree) -> Mapping[str, Float[Array, ""]]:
        """One individual's response to one probe, for each named output."""
        raise InputError(f"{type(self).__name__} cannot be probed: it needs answer_probe.")

    def stimulus_range(self) -> StimulusRange | None:
        """Where to search for an individual's strongest stimulus."""
        return None

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "*shape"]) -> None:
        """As a line, or as a picture of its last axis against all the others."""
        if (values := np.squeeze(stimulus)).ndim < 2:
            axes.plot(np.atleast_1d(values), marker=".")
        else:
            axes.imshow(values.reshape(-1, values.shape[-1]), cmap="gray", aspect="auto", interpolation="nearest")

    def report_facts(self) -> Mapping[str, str]:
        """What the task made of its inputs, in words, for the report."""
        return {}

    def report_figures(self, results: "Results", runs: Sequence[int]) -> Sequence[Illustration]:
        """The task's own figures, of the finished `runs` that had these settings."""
        return ()

    def __check_init__(self) -> None:
        for field in dataclasses.fields(self):
            if callable(getattr(Task, field.name, None)):
                raise InputError(f"{type(self).__name__}.{field.name} hides a method of Task. Rename the setting.")
        Configurable.__check_init__(self)  # Equinox runs it later, but inputs are read with checked settings
        if (given := _given_inputs.get().get(type(self))) is not None:
            self._fill_derived(given)
            return
        inputs = self.read_inputs()
        if set(inputs) != set(derived_names(type(self))):
            raise InputError(
                f"{type(self).__name__}.read_inputs must fill exactly the fields declared with derived(), "
                f"{derived_names(type(self))}, but it gave {list(inputs)}."
            )
        self._fill_derived(inputs)

    @classmethod
    def restored(cls, settings: Mapping[str, Any], inputs: Mapping[str, Any]) -> Self:
        """The task with these fields and with inputs that were read earlier. No file is opened."""
        task = object.__new__(cls)
        for field in dataclasses.fields(cls):
            default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
            object.__setattr__(task, field.name, settings.get(field.name, default))
        task._fill_derived(inputs)
        return task

    def _fill_derived(self, inputs: Mapping[str, Any]) -> None:
        for name, value in inputs.items():
            array = np.asarray(value)
            if array.dtype == object:
                raise InputError(f"{type(self).__name__}.{name} must be an array, a number or a string.")
            if array.dtype.kind == "U":
                value = array.item() if array.ndim == 0 else tuple(array.tolist())
            else:
                value = array.item() if array.ndim == 0 else array
            object.__setattr__(self, name, value)


@contextlib.contextmanager
def given_inputs(cls: type[Task], inputs: Mapping[str, Any]) -> Iterator[None]:
    """Tasks of this class that are made meanwhile get inputs that were read earlier, and open no file for them."""
    token = _given_inputs.set({cls: inputs})
    try:
        yield
    finally:
        _given_inputs.reset(token)


def derived_names(cls: type[Task]) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.metadata.get("derived")]
