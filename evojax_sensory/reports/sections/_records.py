"""What each variable of a history is. Genes and measures may have any name, so no part of one decides that."""

from ...experiments.results import Results


def mean_records(results: Results) -> dict[str, str]:
    """A label for each variable that holds a population's mean or diversity, but for the focal one's mean fitness."""
    recorded = _recorded(results)
    labels = {}
    for prefix in _role_prefixes(recorded):
        mean_prefix = f"{prefix}mean_"
        for name in recorded:
            if name.startswith(mean_prefix) and name != "mean_fitness":
                labels[name] = prefix + name.removeprefix(mean_prefix)
        diversity = f"{prefix}diversity"
        has_namesake = f"{mean_prefix}diversity" in recorded  # a measure of the task's own
        labels[diversity] = f"{prefix}genetic diversity" if has_namesake else diversity
    return labels


def nonfinite_records(results: Results) -> list[str]:
    """The variables that count lifetimes without a finite fitness."""
    in_evolution = [f"{prefix}nonfinite" for prefix in _role_prefixes(_recorded(results))]
    return [*in_evolution, "champion_nonfinite"]


def _recorded(results: Results) -> list[str]:
    """The variables that have a value for each generation."""
    return [str(name) for name, values in results.history.items() if "generation" in values.dims]


def _role_prefixes(recorded: list[str]) -> list[str]:
    """What stands before the names of each population's records: nothing for the focal one, else as in "bat."."""
    prefixes = []
    for name in recorded:
        role, dot, record = name.rpartition(".")
        prefix = role + dot
        if record == "sd_fitness" and f"{prefix}mean_fitness" in recorded:
            prefixes.append(prefix)
    return prefixes
