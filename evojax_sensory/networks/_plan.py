"""What a wired network may be: its parts by name, and its symmetry."""

import math
from collections.abc import Iterable, Sequence

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Shaped

from ..errors import InputError

_LEFT = "_L"
_RIGHT = "_R"


def _as_tuple(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


class Plan(eqx.Module):
    """The parts that a `CTRNN` or a `ModCTRNN` may have, and the ranges that its genes stand for.

    Interneurons are called N1, N2, … and links W1, W2, …, or with a mirror N1_L, N2_L, …, N1_R, N2_R and so on.

    Attributes:
        sensors, motors: their names. Links start from sensors and interneurons.
        links: the most that there can be.
        mirror: genes describe one side, and the other is its image. Names that differ only in ending in _L or _R
            are twins, and any other name is its own twin. Interneurons and links then come in pairs.
        weights: the sizes that a weight can have, if it is not zero.
        neuron_times, link_times: the ranges of time constants, in steps.

    Example:
        >>> plan = Plan(sensors=("eye_L", "eye_R"), motors=("tail",), interneurons=2, links=4, mirror=True)
        >>> plan.neurons, plan.link_names
        (('tail', 'N1_L', 'N1_R'), ('W1_L', 'W2_L', 'W1_R', 'W2_R'))
    """

    sensors: tuple[str, ...] = eqx.field(static=True, converter=_as_tuple)
    motors: tuple[str, ...] = eqx.field(static=True, converter=_as_tuple)
    interneurons: int = eqx.field(static=True, default=0)
    links: int = eqx.field(static=True, default=12)
    mirror: bool = eqx.field(static=True, default=False)
    weights: tuple[float, float] = eqx.field(static=True, default=(0.1, 100.0))
    neuron_times: tuple[float, float] = eqx.field(static=True, default=(0.1, 100.0))
    link_times: tuple[float, float] = eqx.field(static=True, default=(0.1, 1e4))
    largest_bias: float = eqx.field(static=True, default=5.0)

    def __check_init__(self) -> None:
        self._check_counts()
        self._check_names()
        for low, high in (self.weights, self.neuron_times, self.link_times):
            if not 0 < low < high < math.inf:
                raise InputError(
                    "A plan's ranges of weights and times must be positive and finite, the lower end first."
                )

    @property
    def interneuron_names(self) -> tuple[str, ...]:
        return self._numbered("N", self.interneurons)

    @property
    def link_names(self) -> tuple[str, ...]:
        return self._numbered("W", self.links)

    @property
    def neurons(self) -> tuple[str, ...]:
        return self.motors + self.interneuron_names

    @property
    def sources(self) -> tuple[str, ...]:
        """What a link can start from."""
        return self.sensors + self.interneuron_names

    def targets(self, modulating: bool) -> tuple[str, ...]:
        """What a link can end on."""
        if modulating:
            return self.neurons + self.link_names
        return self.neurons

    @property
    def links_with_genes(self) -> int:
        """How many links have genes of their own: with a mirror, those of the left side."""
        return self.links // 2 if self.mirror else self.links

    @property
    def neurons_with_genes(self) -> list[str]:
        """The neurons that have genes of their own: with a mirror, all but those of the right side."""
        return [name for name in self.neurons if name == self._owner_of_genes(name)]

    @property
    def gene_of_neuron(self) -> list[int]:
        """For each neuron, the index of its genes. Twins share theirs."""
        owners = self.neurons_with_genes
        return [owners.index(self._owner_of_genes(name)) for name in self.neurons]

    def twin(self, name: str) -> str:
        """The name of a part's mirror image."""
        if self.mirror and name.endswith(_LEFT):
            return name.removesuffix(_LEFT) + _RIGHT
        if self.mirror and name.endswith(_RIGHT):
            return name.removesuffix(_RIGHT) + _LEFT
        return name

    def both_sides(
        self, rows: Shaped[Array, "genes ..."], columns: Sequence[str] | None = None
    ) -> Shaped[Array, "links ..."]:
        """A row for every link, from those of the links that have genes.

        Args:
            columns: the parts that the columns stand for, if any. On the other side each swaps with its twin.
        """
        if not self.mirror:
            return rows
        if columns is None:
            return jnp.concatenate([rows, rows])
        twins = np.array([columns.index(self.twin(name)) for name in columns])
        return jnp.concatenate([rows, rows[:, twins]])

    def _owner_of_genes(self, neuron: str) -> str:
        return self.twin(neuron) if neuron.endswith(_RIGHT) else neuron

    def _numbered(self, letter: str, count: int) -> tuple[str, ...]:
        if not self.mirror:
            return tuple(f"{letter}{number}" for number in range(1, count + 1))
        left = tuple(f"{letter}{number}{_LEFT}" for number in range(1, count // 2 + 1))
        right = tuple(self.twin(name) for name in left)
        return left + right

    def _check_counts(self) -> None:
        if not self.sensors or not self.motors or self.links < 1 or self.interneurons < 0:
            raise InputError("A plan needs at least one sensor, one motor and one link.")
        if self.mirror and (self.links % 2 != 0 or self.interneurons % 2 != 0):
            raise InputError(
                f"With a mirror, links ({self.links}) and interneurons ({self.interneurons}) must be even."
            )

    def _check_names(self) -> None:
        names = self.sensors + self.neurons + self.link_names
        if len(set(names)) < len(names):
            raise InputError(f"Every part of a plan needs its own name, but they are {', '.join(names)}.")
        for group in (self.sensors, self.motors):
            unpaired = [name for name in group if self.twin(name) not in group]
            if unpaired:
                raise InputError(f"With a mirror, {unpaired[0]} needs its twin, {self.twin(unpaired[0])}.")
