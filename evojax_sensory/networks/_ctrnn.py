"""Continuous-time recurrent networks whose wiring evolves."""

from collections.abc import Sequence
from typing import ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ..genes import Choice, Gene, Real
from ._base import AbstractNetwork, Response
from ._circuit import Circuit, CircuitState
from ._plan import Link, Plan


class AbstractWired(AbstractNetwork):
    """Genes for each link (its ends, whether it is there, its weight) and for each neuron. `Plan` reads them."""

    modulating: ClassVar[bool]
    source: Int[Array, " links"]
    target: Int[Array, " links"]
    present: Bool[Array, " links"]
    weight: Float[Array, " links"]
    link_time: Float[Array, " links"] | None
    bias: Float[Array, " neurons"]
    time: Float[Array, " neurons"]
    plan: Plan = eqx.field(static=True)

    def __init__(self, plan: Plan, *, key: PRNGKeyArray) -> None:
        links, neurons = plan.link_genes, len(plan.distinct_neurons)
        lots = jr.uniform(key, (5 * links + 2 * neurons,))
        source, target, present, weight, link_time = lots[: 5 * links].reshape(5, links)
        self.source = (source * len(plan.sources)).astype(int)
        self.target = (target * len(plan.targets(self.modulating))).astype(int)
        self.present, self.weight = present < 0.5, 2 * weight - 1
        self.link_time = 2 * link_time - 1 if self.modulating else None
        self.bias, self.time = 2 * lots[5 * links :].reshape(2, neurons) - 1
        self.plan = plan

    @classmethod
    def gene_kinds(cls, plan: Plan) -> dict[str, Gene]:
        """For `Task.gene_kinds`, if the network is the individual."""
        return {
            "": Real(-1, 1),
            "source": Choice(len(plan.sources)),
            "target": Choice(len(plan.targets(cls.modulating))),
        }

    @classmethod
    def built(cls, plan: Plan, links: Sequence[Link], biases: dict[str, float] | None = None) -> Self:
        """A network made by hand, with the fastest neurons. With a mirror, give the links of one side."""
        genes = plan.genes_for(links, biases or {}, cls.modulating)
        network = eqx.filter_eval_shape(cls, plan, key=jr.key(0))
        return jax.tree.map_with_path(lambda path, leaf: jnp.asarray(genes[path[0].name], leaf.dtype), network)  # type: ignore[no-any-return]

    def links(self) -> list[Link]:
        """Every link that is there, on both sides, in natural units."""
        return self.plan.links_of(jax.tree.map(np.asarray, vars(self) | {"plan": None}), self.modulating)

    def working_links(self) -> list[Link]:
        """Those that can affect a motor, each after the link that it ends on."""
        links, carrying = self.links(), set[str]()
        for _ in links:  # a link at zero carries nothing, unless another that does ends on it
            carrying = {
                link.name
                for link in links
                if link.weight or any(x.target == link.name for x in links if x.name in carrying)
            }
        working, felt = list[Link](), set(self.plan.motors)
        while found := [link for link in links if link.name in carrying - felt and link.target in felt]:
            working += found
            felt |= {name for link in found for name in (link.name, link.source)}
        return working

    def circuit(self, step: float | Float[Array, ""] = 1.0) -> Circuit:
        """The dynamics, in steps of this length. Make it once for a life, outside the loop over time."""
        plan, targets = self.plan, len(self.plan.targets(self.modulating))
        sources = jax.nn.one_hot(self.source, len(plan.sources)) * self.present[:, None]
        sources = plan.both_sides(sources, plan.source_twins)
        onto = plan.both_sides(jax.nn.one_hot(self.target, targets), plan.target_twins[:targets]).T
        sensors, neurons = len(plan.sensors), len(plan.neurons)
        own = np.array(plan.gene_of_neuron)
        link_times = None if self.link_time is None else plan.both_sides(plan.link_time_of(self.link_time))
        return Circuit(
            sources[:, :sensors],
            sources[:, sensors:],
            onto[:neurons],
            onto[neurons:] if self.modulating else None,
            plan.both_sides(plan.weight_of(self.weight)),
            None if link_times is None else -jnp.expm1(-(step / link_times)),
            -jnp.expm1(-(step / plan.neuron_time_of(self.time[own]))),
            plan.largest_bias * self.bias[own],
            jnp.concatenate([jnp.ones(len(plan.motors)), sources[:, sensors:].max(0)]),
            len(plan.motors),
        )

    def respond(
        self, stimulus: Float[Array, "steps sensors"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        """The motors after the last step. For a world that answers them, see `closed_loop`."""
        circuit = self.circuit()

        def step(state: CircuitState, senses: Float[Array, " sensors"]) -> tuple[CircuitState, None]:
            return circuit.step(state, senses, signalling_cost)[0], None

        last, _ = lax.scan(step, circuit.start(), stimulus)
        return Response(last.activities[: circuit.motors], last.spent.sum())

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """Weights count at rest. An interneuron that no link starts from is not there."""
        circuit = self.circuit()
        return Usage.of(circuit.used.sum(), [circuit.rest * self.plan.both_sides(self.present)], signalling)


class CTRNN(AbstractWired):
    """τ·dv/dt = −v + Σ w·z, with z = σ(v + b) for a neuron, and the reading itself for a sensor.

    Example:
        >>> plan = Plan(sensors=("light",), motors=("swim",), links=2)
        >>> shy = CTRNN.built(plan, [Link("light", "swim", -10)])
        >>> bool(shy(jnp.ones((5, 1)))[0] < 0.01)
        True
    """

    modulating: ClassVar[bool] = False


class ModCTRNN(AbstractWired):
    """Vickerstaff and Di Paolo's CTRNN, in which a link may end on another, whose weight then becomes a state.

    We assume α·dw/dt = −w + β + Σ w′·z, over the links that end on it.
    """

    modulating: ClassVar[bool] = True
