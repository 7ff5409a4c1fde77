"""What the variables of results.nc mean, as the attributes that NetCDF's readers show."""

from collections.abc import Collection

from ...costs import COST_TERMS
from ...engine import column
from ...task import FOCAL
from ._manifest import Manifest

Attributes = dict[str, str]


def _meaning(long_name: str, units: str = "") -> Attributes:
    """Units that are not known are left out, since an empty one would say that there are none."""
    return {"long_name": long_name, "units": units} if units else {"long_name": long_name}


FIXED_MEANINGS = {
    "run": _meaning("number of the run, as in runs.csv"),
    "generation": _meaning("generations since the founders", "generations"),
    "replicate": _meaning("number of the replicate, whose runs share their random numbers"),
    "generations": _meaning("generations that the run has lived", "generations"),
    "state": _meaning("how far the run has come"),
    "champion_nonfinite": _meaning("fresh rounds left out of the champion's scores, as not finite", "rounds"),
}
"""Of the variables that every file has, and that are not records."""

_RECORDS = {
    "diversity": _meaning("mean difference between two individuals at a locus, in gene scales for reals", "1"),
    "nonfinite": _meaning("individuals with NaN or infinite fitness, which are in no mean", "individuals"),
    "stages_passed": _meaning("stages whose criterion has been met", "stages"),
}
_STATISTICS = {
    "best": "{} of the fittest individual",
    "mean": "population mean of {}",
    "sd": "population standard deviation of {}",
}
_COST_MEASURES = {
    "neurons": ("the count of neurons", "neurons"),
    "synaptic_weight": ("the summed sizes of the weights", ""),
    "signalling": ("the signalling summed over neurons and steps", ""),
    "neuron_cost": ("the cost of neurons", "fitness"),
    "synapse_cost": ("the cost of synapses", "fitness"),
    "signalling_cost": ("the cost of signalling", "fitness"),
}
_ABOUT_GENES = (
    "These are genes. Those of a CTRNN or a ModCTRNN are not its weights, biases or time constants, and a pruned "
    "unit keeps genes that do nothing. For the real values, use the command evojax-sensory export."
)


def record_meaning(name: str, records: Collection[str], roles: Collection[str]) -> Attributes:
    """Of one of the `records` that are kept for each generation, of populations in these `roles`."""
    role = next((role for role in roles if role != FOCAL and name.startswith(column(role, ""))), FOCAL)
    is_charged = all(column(role, f"mean_{term}") in records for term in COST_TERMS)
    meaning = _meaning_within_a_role(name.removeprefix(column(role, "")), is_charged)
    return meaning | {"long_name": meaning["long_name"] + _among(role)}


def gene_meaning(role: str, path: str) -> Attributes:
    long_name = f"genes of the champion{_among(role)} for {path}, which need not be its real values: see export"
    return _meaning(long_name) | {"comment": _ABOUT_GENES}


def setting_meaning(name: str, manifest: Manifest) -> Attributes:
    units = manifest.provenance["units"].get(name.removeprefix("task."), "")
    return _meaning(f"swept setting {name}", units)


def _meaning_within_a_role(name: str, is_charged: bool) -> Attributes:
    """Measures are the task's own, except those that `Costs.charge` gives."""
    if name in _RECORDS:
        return _RECORDS[name]
    statistic, _, measure = name.partition("_")
    if statistic not in _STATISTICS:
        return _meaning(name)
    quantity, units = _COST_MEASURES[measure] if is_charged and measure in _COST_MEASURES else (measure, "")
    return _meaning(_STATISTICS[statistic].format(quantity), units)


def _among(role: str) -> str:
    return "" if role == FOCAL else f" (population {role})"
