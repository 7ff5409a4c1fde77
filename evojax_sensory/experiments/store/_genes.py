"""How packed genes are stored, and the description by which they are unpacked without their task."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...evolution import Bits, Choice, Genes, Genome, Real, Segment
from ._arrays import Arrays

StoredGenome = Sequence[Mapping[str, Any]]


def gene_arrays(genes: Genes, prefix: str) -> dict[str, Any]:
    return {f"{prefix}.reals": genes.reals, f"{prefix}.words": genes.words, f"{prefix}.choices": genes.choices}


def packed_genes(arrays: Arrays, prefix: str) -> Genes:
    parts: list[Any] = [arrays[f"{prefix}.{name}"] for name in ("reals", "words", "choices")]
    return Genes(*parts)


def describe_genome(genome: Genome) -> StoredGenome:
    return [
        {"name": segment.name, "shape": list(segment.shape), "dtype": segment.dtype, **_describe_kind(segment.kind)}
        for segment in genome.segments
    ]


def genome_described(entries: StoredGenome) -> Genome:
    segments = [
        Segment(entry["name"], tuple(entry["shape"]), entry["dtype"], _kind_described(entry["kind"], entry["options"]))
        for entry in entries
    ]
    return Genome(tuple(segments))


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
