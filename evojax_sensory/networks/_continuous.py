"""What continuous-time networks share, and the form that they take once they have been operated on."""

import abc
import math
from collections.abc import Collection, Sequence

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float

from ..costs import SignallingCost, Usage, accelerating
from ..errors import InputError
from ._base import AbstractNetwork, Response
from ._circuit import Circuit, CircuitState, share_per_step
from ._hold import Hold
from ._inspectable import INPUT, OUTPUT, AbstractInspectable, Recording, Unit
from ._links import Link, index_of, links_reaching, links_without
from ._plan import Plan

_INTERNEURON = "interneuron"


class AbstractContinuous(AbstractNetwork, AbstractInspectable):
    """A `CTRNN` or a `ModCTRNN`, as it evolved or after an operation. Its parts have the names in its `plan`."""

    plan: eqx.AbstractVar[Plan]

    @abc.abstractmethod
    def circuit(self, step: Float[ArrayLike, ""] = 1.0) -> Circuit:
        """The dynamics, in steps of this length. Make it once for a life, outside the loop over time."""

    @abc.abstractmethod
    def _rewired(self, units: Sequence[Unit], links: Sequence[Link]) -> "Rewired":
        """A network of the same kind and plan, with just these parts."""

    def working_links(self) -> list[Link]:
        """The links that can affect a motor, each after the link that it ends on."""
        return links_reaching(self.plan.motors, self.links())

    def respond(
        self, stimulus: Float[ArrayLike, "steps sensors"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        """The motors after the last step. For a world that answers them, see `closed_loop`."""
        circuit = self.circuit()

        def step(state: CircuitState, senses: Float[Array, " sensors"]) -> tuple[CircuitState, None]:
            state, _ = circuit.step(state, senses, signalling_cost)
            return state, None

        last, _ = lax.scan(step, circuit.start(), jnp.asarray(stimulus))
        return Response(last.activities[: circuit.motors], last.spent.sum())

    def _recording(self, stimulus: Float[Array, "steps inputs"]) -> Recording:
        circuit = self.circuit()

        def step(state: CircuitState, senses: Float[Array, " sensors"]) -> tuple[CircuitState, CircuitState]:
            state, _ = circuit.step(state, senses)
            return state, state

        _, states = lax.scan(step, circuit.start(), stimulus)
        within = self._recording_of(states)
        values = jnp.concatenate([circuit.received(stimulus), within.values], axis=1)
        return Recording(self.plan.sensors + within.names, values)

    def _recording_of(self, states: CircuitState) -> Recording:
        """`states` has a row for each step."""
        values = jnp.concatenate([states.activities, states.weights], axis=1)
        return Recording(self.plan.neurons + self.plan.link_names, values)

    def _without(self, names: Collection[str]) -> "Rewired":
        """A sensor cannot leave the stimulus, so it loses its links and is held at zero."""
        units = []
        for unit in self.units():
            if unit.name not in names:
                units.append(unit)
            elif unit.layer == INPUT:
                units.append(unit._replace(clamp=0.0))
        return self._rewired(units, links_without(names, self.links()))

    def _with(self, units: Sequence[Unit], links: Sequence[Link]) -> "Rewired":
        units_by_name = {unit.name: unit for unit in [*self.units(), *units]}
        links_by_name = {link.name: link for link in [*self.links(), *links] if link.name}
        new_links = [link for link in links if not link.name]

        # An absent link that others end on would come to life with their input.
        taken = links_by_name.keys() | {link.target for link in links_by_name.values()}
        free_names = [name for name in self.plan.link_names if name not in taken]
        if len(new_links) > len(free_names):
            raise InputError(
                f"The plan has room for {len(free_names)} more links, not {len(new_links)}. Lesion another link first."
            )
        for link, name in zip(new_links, free_names, strict=False):
            for end in (link.source, link.target):
                index_of(end, [*units_by_name, *links_by_name])
            links_by_name[name] = link._replace(name=name, time=max(link.time, self.plan.link_times[0]))
        return self._rewired(list(units_by_name.values()), list(links_by_name.values()))

    def _first_activity(self, unit: Unit) -> float:
        if unit.bias is None:
            return 0.0
        return float(jax.nn.sigmoid(unit.bias))


def units_of_plan(plan: Plan, biases: Float[Array, " neurons"], times: Float[Array, " neurons"]) -> list[Unit]:
    """The sensors, the interneurons and the motors. The arrays are in the order of `plan.neurons`."""
    sensors = [Unit(name, INPUT) for name in plan.sensors]
    neurons = [
        Unit(name, OUTPUT if name in plan.motors else _INTERNEURON, bias, time)
        for name, bias, time in zip(plan.neurons, biases.tolist(), times.tolist(), strict=True)
    ]
    motors = len(plan.motors)
    return sensors + neurons[motors:] + neurons[:motors]


class Rewired(AbstractContinuous):
    """What `lesion`, `clamp` and `edit` make of a `CTRNN` or a `ModCTRNN`.

    It holds real values, not genes. So they may lie outside the plan's ranges, and its two sides may differ.
    """

    from_sources: Float[Array, "links sources"]
    onto_targets: Float[Array, "targets links"]
    weights: Float[Array, " links"]
    link_times: Float[Array, " links"]  # infinite for a link that is clamped
    biases: Float[Array, " neurons"]
    neuron_times: Float[Array, " neurons"]
    has_neuron: Bool[Array, " neurons"]
    sensor_hold: Hold
    neuron_hold: Hold
    plan: Plan = eqx.field(static=True)
    modulating: bool = eqx.field(static=True)

    def __init__(self, plan: Plan, units: Sequence[Unit], links: Sequence[Link], *, modulating: bool) -> None:
        """Parts are known by their names in the plan. A neuron that is not among `units` is silent."""
        targets = plan.targets(modulating)
        from_sources = np.zeros((plan.links, len(plan.sources)))
        onto_targets = np.zeros((len(targets), plan.links))
        weights = np.zeros(plan.links)
        link_times = np.full(plan.links, math.inf)
        for link in links:
            index = index_of(link.name, plan.link_names)
            from_sources[index, index_of(link.source, plan.sources, "source for a link called")] = 1
            onto_targets[index_of(link.target, targets, "target for a link called"), index] = 1
            weights[index] = link.weight
            link_times[index] = link.time
        self.from_sources = jnp.asarray(from_sources)
        self.onto_targets = jnp.asarray(onto_targets)
        self.weights = jnp.asarray(weights)
        self.link_times = jnp.asarray(link_times)

        by_name = {unit.name: unit for unit in units}
        silent = Unit("", "", bias=0.0, time=math.inf, clamp=0.0)
        neurons = [by_name.get(name, silent) for name in plan.neurons]
        self.biases = jnp.asarray([neuron.bias for neuron in neurons], float)
        self.neuron_times = jnp.asarray([neuron.time for neuron in neurons], float)
        self.has_neuron = jnp.asarray([name in by_name for name in plan.neurons])
        self.sensor_hold = Hold.at([by_name[name].clamp for name in plan.sensors])
        self.neuron_hold = Hold.at([neuron.clamp for neuron in neurons])
        self.plan = plan
        self.modulating = modulating

    def units(self) -> list[Unit]:
        plan = self.plan
        values = self.sensor_hold.values() + self.neuron_hold.values()
        clamps = dict(zip(plan.sensors + plan.neurons, values, strict=True))
        absent = [plan.neurons[index] for index in np.flatnonzero(~self.has_neuron)]
        units = units_of_plan(plan, self.biases, self.neuron_times)
        return [unit._replace(clamp=clamps[unit.name]) for unit in units if unit.name not in absent]

    def links(self) -> list[Link]:
        plan = self.plan
        targets = plan.targets(self.modulating)
        weights = self.weights.tolist()
        times = self.link_times.tolist() if self.modulating else [0.0] * plan.links
        target_of_link = np.argmax(np.asarray(self.onto_targets), axis=0)
        return [
            Link(plan.sources[source], targets[target_of_link[link]], weights[link], times[link], plan.link_names[link])
            for link, source in np.argwhere(np.asarray(self.from_sources))
        ]

    def circuit(self, step: Float[ArrayLike, ""] = 1.0) -> Circuit:
        sensors = len(self.plan.sensors)
        motors = len(self.plan.motors)
        neurons = len(self.plan.neurons)
        from_interneurons = self.from_sources[:, sensors:]
        return Circuit(
            from_sensors=self.from_sources[:, :sensors],
            from_neurons=from_interneurons,
            onto_neurons=self.onto_targets[:neurons],
            onto_links=self.onto_targets[neurons:] if self.modulating else None,
            rest=self.weights,
            link_share=share_per_step(step, self.link_times) if self.modulating else None,
            neuron_share=share_per_step(step, self.neuron_times),
            bias=self.biases,
            used=jnp.concatenate([self.has_neuron[:motors], from_interneurons.max(0)]),
            motors=motors,
            sensor_hold=self.sensor_hold,
            neuron_hold=self.neuron_hold,
        )

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        return Usage.of(self.circuit().used.sum(), [self.weights], signalling)

    def _rewired(self, units: Sequence[Unit], links: Sequence[Link]) -> "Rewired":
        return Rewired(self.plan, units, links, modulating=self.modulating)
