"""Lesions, clamps and edits, by name, in a network or in an animal that holds networks.

Each gives a new animal, which the task's `score` takes as it took the old one.
"""

import difflib
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import jax
from jaxtyping import PyTree

from ..errors import InputError, listed
from ._inspectable import AbstractInspectable, Unit
from ._links import Link

Animal = TypeVar("Animal")


def units_of(animal: PyTree) -> list[Unit]:
    """The units of an animal's networks. If it has several, each name begins with the network's, as in "ear.H1"."""
    units = []
    for prefix, network in _networks_in(animal).items():
        units += [unit._replace(name=prefix + unit.name) for unit in network.units()]
    return units


def links_of(animal: PyTree) -> list[Link]:
    """The links of an animal's networks, named as by `units_of`."""
    links = []
    for prefix, network in _networks_in(animal).items():
        for link in network.links():
            links.append(
                link._replace(source=prefix + link.source, target=prefix + link.target, name=prefix + link.name)
            )
    return links


def lesion(animal: Animal, names: str | Iterable[str]) -> Animal:
    """The animal without these units or links. It acts, and is charged, as if it had been built without them.

    A unit takes its links with it, and a link those that end on it. An input or an output keeps its place, at zero.

    Example:
        >>> from evojax_sensory.networks import FeedForward
        >>> network = FeedForward((1, 2, 1), key=jax.random.key(0))
        >>> [link.name for link in lesion(network, "H1").links()]
        ['I1->H2', 'H2->O1']
    """
    lost = _parts_called([names] if isinstance(names, str) else list(names), animal)
    networks = [network._without(_within(prefix, lost).keys()) for prefix, network in _networks_in(animal).items()]
    return _with_networks(animal, networks)


def clamp(animal: Animal, values: Mapping[str, float | None]) -> Animal:
    """The animal with these units' activities, and these links' weights, held from before the first step.

    A value of None holds a part as it begins a trial. A clamped part is still charged for.

    Example:
        >>> from evojax_sensory.networks import Elman
        >>> network = Elman(3, 2, 2, 1, key=jax.random.key(0))
        >>> clamp(network, {"C2": 0.5}).at_rest().context.tolist()
        [0.0, 0.5]
    """
    if not isinstance(values, Mapping):
        raise InputError('clamp takes a value for each name, as in {"H1": 0.5}. None holds a part as it begins.')
    parts = _parts_called(list(values), animal)
    networks = []
    for prefix, network in _networks_in(animal).items():
        own_parts = _within(prefix, parts)
        held = [_held(part, values[prefix + name], network) for name, part in own_parts.items()]
        networks.append(_with_parts(network, held))
    return _with_networks(animal, networks)


def edit(
    animal: Animal,
    *,
    weights: Mapping[str, float] | None = None,
    biases: Mapping[str, float] | None = None,
    times: Mapping[str, float] | None = None,
    new_links: Sequence[Link] = (),
) -> Animal:
    """The animal rebuilt with other real values, by the names of its links and units, and with any new links.

    Example:
        >>> from evojax_sensory.networks import FeedForward
        >>> network = FeedForward((1, 1), key=jax.random.key(0))
        >>> edit(network, weights={"I1->O1": 2.0}, biases={"O1": -2.0})(jax.numpy.ones(1)).tolist()
        [0.5]
    """
    changes = {"weight": weights or {}, "bias": biases or {}, "time": times or {}}
    parts = _parts_called([name for values in changes.values() for name in values], animal)
    for field, values in changes.items():
        for name, value in values.items():
            parts[name] = _changed(parts[name], field, value)

    networks = _networks_in(animal)
    for link in new_links:
        _finite(link.weight, f"The weight from {link.source} to {link.target}")
        if not any(link.source.startswith(prefix) and link.target.startswith(prefix) for prefix in networks):
            raise InputError(f"{link.source} and {link.target} must be parts of one network: {listed(list(networks))}")

    rebuilt = []
    for prefix, network in networks.items():
        added = [_local(link._replace(name=""), prefix) for link in new_links if link.source.startswith(prefix)]
        rebuilt.append(_with_parts(network, [*_within(prefix, parts).values(), *added]))
    return _with_networks(animal, rebuilt)


def _held(part: Unit | Link, value: float | None, network: AbstractInspectable) -> Unit | Link:
    if value is not None:
        value = _finite(value, f"The clamp of {part.name}")
    if isinstance(part, Link):
        return part._replace(weight=part.weight if value is None else value, time=math.inf)
    return part._replace(clamp=network._first_activity(part) if value is None else value)


def _changed(part: Unit | Link, field: str, value: float) -> Unit | Link:
    value = _finite(value, f"The {field} of {part.name}")
    if field == "weight" and isinstance(part, Link):
        return part._replace(weight=value)
    if field == "bias" and isinstance(part, Unit) and part.bias is not None:
        return part._replace(bias=value)
    if field == "time" and part.time:
        if value <= 0:
            raise InputError(f"The time of {part.name} must be above 0 steps, not {value:g}.")
        return part._replace(time=value)
    raise InputError(f"{part.name} has no {field} to change. units_of and links_of show what each part has.")


def _finite(value: object, what: str) -> float:
    is_number = isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()
    number = float(value) if is_number else math.nan  # type: ignore[arg-type]
    if not math.isfinite(number):
        raise InputError(f"{what} must be one finite number, not {value!r}.")
    return number


def _parts_called(names: Sequence[str], animal: PyTree) -> dict[str, Unit | Link]:
    known: dict[str, Unit | Link] = {unit.name: unit for unit in units_of(animal)}
    if not known.keys() >= set(names):  # links are far more, and are listed only if they are needed
        known |= {link.name: link for link in links_of(animal)}
    for name in names:
        if name not in known:
            raise _no_such_part(name, list(known))
    return {name: known[name] for name in names}


def _no_such_part(name: str, known: Sequence[str]) -> InputError:
    by_lower_case = {option.lower(): option for option in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f"Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else f"It has {listed(known)}."
    return InputError(f"The animal has no unit or link {name!r}, or has lost it. {hint}")


def _within(prefix: str, parts: Mapping[str, Unit | Link]) -> dict[str, Unit | Link]:
    """The parts of one network, under the names that it knows them by."""
    own = [_local(part, prefix) for name, part in parts.items() if name.startswith(prefix)]
    return {part.name: part for part in own}


def _local(part: Unit | Link, prefix: str) -> Unit | Link:
    if isinstance(part, Link):
        part = part._replace(source=part.source.removeprefix(prefix), target=part.target.removeprefix(prefix))
    return part._replace(name=part.name.removeprefix(prefix))


def _with_parts(network: AbstractInspectable, parts: Sequence[Unit | Link]) -> AbstractInspectable:
    if not parts:
        return network
    units = [part for part in parts if isinstance(part, Unit)]
    links = [part for part in parts if isinstance(part, Link)]
    return network._with(units, links)


def _is_network(node: object) -> bool:
    return isinstance(node, AbstractInspectable)


def _networks_in(animal: PyTree) -> dict[str, AbstractInspectable]:
    """By what the names of their parts begin with, which is nothing if there is only one."""
    leaves = jax.tree.leaves_with_path(animal, is_leaf=_is_network)
    networks = {
        jax.tree_util.keystr(path, simple=True, separator=".") + ".": leaf for path, leaf in leaves if _is_network(leaf)
    }
    if not networks:
        raise InputError(
            f"This {type(animal).__name__} holds no network with named units, such as a FeedForward, an Elman, a "
            "Recurrent or a CTRNN. Change its arrays with equinox.tree_at instead."
        )
    if len(networks) == 1:
        (only,) = networks.values()
        return {"": only}
    return networks


def _with_networks(animal: Animal, networks: Sequence[AbstractInspectable]) -> Animal:
    """`networks` are in the order of `_networks_in`."""
    leaves, structure = jax.tree.flatten(animal, is_leaf=_is_network)
    places = [place for place, leaf in enumerate(leaves) if _is_network(leaf)]
    for place, network in zip(places, networks, strict=True):
        leaves[place] = network
    changed: Animal = jax.tree.unflatten(structure, leaves)
    return changed


def network_in(animal: PyTree) -> AbstractInspectable:
    """The animal's only network, which may be the animal itself."""
    networks = _networks_in(animal)
    if len(networks) > 1:
        paths = [prefix.removesuffix(".") for prefix in networks]
        raise InputError(f"The animal has several networks. Give one of them: {listed(paths)}.")
    return networks[""]
