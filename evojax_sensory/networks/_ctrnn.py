"""Continuous-time recurrent networks whose wiring evolves."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax.tree_util import GetAttrKey
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from ..costs import Usage
from ..genes import Choice, Gene, Real
from ._circuit import Circuit, share_per_step
from ._continuous import AbstractContinuous, Rewired, units_of_plan
from ._gene_scales import times_of, weights_of
from ._inspectable import Unit
from ._links import Link, genes_for_links, genes_for_neurons, mirror_image
from ._plan import Plan

_GENES_PER_LINK = 5
_GENES_PER_NEURON = 2


class AbstractWired(AbstractContinuous):
    """A network with genes for each link and each neuron of its `plan`. Real genes lie within ±1.

    `circuit` reads the genes into dynamics that can be stepped, and `units` and `links` into lists for people.
    """

    modulating: ClassVar[bool]
    """Whether a link may end on another."""

    source: Int[Array, " links"]  # an index into `plan.sources`
    target: Int[Array, " links"]  # an index into `plan.targets`
    present: Bool[Array, " links"]
    weight: Float[Array, " links"]
    link_time: Float[Array, " links"] | None  # None unless `modulating`
    bias: Float[Array, " neurons"]
    time: Float[Array, " neurons"]
    plan: Plan = eqx.field(static=True)

    def __init__(self, plan: Plan, *, key: PRNGKeyArray) -> None:
        link_gene_count = _GENES_PER_LINK * plan.links_with_genes
        neuron_gene_count = _GENES_PER_NEURON * len(plan.neurons_with_genes)
        uniforms = jr.uniform(key, (link_gene_count + neuron_gene_count,))
        for_links = uniforms[:link_gene_count].reshape(_GENES_PER_LINK, -1)
        for_neurons = uniforms[link_gene_count:].reshape(_GENES_PER_NEURON, -1)

        source, target, present, weight, link_time = for_links
        self.source = (source * len(plan.sources)).astype(int)
        self.target = (target * len(plan.targets(self.modulating))).astype(int)
        self.present = present < 0.5
        self.weight = 2 * weight - 1
        self.link_time = 2 * link_time - 1 if self.modulating else None
        self.bias, self.time = 2 * for_neurons - 1
        self.plan = plan

    @classmethod
    def gene_kinds(cls, plan: Plan) -> dict[str, Gene]:
        """What `Task.gene_kinds` should give, if the network is the individual."""
        return {
            "": Real(-1, 1),
            "source": Choice(len(plan.sources)),
            "target": Choice(len(plan.targets(cls.modulating))),
        }

    @classmethod
    def built(cls, plan: Plan, links: Sequence[Link], biases: Mapping[str, float] | None = None) -> Self:
        """A network made by hand, with the fastest neurons. With a mirror, give the links of one side."""
        if biases is None:
            biases = {}
        genes = genes_for_links(links, plan, cls.modulating) | genes_for_neurons(biases, plan)

        def filled(path: tuple[GetAttrKey], blank: jax.ShapeDtypeStruct) -> Array:
            (field,) = path
            return jnp.asarray(genes[field.name], blank.dtype)

        skeleton = eqx.filter_eval_shape(cls, plan, key=jr.key(0))
        network: Self = jax.tree.map_with_path(filled, skeleton)
        return network

    def units(self) -> list[Unit]:
        plan = self.plan
        gene_of_neuron = np.array(plan.gene_of_neuron)
        biases = plan.largest_bias * self.bias[gene_of_neuron]
        return units_of_plan(plan, biases, times_of(self.time[gene_of_neuron], plan.neuron_times))

    def links(self) -> list[Link]:
        """Every link that is present, on both sides, in natural units."""
        plan = self.plan
        sources = np.take(plan.sources, self.source).tolist()
        targets = np.take(plan.targets(self.modulating), self.target).tolist()
        weights = weights_of(self.weight, plan.weights).tolist()
        times = [0.0] * len(weights) if self.link_time is None else times_of(self.link_time, plan.link_times).tolist()
        links = [
            Link(sources[index], targets[index], weights[index], times[index], plan.link_names[index])
            for index in np.flatnonzero(self.present)
        ]
        if plan.mirror:
            links += [mirror_image(link, plan) for link in links]
        return links

    def circuit(self, step: Float[ArrayLike, ""] = 1.0) -> Circuit:
        plan = self.plan
        sensors = len(plan.sensors)
        motors = len(plan.motors)
        neurons = len(plan.neurons)

        from_sources = jax.nn.one_hot(self.source, len(plan.sources)) * self.present[:, None]
        from_sources = plan.both_sides(from_sources, columns=plan.sources)
        from_interneurons = from_sources[:, sensors:]
        targets = plan.targets(self.modulating)
        onto_targets = plan.both_sides(jax.nn.one_hot(self.target, len(targets)), columns=targets).T

        onto_links = None
        link_share = None
        if self.link_time is not None:
            onto_links = onto_targets[neurons:]
            link_times = plan.both_sides(times_of(self.link_time, plan.link_times))
            link_share = share_per_step(step, link_times)

        gene_of_neuron = np.array(plan.gene_of_neuron)
        neuron_times = times_of(self.time[gene_of_neuron], plan.neuron_times)
        return Circuit(
            from_sensors=from_sources[:, :sensors],
            from_neurons=from_interneurons,
            onto_neurons=onto_targets[:neurons],
            onto_links=onto_links,
            rest=plan.both_sides(weights_of(self.weight, plan.weights)),
            link_share=link_share,
            neuron_share=share_per_step(step, neuron_times),
            bias=plan.largest_bias * self.bias[gene_of_neuron],
            used=jnp.concatenate([jnp.ones(motors), from_interneurons.max(0)]),
            motors=motors,
        )

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """Weights count at rest. An interneuron counts only if a link starts from it."""
        circuit = self.circuit()
        weights = circuit.rest * self.plan.both_sides(self.present)
        return Usage.of(circuit.used.sum(), [weights], signalling)

    def _rewired(self, units: Sequence[Unit], links: Sequence[Link]) -> Rewired:
        return Rewired(self.plan, units, links, modulating=self.modulating)


class CTRNN(AbstractWired):
    """A continuous-time recurrent network: τ·dv/dt = −v + Σ w·z.

    For a neuron z = σ(v + b), and for a sensor it is the reading itself.

    Example:
        >>> plan = Plan(sensors=("light",), motors=("swim",), links=2)
        >>> shy = CTRNN.built(plan, [Link("light", "swim", -10)])
        >>> bool(shy(jnp.ones((5, 1)))[0] < 0.01)
        True
    """

    modulating: ClassVar[bool] = False


class ModCTRNN(AbstractWired):
    """Vickerstaff and Di Paolo's CTRNN, in which a link may end on another, whose weight then becomes a state.

    We assume α·dw/dt = −w + β + Σ w′·z, over the links that end on it. β is its weight at rest.

    Example:
        >>> plan = Plan(sensors=("light", "touch"), motors=("flee",), links=2)
        >>> sensitised = ModCTRNN.built(plan, [Link("touch", "flee", 0, time=50), Link("light", "W1", 20)])
        >>> [(link.name, link.target) for link in sensitised.working_links()]
        [('W1', 'flee'), ('W2', 'W1')]
    """

    modulating: ClassVar[bool] = True
