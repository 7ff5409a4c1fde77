"""A wired network as people describe it: a list of links between named parts."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError, unknown_name
from ._gene_scales import gene_for_time, gene_for_weight
from ._plan import Plan


class Link(NamedTuple):
    """A link from one named unit onto another or, in a `ModCTRNN`, onto another link."""

    source: str
    target: str
    weight: float  # at rest
    time: float = 0.0  # its time constant in steps, or the plan's shortest if that is longer
    name: str = ""


def mirror_image(link: Link, plan: Plan) -> Link:
    return link._replace(source=plan.twin(link.source), target=plan.twin(link.target), name=plan.twin(link.name))


def links_reaching(motors: Sequence[str], links: Sequence[Link]) -> list[Link]:
    """The links that can affect a motor, found by working backwards. So each comes after the one that it ends on."""
    remaining = _able_to_carry(links)
    influential = set(motors)
    reaching: list[Link] = []
    while found := [link for link in remaining if link.target in influential]:
        reaching += found
        remaining = [link for link in remaining if link not in found]
        for link in found:
            influential |= {link.name, link.source}
    return reaching


def links_without(names: Collection[str], links: Sequence[Link]) -> list[Link]:
    """What is left when these units and links are lost, and with them every link that loses one of its ends."""
    lost = set(names)
    left = list(links)
    while loose := [link for link in left if lost & {link.name, link.source, link.target}]:
        lost |= {link.name for link in loose}
        left = [link for link in left if link.name not in lost]
    return left


def _able_to_carry(links: Sequence[Link]) -> list[Link]:
    """A link whose weight rests at zero carries nothing, unless one that does carry something ends on it."""
    carrying = [link for link in links if link.weight != 0]
    while True:
        driven = {link.target for link in carrying}
        widened = [link for link in links if link.weight != 0 or link.name in driven]
        if len(widened) == len(carrying):
            return carrying
        carrying = widened


def genes_for_links(links: Sequence[Link], plan: Plan, modulating: bool) -> dict[str, np.ndarray]:
    """The genes for these links, by the fields of `AbstractWired`. Any others that the plan allows are absent."""
    room = plan.links_with_genes
    if len(links) > room:
        where = " a side" if plan.mirror else ""
        raise InputError(f"The plan has room for {room} links{where}, not {len(links)}.")
    genes = {field: np.zeros(room) for field in ("source", "target", "present", "weight", "link_time")}
    for index, link in enumerate(links):
        genes["source"][index] = index_of(link.source, plan.sources)
        genes["target"][index] = index_of(link.target, plan.targets(modulating))
        genes["present"][index] = True
        genes["weight"][index] = gene_for_weight(link.weight, plan.weights)
        genes["link_time"][index] = gene_for_time(link.time, plan.link_times)
    return genes


def genes_for_neurons(biases: Mapping[str, float], plan: Plan) -> dict[str, np.ndarray]:
    """The genes for the fastest neurons with these biases, by the fields of `AbstractWired`. Other biases are zero."""
    count = len(plan.neurons_with_genes)
    bias_genes = np.zeros(count)
    for name, bias in biases.items():
        neuron = index_of(name, plan.neurons)
        bias_genes[plan.gene_of_neuron[neuron]] = bias / plan.largest_bias
    return {"bias": bias_genes, "time": np.full(count, -1.0)}


def index_of(name: str, names: Sequence[str], what: str = "part of the network called") -> int:
    if name not in names:
        raise unknown_name(what, name, names)
    return names.index(name)
