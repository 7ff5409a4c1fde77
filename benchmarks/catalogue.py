"""The tasks that the benchmarks know by name."""

from pathlib import Path

from strangers import Beacon, Brightness, Echo, Tally

from evojax_sensory.experiments.design import design_experiment

EXAMPLES = Path(__file__).parents[1] / "examples"
PRICES = {"costs.neurons": 4e-4, "costs.synapses": 3.65e-5, "costs.signalling": 7.42e-5}
SETTINGS = {"tungara-staged": {"history": "mimetic", "prunable": True, **PRICES}}
TASKS = {
    "tungara": "tungara",
    "tungara-staged": "tungara",
    "retina": "retina",
    "path-integration": "path-integration",
    "chemotaxis": str(EXAMPLES / "chemotaxis.py"),
    "echo": Echo,
    "tally": Tally,
    "beacon": Beacon,
    "brightness": Brightness,
    "tuning": str(EXAMPLES / "tuning.py"),
}


def evolution_of(name, population, settings=None):
    """`name` is one of `TASKS`, or anything that `evojax-sensory run` takes."""
    settings = SETTINGS.get(name, {}) | (settings or {})
    return design_experiment(TASKS.get(name, name), population=population, settings=settings).base.evolution
