from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory import Choice, Fixed, InputError, NamedStimuli, Real, Score, StimulusRange, Task, derived, setting
from evojax_sensory.costs import Costs
from evojax_sensory.genes import Gene
from evojax_sensory.networks import FeedForward
from evojax_sensory.observers import gaussian_information
from evojax_sensory.senses import Air, read_reflectances, resample
from evojax_sensory.senses.light import AbstractMedium, LightUnits, Negatives, Scale, non_negative

from ._eye import FOOD_OUTPUT, MATE_OUTPUT, Look, Viewer
from ._males import Males, ornament
from ._optics import Catches, Optics
from ._scenes import TARGETS, Kind, Scenery, Scenes
from ._spectra import LightSource, Sampling, Spectra, SurfaceSource, read_spectra
from ._synthetic import Surface

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_MOST_CLASSES = 4
_WEIGHT_LIMIT = 8.0
_WEIGHT_MUTATION = 4.0
_LEAF_NM = 550.0  # the peak of the synthetic background
_PROBE_GENERATIONS = 8  # whose scenes a probe is shown in

_FILES = "a file of spectra, or a folder of them; none: synthetic"
_COLUMNS = "which of them, as a pattern such as '*_adax'"
_SCALE = "their scale, where their headings give none"


class SensoryDrive(Task):
    """Find mates and food in a habitat's light, with cones, a mosaic and a network that evolve (after Phelps).

    Spectra are synthetic unless you give your own. All other values are assumed.

    Example:
        >>> task = SensoryDrive(mate_nm=400, low_nm=350)
        >>> task.report_facts()["Wavelengths"]
        '350 to 700 nm, in 71 steps'
        >>> float(task.wavelengths[task.mate_spectra.mean(0).argmax()])
        400.0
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
    mate_scale: Scale = setting("auto", _SCALE)
    food: Path | None = setting(None, _FILES)
    food_columns: str = setting("*", _COLUMNS)
    food_scale: Scale = setting("auto", _SCALE)
    background: Path | None = setting(None, _FILES)
    background_columns: str = setting("*", _COLUMNS)
    background_scale: Scale = setting("auto", _SCALE)
    rival: Path | None = setting(None, "spectra of another species, to be ignored")
    rival_columns: str = setting("*", _COLUMNS)
    rival_scale: Scale = setting("auto", _SCALE)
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

    # The animal and its life

    def individual(self, key: PRNGKeyArray) -> Viewer:
        """A founder expresses every class. Its peaks are random unless they are fixed, and so is each cone's class."""
        eye_key, brain_key = jr.split(key)
        classes = self.class_count
        uniforms = jr.uniform(eye_key, (classes + self.side**2 * self.cones,))
        if self.peaks_nm:
            peaks = jnp.array(self.peaks_nm)
        else:
            low, high = self.peak_bounds()
            peaks = low + (high - low) * jnp.sort(uniforms[:classes])
        mosaic = (classes * uniforms[classes:]).astype(int).reshape(self.side**2, self.cones)
        brain = FeedForward((1 + classes, self.hidden, 2), prunable=self.prunable, key=brain_key)
        return Viewer(peaks, expressed=jnp.ones(classes, bool), mosaic=mosaic, brain=brain)

    def gene_kinds(self) -> Mapping[str, Gene]:
        kinds: dict[str, Gene] = {
            "brain": Real(-_WEIGHT_LIMIT, _WEIGHT_LIMIT, _WEIGHT_MUTATION),
            "mosaic": Choice(self.class_count),
            "peaks": Fixed() if self.peaks_nm else Real(*self.peak_bounds()),
        }
        if self.peaks_nm or self.classes is not None:
            kinds["expressed"] = Fixed()
        return kinds

    def stimuli(self, key: PRNGKeyArray) -> Scenes:
        """Scenes of dappled background, and as many with a mate, with food or with any rival in one pixel."""
        return self.scenery.draw(key)

    def score(self, individual: Viewer, stimuli: Scenes, key: PRNGKeyArray) -> Score:
        """The worth of detecting mates and food, and of seeing the background, minus the prices of eye and brain."""
        look, caught = self.optics.look(individual, stimuli)
        responses = self._responses_by_kind(look)
        mate_detection, food_detection = self._detections(responses)
        class_shares = individual.counts.mean(0) / self.cones
        background_bits = self._background_bits(class_shares, caught)
        worth = (
            self.mate_value * mate_detection
            + self.food_value * food_detection
            + self.background_value * background_bits
        )

        cone_classes = jnp.sum(class_shares > 0, dtype=float)
        brain_cost, cost_measures = self.costs.charge(individual.usage(look.signalling))
        measures = {
            "mate_detection": mate_detection,
            "food_detection": food_detection,
            "cone_classes": cone_classes,
            "mean_peak_nm": class_shares @ individual.peaks,
            "background_bits": background_bits,
        }
        if self.has_rivals:
            measures["isolation"] = responses[Kind.MATE, MATE_OUTPUT] - responses[Kind.RIVAL, MATE_OUTPUT]
        return Score(worth - self.class_price * cone_classes - brain_cost, **measures, **cost_measures)

    def _responses_by_kind(self, look: Look) -> Float[Array, "kinds 2"]:
        """Each output's mean response to each kind of scene."""
        return look.responses.reshape(-1, self.scenes, 2).mean(1)

    def _detections(self, responses: Float[Array, "kinds 2"]) -> Float[Array, " 2"]:
        """Each output's response to its own target, minus a weighted mean of its responses to all other scenes."""
        to_mates = responses[Kind.MATE]
        to_food = responses[Kind.FOOD]
        hits = jnp.stack([to_mates[MATE_OUTPUT], to_food[FOOD_OUTPUT]])
        to_wrong_target = jnp.stack([to_food[MATE_OUTPUT], to_mates[FOOD_OUTPUT]])

        false_alarms = responses[Kind.BACKGROUND] + self.confusion * to_wrong_target
        total_weight = 1 + self.confusion
        if self.has_rivals:
            false_alarms += responses[Kind.RIVAL]
            total_weight += 1
        return hits - false_alarms / total_weight

    def _background_bits(self, class_shares: Float[Array, " classes"], caught: Catches) -> Float[Array, ""]:
        """The information in a patch's luminance on the dappled light that falls on the background."""
        cone_variances = jnp.square(self.optics.noise(caught.adapting, cones=jnp.ones(())))
        luminance_variance = class_shares @ cone_variances / self.cones
        return gaussian_information(self.dapple**2 / luminance_variance)

    # Coevolution

    def partner_tasks(self) -> Mapping[str, Task]:
        if not self.males:
            return {}
        return {"male": Males(self.scenery, self.optics, self.predation, self.lure)}

    def partners_met(self) -> int:
        return TARGETS

    def meet_partners(self, stimuli: Scenes, partners: Mapping[str, Mapping[str, Array]]) -> Scenes:
        """A sample of the males takes the place of the usual mates."""
        if "male" not in partners:
            return stimuli
        reflectances = jax.vmap(lambda colour: ornament(self.spectra, colour))(partners["male"]["colour"])
        return stimuli.with_mates(reflectances)

    # What the settings add up to

    @property
    def has_rivals(self) -> bool:
        return self.rival is not None or self.rival_nm is not None

    @property
    def class_count(self) -> int:
        """The cone classes that the genes have room for."""
        if self.peaks_nm:
            return len(self.peaks_nm)
        return _MOST_CLASSES if self.classes is None else self.classes

    def peak_bounds(self) -> tuple[Float[Array, ""], Float[Array, ""]]:
        """A cone is not tuned to wavelengths that were not measured."""
        shortest = jnp.maximum(self.shortest_peak_nm, self.wavelengths[0])
        longest = jnp.minimum(self.longest_peak_nm, self.wavelengths[-1])
        return shortest, longest

    @property
    def spectra(self) -> Spectra:
        return Spectra(
            self.wavelengths,
            self.mate_spectra,
            self.food_spectra,
            self.background_spectra,
            self.rival_spectra,
            self.illuminant_spectra,
        )

    @property
    def scenery(self) -> Scenery:
        return Scenery(
            self.spectra, self.has_rivals, self.scenes, self.side, self.places, self.dapple, self.class_count
        )

    @property
    def optics(self) -> Optics:
        return Optics(self.spectra, self.medium, self.photons, self.chromophore, self.weber)

    # Reading the spectra

    def read_inputs(self) -> Mapping[str, Any]:
        self._check_fixed_peaks()
        rival_nm = self.mate_nm if self.rival_nm is None else self.rival_nm
        surfaces: dict[Surface, SurfaceSource] = {
            "mate": SurfaceSource(self.mate, self.mate_columns, self.mate_scale, self.mate_nm),
            "food": SurfaceSource(self.food, self.food_columns, self.food_scale, self.food_nm),
            "background": SurfaceSource(self.background, self.background_columns, self.background_scale, _LEAF_NM),
            "rival": SurfaceSource(self.rival, self.rival_columns, self.rival_scale, rival_nm),
        }
        light = LightSource(self.illuminant, self.illuminant_columns, self.illuminant_units)
        spectra = read_spectra(surfaces, light, Sampling(self.low_nm, self.high_nm, self.step_nm), self.negatives)

        low, high = np.asarray(spectra.wavelengths)[[0, -1]]
        if max(low, self.shortest_peak_nm) >= min(high, self.longest_peak_nm):
            raise InputError(f"No peak between shortest_peak_nm and longest_peak_nm lies in {low:g} to {high:g} nm.")
        return {
            "mate_spectra": spectra.mate,
            "food_spectra": spectra.food,
            "background_spectra": spectra.background,
            "rival_spectra": spectra.rival,
            "illuminant_spectra": spectra.illuminant,
            "wavelengths": spectra.wavelengths,
        }

    def _check_fixed_peaks(self) -> None:
        if not self.peaks_nm:
            return
        is_one_for_each_class = self.classes in (None, len(self.peaks_nm))
        are_in_range = all(300 <= peak <= 700 for peak in self.peaks_nm)
        if not (is_one_for_each_class and are_in_range):
            raise InputError(f"peaks_nm should hold one peak from 300 to 700 nm for each class, not {self.peaks_nm}.")

    # Showing new surfaces to evolved eyes

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, " nm"]]:
        """The reflectances in a file, or in a folder of files."""
        table = resample(read_reflectances(path, prefix=None), self.wavelengths, average=True)
        table = non_negative(table, str(path), self.negatives, can_be_set=False)
        return NamedStimuli(zip(table.columns, table.T.to_numpy(np.float32), strict=True))

    def answer_probe(self, individual: Viewer, stimulus: Float[ArrayLike, " nm"]) -> Mapping[str, Float[Array, ""]]:
        """The mean responses to a surface in the mate's place and in the food's, over some generations' scenes."""

        def in_one_generation(key: PRNGKeyArray) -> Float[Array, " 2"]:
            look, _ = self.optics.look(individual, self.stimuli(key).with_every_target(stimulus))
            responses = self._responses_by_kind(look)
            return jnp.stack([responses[Kind.MATE, MATE_OUTPUT], responses[Kind.FOOD, FOOD_OUTPUT]])

        as_mate, as_food = jax.vmap(in_one_generation)(jr.split(jr.key(0), _PROBE_GENERATIONS)).mean(0)
        return {"mate": as_mate, "food": as_food}

    def stimulus_range(self) -> StimulusRange:
        return StimulusRange(self.mate_spectra.mean(0), low=0.0, high=1.0)

    # The report

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, " nm"]) -> None:
        axes.plot(self.wavelengths, stimulus)
        axes.set(xlabel="Wavelength (nm)", ylabel="Reflectance", ylim=(0, None))

    def report_facts(self) -> Mapping[str, str]:
        nm = self.wavelengths
        facts = {
            "Wavelengths": f"{nm[0]:g} to {nm[-1]:g} nm, in {len(nm)} steps",
            "Mate": _surfaces_in_words(self.mate_spectra, self.mate),
            "Food": _surfaces_in_words(self.food_spectra, self.food),
            "Background": _surfaces_in_words(self.background_spectra, self.background),
        }
        if self.has_rivals:
            facts["Rival"] = _surfaces_in_words(self.rival_spectra, self.rival)
        facts["Illuminant"] = _origin_in_words(self.illuminant_spectra, self.illuminant)
        return facts


def _origin_in_words(spectra: Float[np.ndarray, "samples nm"], path: Path | None) -> str:
    origin = "synthetic" if path is None else f"from {path.name}"
    return f"{len(spectra)} {origin}"


def _surfaces_in_words(spectra: Float[np.ndarray, "samples nm"], path: Path | None) -> str:
    return f"{_origin_in_words(spectra, path)}, with a mean reflectance of {100 * spectra.mean():.3g} %"
