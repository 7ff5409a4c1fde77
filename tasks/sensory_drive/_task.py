from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import (
    Choice,
    Fixed,
    InputError,
    Real,
    Score,
    StimulusRange,
    Task,
    derived,
    senses,
    setting,
)
from evojax_sensory.costs import Costs
from evojax_sensory.evolution import Gene
from evojax_sensory.networks import FeedForward
from evojax_sensory.observers import gaussian_information
from evojax_sensory.senses import Air
from evojax_sensory.senses.light import AbstractMedium, LightUnits, Negatives, Scale

from ._eye import Viewer
from ._males import Males, among_mates, ornament
from ._materials import Source, read_materials
from ._scenes import TARGETS, Scenes, channel_noise, draw_scenes, look_at

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_MOST_CLASSES = 4
_WEIGHT_LIMIT = 8.0
_FILES = "a file of spectra, or a folder of them; none: synthetic"
_COLUMNS = "which of them, as a pattern such as '*_adax'"


class SensoryDrive(Task):
    """Find mates and food in a habitat's light, with cones, a mosaic and a network that evolve (after Phelps).

    Spectra are synthetic unless you give your own. All other values are assumed.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 500,
            "population": 64,
            "crossover": "uniform",
            "mutation.choice_rate": 0.01,
            "mutation.bit_rate": 0.01,
            "mutation.rate": 0.05,
        }
    }

    mate: Path | None = setting(None, _FILES)
    mate_columns: str = setting("*", _COLUMNS)
    mate_scale: Scale = setting("auto", "their scale, where their headings give none")
    food: Path | None = setting(None, _FILES)
    food_columns: str = setting("*", _COLUMNS)
    food_scale: Scale = setting("auto", "their scale, where their headings give none")
    background: Path | None = setting(None, _FILES)
    background_columns: str = setting("*", _COLUMNS)
    background_scale: Scale = setting("auto", "their scale, where their headings give none")
    rival: Path | None = setting(None, "spectra of another species, to be ignored")
    rival_columns: str = setting("*", _COLUMNS)
    rival_scale: Scale = setting("auto", "their scale, where their headings give none")
    illuminant: Path | None = setting(None, _FILES)
    illuminant_columns: str = setting("*", "which of them; each generation lives under one")
    illuminant_units: LightUnits = setting("auto", "what they count, where their headings do not say")
    negatives: Negatives = setting("auto", "how readings below zero are raised; auto: if slight", formerly="zero")
    mate_nm: float = setting(450.0, "peak of the synthetic mate", unit="nm", ge=200, le=1000)
    food_nm: float = setting(590.0, "edge above which the synthetic fruit reflects", unit="nm", ge=200, le=1000)
    rival_nm: float | None = setting(None, "peak of a synthetic rival; none: no rival", unit="nm", ge=200, le=1000)
    low_nm: float | None = setting(None, "shortest wavelength; none: 300", unit="nm", ge=250)
    high_nm: float | None = setting(None, "longest wavelength; none: 700", unit="nm", gt=250, le=750)
    step_nm: float = setting(5.0, "spacing of wavelengths", unit="nm", ge=0.5, le=20)
    medium: AbstractMedium = setting(Air(), "what the light passes through")
    photons: float = setting(100.0, "mean photons that a cone gets from white, above the medium", unit="1/nm", gt=0)
    dapple: float = setting(0.3, "standard deviation of the log of each pixel's light", ge=0, le=3)
    side: int = setting(2, "pixels along each side of a scene", ge=2, le=64)
    places: Literal["anywhere", "apart"] = setting("anywhere", "apart: mates in the upper half, food in the lower")
    scenes: int = setting(16, "scenes of each kind in a generation", ge=1, le=10_000)
    cones: int = setting(8, "cones that see each pixel", ge=1, le=256)
    classes: int | None = setting(None, "cone classes; none: from 1 to 4, as they evolve", ge=1, le=12)
    peaks_nm: tuple[float, ...] = setting((), "peaks of classes that do not evolve", unit="nm")
    shortest_peak_nm: float = setting(350.0, "bound on evolving peaks", unit="nm", ge=300)
    longest_peak_nm: float = setting(620.0, "bound on evolving peaks", unit="nm", le=700)
    chromophore: Literal["A1", "A2"] = setting("A1", "the pigments' template")
    weber: float = setting(0.15, "a single cone's own noise, as a Weber fraction", gt=0)
    hidden: int = setting(4, "hidden units", ge=1, le=1024)
    prunable: bool = setting(False, "let genes decide which of them are present")
    mate_value: float = setting(1.0, "worth of finding mates without fail", unit="fitness", ge=0)
    food_value: float = setting(1.0, "worth of finding food without fail", unit="fitness", ge=0)
    background_value: float = setting(0.0, "worth of seeing the background's brightness", unit="fitness/bit", ge=0)
    confusion: float = setting(1.0, "weight of an answer to the wrong target, where one to background is 1", ge=0)
    class_price: float = setting(0.01, "price of each cone class", unit="fitness", ge=0)
    costs: Costs = setting(Costs(), "prices")
    males: bool = setting(False, "let the mates' colour coevolve")
    predation: float = setting(0.1, "a male survives with a chance of exp(−this × mean log contrast²)", ge=0)
    lure: float = setting(0.0, "share of his success that comes from being taken for food", ge=0, le=1)

    wavelengths: Float[np.ndarray, " nm"] = derived()
    mate_spectra: Float[np.ndarray, "samples nm"] = derived()
    food_spectra: Float[np.ndarray, "samples nm"] = derived()
    background_spectra: Float[np.ndarray, "samples nm"] = derived()
    rival_spectra: Float[np.ndarray, "samples nm"] = derived()
    illuminant_spectra: Float[np.ndarray, "samples nm"] = derived()

    @property
    def has_rivals(self) -> bool:
        return self.rival is not None or self.rival_nm is not None

    @property
    def class_count(self) -> int:
        return len(self.peaks_nm) or self.classes or _MOST_CLASSES

    def read_inputs(self) -> Mapping[str, Any]:
        if self.peaks_nm and (
            self.classes not in (None, len(self.peaks_nm)) or not 300 <= min(self.peaks_nm) <= max(self.peaks_nm) <= 700
        ):
            raise InputError(f"peaks_nm should hold one peak from 300 to 700 nm for each class, not {self.peaks_nm}.")
        sources = {
            kind: Source(*(getattr(self, kind + suffix) for suffix in ("", "_columns", "_scale")))
            for kind in ("mate", "food", "background", "rival")
        } | {"illuminant": Source(self.illuminant, self.illuminant_columns, self.illuminant_units)}
        edges = {"mate": self.mate_nm, "food": self.food_nm, "rival": self.rival_nm or self.mate_nm}
        read = read_materials(sources, edges, self.low_nm, self.high_nm, self.step_nm, self.negatives)
        low, high = read["wavelengths"][[0, -1]]
        if not max(low, self.shortest_peak_nm) < min(high, self.longest_peak_nm):
            raise InputError(f"No peak between shortest_peak_nm and longest_peak_nm lies in {low:g} to {high:g} nm.")
        return read

    def peak_bounds(self) -> tuple[Any, Any]:
        """A cone is not tuned to wavelengths that were not measured."""
        return jnp.maximum(self.shortest_peak_nm, self.wavelengths[0]), jnp.minimum(
            self.longest_peak_nm, self.wavelengths[-1]
        )

    def individual(self, key: PRNGKeyArray) -> Viewer:
        (eye_key, brain_key), count, (low, high) = jr.split(key), self.class_count, self.peak_bounds()
        lots = jr.uniform(eye_key, (count + self.side**2 * self.cones,))
        peaks = jnp.array(self.peaks_nm) if self.peaks_nm else low + (high - low) * jnp.sort(lots[:count])
        mosaic = (count * lots[count:]).astype(int).reshape(-1, self.cones)
        brain = FeedForward((1 + count, self.hidden, 2), prunable=self.prunable, key=brain_key)
        return Viewer(peaks, jnp.ones(count, bool), mosaic, brain)

    def gene_kinds(self) -> Mapping[str, Gene]:
        kinds: dict[str, Gene] = {"brain": Real(-_WEIGHT_LIMIT, _WEIGHT_LIMIT, 4.0), "mosaic": Choice(self.class_count)}
        kinds["peaks"] = Fixed() if self.peaks_nm else Real(*self.peak_bounds())
        return kinds | ({"expressed": Fixed()} if self.peaks_nm or self.classes else {})

    def stimuli(self, key: PRNGKeyArray) -> Scenes:
        return draw_scenes(self, key)

    def partner_tasks(self) -> Mapping[str, Task]:
        return {"male": Males(self)} if self.males else {}

    def partners_met(self) -> int:
        return TARGETS

    def meet_partners(self, stimuli: Scenes, partners: Mapping[str, Any]) -> Scenes:
        if not partners:
            return stimuli
        return among_mates(stimuli, jax.vmap(lambda genes: ornament(self, genes))(partners["male"]["colour"]))

    def score(self, individual: Viewer, stimuli: Scenes, key: PRNGKeyArray) -> Score:
        """An output's detection is its response to its own target, less its mean response to everything else."""
        look, caught = look_at(self, individual, stimuli)
        responses = jax.nn.sigmoid(look.drives).reshape(-1, self.scenes, 2).mean(1)
        (mate, food), rival = responses[1:3], responses[3] if self.has_rivals else jnp.zeros(2)
        others = responses[0] + self.confusion * jnp.stack([food[0], mate[1]]) + rival
        detection = jnp.stack([mate[0], food[1]]) - others / (1 + self.confusion + self.has_rivals)

        shares = individual.counts.mean(0) / self.cones
        noise = shares @ jnp.square(channel_noise(self, caught.adapting, jnp.ones(()))) / self.cones
        bits = gaussian_information(self.dapple**2 / noise)
        classes = jnp.sum(shares > 0, dtype=float)
        cost, terms = self.costs.charge(individual.usage(look.signalling))
        worth = self.mate_value * detection[0] + self.food_value * detection[1] + self.background_value * bits
        measures = {"mate_detection": detection[0], "food_detection": detection[1], "cone_classes": classes}
        measures |= {"mean_peak_nm": shares @ individual.peaks, "background_bits": bits}
        measures |= {"isolation": mate[0] - rival[0]} if self.has_rivals else {}
        return Score(worth - self.class_price * classes - cost, **measures, **terms)

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " nm"]]:
        table = senses.resample(senses.read_reflectances(path, prefix=None), self.wavelengths, average=True)
        return list(
            senses.light.non_negative(table, str(path), self.negatives, can_be_set=False).T.to_numpy(np.float32)
        )

    def answer_probe(self, individual: Viewer, stimulus: Float[Array, " nm"]) -> Mapping[str, Float[Array, ""]]:
        """The mean responses to a surface in the mate's place and in the food's, over some generations' scenes."""

        def responses(key: PRNGKeyArray) -> Float[Array, " 2"]:
            scenes = self.stimuli(key)
            materials = scenes.materials.at[-TARGETS * (2 + self.has_rivals) :].set(stimulus)
            drives = look_at(self, individual, scenes._replace(materials=materials))[0].drives
            return jax.nn.sigmoid(drives).reshape(-1, self.scenes, 2)[1:3].mean(1).diagonal()

        mate, food = jax.vmap(responses)(jr.split(jr.key(0), 8)).mean(0)
        return {"mate": mate, "food": food}

    def stimulus_range(self) -> StimulusRange:
        return StimulusRange(self.mate_spectra.mean(0), 0.0, 1.0)

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, " nm"]) -> None:
        axes.plot(self.wavelengths, stimulus)
        axes.set(xlabel="Wavelength (nm)", ylabel="Reflectance", ylim=(0, None))

    def report_facts(self) -> Mapping[str, str]:
        facts = {
            "Wavelengths": f"{self.wavelengths[0]:g} to {self.wavelengths[-1]:g} nm, in {len(self.wavelengths)} steps"
        }
        for kind in ("mate", "food", "background", *["rival"] * self.has_rivals, "illuminant"):
            path, spectra = getattr(self, kind), getattr(self, f"{kind}_spectra")
            mean = "" if kind == "illuminant" else f", with a mean reflectance of {100 * spectra.mean():.3g} %"
            facts[kind.capitalize()] = f"{len(spectra)} {'synthetic' if path is None else f'from {path.name}'}{mean}"
        return facts
