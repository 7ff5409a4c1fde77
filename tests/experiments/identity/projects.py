"""A user's project, with a task file, helpers and an input, and the edits that a year might bring to it."""

import json
from pathlib import Path

from evojax_sensory import load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner

FILES = {
    "moth.py": """
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import ears
from bats import Bat
from evojax_sensory import Real, Score, Task, Yardstick, derived
from field.weather import WIND

TABLE = np.linspace(0, 1, 2000)


class Moth(Task):
    cries: Path | None = None
    habitat: str = "forest"
    noise: float = 0.1
    loudness: np.ndarray = derived()

    def read_inputs(self):
        return {"loudness": np.loadtxt(self.cries)}

    def individual(self, key):
        return {"ear": 0.5 * jax.random.normal(key, (3,))}

    def gene_kinds(self):
        return Real(-4, 4)

    def stimuli(self, key):
        return self.loudness + self.noise * jax.random.normal(key, (3,))

    def partner_tasks(self):
        return {"bat": Bat()}

    def meet_partners(self, stimuli, partners):
        return stimuli + 0.125 * partners["bat"].mean()

    def stage_count(self):
        return 3

    def meets_criterion(self, scores):
        return scores.fitness.mean() > -50

    def at_moment(self, generation, stage):
        noise = self.noise * jnp.array([1.0, 1.5, 2.0])[stage] + (generation == 100_000) * 0.75
        return jax.tree.map(lambda leaf: noise if leaf is self.noise else leaf, self)

    def score(self, moth, heard, key):
        echo = 0.3 if self.habitat == "forest" else 0.7
        response = ears.respond(moth["ear"], heard)
        miss = jnp.mean((response - echo) ** 2)
        drag = WIND * jnp.asarray(TABLE)[1000]
        return Score(-miss - drag, miss=miss)

    def yardstick(self, heard, key):
        return Yardstick(0.0, -heard.var())

    def read_probe(self, path):
        return [np.loadtxt(path)]

    def answer_probe(self, moth, heard):
        return {"startle": ears.startle(moth["ear"], heard)}
""",
    "bats.py": """
import jax

from evojax_sensory import Score, Task


class Bat(Task):
    def individual(self, key):
        return jax.random.normal(key, ())

    def score(self, cry, stimuli, key):
        return Score(-((cry - 0.25) ** 2))
""",
    "ears.py": """
import jax
import jax.numpy as jnp

THRESHOLD = 0.2


def respond(weights, heard):
    def step(state, _):
        return jnp.tanh(0.9 * state + weights * heard), None

    return jax.lax.scan(step, jnp.zeros(3), length=4)[0]


def startle(weights, heard):
    level = respond(weights, heard).sum()
    return level - THRESHOLD
""",
    "field/__init__.py": "",
    "field/weather.py": "WIND = 0.01\n",
    "cries.txt": "1 2 0.5\n",
}

FIGURE = """    def report_figures(self, results, runs):
        return []

    def read_probe("""

# Each replaces a text by another, in one file.
HARMLESS = {
    "a comment": ("moth.py", "TABLE =", "# Measured in 2019.\nTABLE ="),
    "a docstring": ("moth.py", "class Moth(Task):", 'class Moth(Task):\n    """Hears bats."""\n'),
    "a docstring in a helper": ("ears.py", "    level =", '    """How far it jumps."""\n    level ='),
    "a renamed variable": ("moth.py", "response", "activity"),
    "a renamed variable in a helper": ("ears.py", "weights", "synapses"),
    "a renamed constant": ("ears.py", "THRESHOLD", "LIMIT"),
    "a new plot": ("moth.py", "    def read_probe(", FIGURE),
    "a new setting for a plot": ("moth.py", "    habitat: str", "    ink: float = 0.5\n    habitat: str"),
    "an unused function": ("field/weather.py", "WIND =", "def rain():\n    return 3\n\n\nWIND ="),
    "the same numbers, saved otherwise": ("cries.txt", "1 2", "# dB\n1.0   2.00"),
}
REFACTORED = {
    "lines in another order": (
        "moth.py",
        "        miss = jnp.mean((response - echo) ** 2)\n        drag = WIND * jnp.asarray(TABLE)[1000]\n",
        "        drag = WIND * jnp.asarray(TABLE)[1000]\n        miss = jnp.mean((response - echo) ** 2)\n",
    ),
    "a line that is never used": ("moth.py", "        echo = ", "        unused = jnp.exp(heard)\n        echo = "),
    "a constant that becomes a setting": ("moth.py", "0.125 *", "self.share *"),
    "that setting": ("moth.py", "    noise: float", "    share: float = 0.125\n    noise: float"),
    "a compiled helper": ("ears.py", "def respond", "@jax.jit\ndef respond"),
}
# With what a refusal must name.
CHANGES_OF_LIFE = {
    "a constant in the first cell": ("moth.py", "0.3 if", "0.3000001 if", r"score \(fitness\).* habitat=forest"),
    "a branch that only the second cell takes": ("moth.py", "else 0.7", "else 0.8", "habitat=open"),
    "an operator": ("moth.py", "-miss - drag", "-miss + drag", r"score \(fitness\)"),
    "a measure": ("moth.py", "miss=miss", "miss=2 * miss", r"score \(miss\)"),
    "the middle of a long table": ("moth.py", "2000)\n", "2000)\nTABLE[1000] = 0.25\n", "score"),
    "the body of a helper's loop": ("ears.py", "0.9 *", "0.8 *", "score"),
    "the length of a helper's loop": ("ears.py", "length=4", "length=5", "score"),
    "a constant in a subpackage": ("field/weather.py", "0.01", "0.02", "score"),
    "the stimuli": ("moth.py", "self.noise * jax.random.normal", "self.noise * jax.random.uniform", "stimuli"),
    "a middle stage": ("moth.py", "1.5, 2.0", "1.6, 2.0", "stimuli"),
    "a generation yet to come": ("moth.py", "* 0.75", "* 0.5", "stimuli"),
    "what partners add": ("moth.py", "0.125", "0.25", "stimuli"),
    "a partner's fitness": ("bats.py", "cry - 0.25", "cry - 0.5", r"bat\.score"),
}
CHANGES_OF_EVOLUTION = {
    "an input": ("cries.txt", "0.5", "0.6", r"the input cries\.txt has changed"),
    "a default": ("moth.py", "float = 0.1", "float = 0.2", "noise was 0.1 and is now 0.2"),
    "the founders": ("moth.py", "0.5 * jax", "0.6 * jax", "individual has changed"),
    "the bounds of genes": ("moth.py", "Real(-4, 4)", "Real(-4, 5)", "gene_kinds"),
    "the criterion": ("moth.py", "> -50", "> -40", "the criterion has changed"),
    "the yardstick": ("moth.py", "-heard.var()", "-heard.std()", "yardstick"),
    "a new measure": ("moth.py", "miss=miss", "miss=miss, drag=drag", r"score \(drag\) is new"),
}


def write(project):
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def edit(project, name, old, new, *_):
    text = (project / name).read_text()
    assert old in text
    (project / name).write_text(text.replace(old, new))


def runner(project, out="out", **options):
    options = {"generations": 8, "replicates": 2, "population": 6} | options
    settings = {"cries": project / "cries.txt"}
    sweep = {"habitat": ["forest", "open"]}
    return Runner(design_experiment(project / "moth.py", settings=settings, sweep=sweep, **options), project / out)


def evolved(project, out="out", **options):
    runner(project, out, **options).run()
    return opened(project, out)


def opened(project, out="out", **options):
    return load(project / out, task=project / "moth.py", **options)


def as_if_upgraded(folder: Path):
    """Makes a folder seem to come from another JAX, which traced every program otherwise."""
    (file,) = folder.glob("fingerprints/*.json")
    record = json.loads(file.read_text())
    record["versions"]["jax"] = "0.1"
    record["programs"] = [dict.fromkeys(programs, "another") for programs in record["programs"]]
    file.unlink()
    file.with_name("001-earlier.json").write_text(json.dumps(record))
    manifest = folder / "experiment.toml"
    manifest.write_text(manifest.read_text().replace('\njax = "', '\njax = "0.1+'))
