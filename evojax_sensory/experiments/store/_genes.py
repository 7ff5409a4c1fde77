"""How packed genes are stored, and the description by which they are unpacked without their task."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...evolution import Bits, Choice, Genes, Genome, Real, Segment
from ._arrays import Arrays, prefixed, under

StoredGenome = Sequence[Mapping[str, Any]]
"""The name, shape, type and kind of each array that evolves."""


def gene_arrays(genes: Genes, prefix: str) -> Arrays:
    return prefixed(prefix, {"reals": genes.reals, "words": genes.words, "choices": genes.choices})


def packed_genes(arrays: Arrays, prefix: str) -> Genes:
    stored: dict[str, Any] = under(prefix, arrays)
    return Genes(stored["reals"], stored["words"], stored["choices"])


def describe_genomes(genomes: Mapping[str, Genome]) -> dict[str, StoredGenome]:
    """The genome of each role, in a form that JSON can hold."""
    described: dict[str, StoredGenome] = {}
    for role, genome in genomes.items():
        described[role] = [_describe_segment(segment) for segment in genome.segments]
    return described


def genome_described(entries: StoredGenome) -> Genome:
    return Genome(tuple(_segment_described(entry) for entry in entries))


def _describe_segment(segment: Segment) -> dict[str, Any]:
    return {"name": segment.name, "shape": list(segment.shape), "dtype": segment.dtype, **_describe_kind(segment.kind)}


def _segment_described(entry: Mapping[str, Any]) -> Segment:
    kind = _kind_described(entry["kind"], entry["options"])
    return Segment(entry["name"], tuple(entry["shape"]), entry["dtype"], kind)


def _describe_kind(kind: Real | Bits | Choice) -> dict[str, Any]:
    options: dict[str, Any]
    if isinstance(kind, Real):
        name = "Real"
        options = {"low": kind.low, "high": kind.high, "scale": kind.scale}
    elif isinstance(kind, Bits):
        name = "Bits"
        options = {"bits": kind.bits, "low": kind.low, "high": kind.high}
    else:
        name = "Choice"
        options = {"options": kind.options}
    return {"kind": name, "options": {key: np.asarray(value).tolist() for key, value in options.items()}}


def _kind_described(name: str, stored: Mapping[str, Any]) -> Real | Bits | Choice:
    options: dict[str, Any] = {
        key: np.array(value, np.float32) if isinstance(value, list) else value for key, value in stored.items()
    }
    if name == "Real":
        return Real(options["low"], options["high"], options["scale"])
    if name == "Bits":
        return Bits(options["bits"], options["low"], options["high"])
    return Choice(options["options"])
