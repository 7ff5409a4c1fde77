"""Choosing the algorithm, from what the user gives and what an experiment's file names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import unknown_name
from ...evolution import AbstractAlgorithm, GeneticAlgorithm
from ...settings import kinds_of
from ._owners import ALGORITHM, declares

_PREFIX = f"{ALGORITHM}."
_KIND = f"{ALGORITHM}.kind"


class AlgorithmChoice(NamedTuple):
    algorithm: AbstractAlgorithm
    from_file: dict[str, Any]  # those of the file's settings that still apply


def choose_algorithm(given: object, from_file: Mapping[str, Any]) -> AlgorithmChoice:
    """The algorithm that is given or named, or else the file's, or else the genetic algorithm.

    One that takes the place of the file's keeps those of its settings that both have.
    """
    settings = dict(from_file)
    kind_in_file = settings.pop(_KIND, GeneticAlgorithm.kind)
    algorithm = _as_algorithm(given if given else kind_in_file)
    is_another_kind = getattr(algorithm, "kind", kind_in_file) != kind_in_file
    if is_another_kind:
        settings = {name: value for name, value in settings.items() if _applies_under(algorithm, name)}
    return AlgorithmChoice(algorithm, settings)


def _as_algorithm(chosen: object) -> AbstractAlgorithm:
    if isinstance(chosen, AbstractAlgorithm):
        return chosen
    kinds = kinds_of(AbstractAlgorithm)  # type: ignore[type-abstract]
    kind = str(chosen).lower()
    if kind not in kinds:
        raise unknown_name("algorithm", str(chosen), kinds)
    return kinds[kind]()


def _applies_under(algorithm: AbstractAlgorithm, name: str) -> bool:
    if not name.startswith(_PREFIX):
        return True
    return declares(algorithm, name.removeprefix(_PREFIX))
