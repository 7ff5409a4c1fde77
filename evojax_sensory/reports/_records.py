"""What each variable of a history is. Genes and measures may have any name, so no part of one decides that."""

from collections.abc import Iterator

from ..experiments import Results


def _recorded(results: Results) -> list[str]:
    return [str(name) for name, values in results.history.items() if "generation" in values.dims]


def _role_prefixes(results: Results) -> list[str]:
    """What stands before the names of each population's records: nothing for the focal one, else as in "bat."."""
    recorded = _recorded(results)
    prefixes = [name.removesuffix("sd_fitness") for name in recorded if name.rpartition(".")[2] == "sd_fitness"]
    return [prefix for prefix in prefixes if f"{prefix}mean_fitness" in recorded]


def mean_records(results: Results) -> Iterator[tuple[str, str]]:
    """The variable and the label of each population's means and diversity, but for the focal one's mean fitness."""
    recorded = _recorded(results)
    for prefix in _role_prefixes(results):
        for name in recorded:
            if name.startswith(f"{prefix}mean_") and name != "mean_fitness":
                yield name, prefix + name.removeprefix(f"{prefix}mean_")
        has_namesake = f"{prefix}mean_diversity" in recorded
        yield f"{prefix}diversity", f"{prefix}genetic diversity" if has_namesake else f"{prefix}diversity"


def nonfinite_records(results: Results) -> list[str]:
    """The variables that count lifetimes without a finite fitness."""
    return [*(f"{prefix}nonfinite" for prefix in _role_prefixes(results)), "champion_nonfinite"]
