from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from evojax_sensory import Illustration, Results, setting
from evojax_sensory.reports import mean_estimate, new_figure, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, finished_among, for_finished

from ._figures import Groups, cone_counts, male_colours, mosaics, sensitivities
from ._ideal import d_prime_grid, d_primes
from ._task import SensoryDrive

_WATERS = {
    "Clear water": {},
    "Tannin-stained water": {"medium.tannin": 2.0},
    "Tannin, background valued": {"medium.tannin": 2.0, "background_value": 0.5},
}
_FIXED_PEAKS = 440.0, 530.0, 610.0  # mates stand out to the first, and food to the last
_PLACES = {
    "Food worth 0.2": {"food_value": 0.2, "mate_value": 1.8},
    "Food worth 1": {"food_value": 1.0, "mate_value": 1.0},
    "Food worth 1.8": {"food_value": 1.8, "mate_value": 0.2},
}
_COURTSHIPS = {
    "No foraging": {"food_value": 0.0},
    "Foraging": {},
    "Foraging, lured": {"lure": 0.5},
    "No foraging, lured": {"lure": 0.5, "food_value": 0.0},
    "Foraging, errors free": {"confusion": 0.0},
    "No foraging, errors free": {"confusion": 0.0, "food_value": 0.0},
}
_NEARBY_NM = 40


class SensoryDriveStudy(Study):
    """Do habitats shape eyes, and eyes shape ornaments? (Field results and questions in Phelps)"""

    replicates: int = setting(96, "independent runs of each cell of each arm", ge=2)

    def arms(self) -> Mapping[str, Arm]:
        generations = 50 if self.quick else 600

        def arm(cells: Any = (), **settings: Any) -> Arm:
            return Arm(SensoryDrive, {"generations": generations, **settings}, cells=list(cells))

        fruit = arm(classes=2, mate_value=0, confusion=0)
        return {
            "light": arm(_WATERS.values(), medium="clear"),
            "classes": arm([{"classes": 2}, {"classes": 3}]),
            "fruit": fruit,
            "fruit-drift": fruit.under_drift(),
            "mosaic": arm(_PLACES.values(), peaks_nm=_FIXED_PEAKS, places="apart"),
            "courtship": arm(_COURTSHIPS.values(), males=True, snapshot_every=generations // 5),
            "turbidity": arm([{"medium.turbidity": x} for x in (0.05, 0.5, 1.0)], medium="clear", rival_nm=490),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            *_of_eyes(results),
            *_of_tuning(results),
            *_of_mosaics(results["mosaic"]),
            *_of_males(results["courtship"]),
        ]

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        return [
            sensitivities(_groups(results["light"], _WATERS)),
            _tuning_figure(results["fruit"]),
            mosaics(_groups(results["mosaic"], _PLACES)),
            male_colours(dict(list(_groups(results["courtship"], _COURTSHIPS).items())[:3])),
        ]


def _groups(results: Results, titles: Mapping[str, Any]) -> Groups:
    cells = zip(titles, results.runs_by_cell(), strict=True)
    return {title: (results, finished_among(results, runs["run"])) for title, runs in cells}


def _of_eyes(results: Mapping[str, Results]) -> list[Claim]:
    clear, tannin, sampling = results["light"].runs_by_cell()
    two, three = results["classes"].runs_by_cell()
    limpid, _, turbid = results["turbidity"].runs_by_cell()
    targets = [
        runs.assign(detection=(runs["mate_detection"] + runs["food_detection"]) / 2) for runs in (sampling, tannin)
    ]
    return [
        Claim(
            "cones-follow-light",
            "The mean cone's peak in tannin-stained water less that in clear, in nm.",
            paired_difference(tannin, clear, "mean_peak_nm"),
            POSITIVE,
        ),
        Claim(
            "trichromat-finds-fruit",
            "Detection of fruit in dappled leaves with three classes less that with two, in eyes that also seek mates.",
            paired_difference(three, two, "food_detection"),
            POSITIVE,
        ),
        Claim(
            "dichromat-for-fruit-alone",
            "The same, for two classes that seek nothing but fruit.",
            paired_difference(three, results["fruit"].runs, "food_detection"),
        ),
        Claim(
            "turbidity-breaks-isolation",
            "The response to own males less that to a rival species', in turbid water less that in clear.",
            paired_difference(turbid, limpid, "isolation"),
            NEGATIVE,
        ),
        Claim(
            "background-versus-target",
            "The change in the detection of targets in tannin-stained water, when seeing the background has a value.",
            paired_difference(targets[0], targets[1], "detection"),
        ),
        Claim(
            "background-bits-gained",
            "The bits on the background that it buys.",
            paired_difference(sampling, tannin, "background_bits"),
        ),
    ]


def _evolved_peaks(results: Results) -> Float[np.ndarray, "runs 2"]:
    return np.sort(results.history["champion.peaks"].to_numpy())


def _of_tuning(results: Mapping[str, Results]) -> list[Claim]:
    task = results["fruit"].task()
    peaks, grid = d_prime_grid(task)
    best, places = grid.max(), np.abs(_evolved_peaks(results["fruit"])[..., None] - peaks).argmin(-1)
    nearby = scipy.ndimage.maximum_filter(grid, 2 * round(_NEARBY_NM / (peaks[1] - peaks[0])) + 1)[
        places[:, 1], places[:, 0]
    ]
    selected, drift = (
        np.asarray(d_primes(task, _evolved_peaks(results[arm]))) / best for arm in ("fruit", "fruit-drift")
    )
    return [
        Claim(
            "tuning-near-ideal",
            "d′ for food with a dichromat's evolved peaks, as a share of the best on a 5 nm grid.",
            mean_estimate(selected),
            Expected(above=0.9),
        ),
        Claim(
            "tuning-near-local-best",
            f"Their d′ as a share of the best within {_NEARBY_NM} nm of each peak.",
            mean_estimate(selected * best / nearby),
            Expected(above=0.9),
        ),
        Claim(
            "tuning-beyond-drift",
            "The share of the overall best, less that under drift.",
            mean_estimate(selected - drift),
            POSITIVE,
        ),
    ]


def _of_mosaics(results: Results) -> list[Claim]:
    def long_shares(runs: list[int]) -> Float[np.ndarray, "runs pixels"]:
        counts = np.asarray(cone_counts(results.champions(runs).stacked))
        return np.asarray(counts[..., -1] / counts.sum(-1))

    cheap, even, dear = (for_finished(results, cell["run"], long_shares) for cell in results.runs_by_cell())
    half = (side := round(even.shape[1] ** 0.5)) * (side // 2)
    return [
        Claim(
            "allocation-follows-value",
            "The long-wave class's share of cones when food is worth 1.8 and mates 0.2, less that for the reverse.",
            mean_estimate((dear - cheap).mean(1)),
            POSITIVE,
        ),
        Claim(
            "allocation-follows-place",
            "Its share of the lower half, where food appears, less that of the upper, where mates do.",
            mean_estimate(even[:, -half:].mean(1) - even[:, :half].mean(1)),
            POSITIVE,
        ),
    ]


def _of_males(results: Results) -> list[Claim]:
    last = results.by_cell(results.history["male.mean_food_likeness"][:, -1])
    likeness = dict(zip(_COURTSHIPS, last.T, strict=True))

    def pull(variant: str = "") -> Any:
        return mean_estimate(likeness[f"Foraging{variant}"] - likeness[f"No foraging{variant}"])

    return [
        Claim(
            "sensory-exploitation",
            "Males' likeness in colour to food where females forage on it, less that where they do not.",
            pull(),
            POSITIVE,
        ),
        Claim(
            "exploitation-if-errors-are-free",
            "The same, if courting food costs females nothing.",
            pull(", errors free"),
            POSITIVE,
        ),
        Claim(
            "exploitation-if-lured",
            "The same, if half a male's success comes from being taken for food.",
            pull(", lured"),
            POSITIVE,
        ),
    ]


def _tuning_figure(results: Results) -> Illustration:
    peaks, grid = d_prime_grid(results.task())
    figure = new_figure(3.8)
    axes = figure.subplots()
    image = axes.pcolormesh(peaks, peaks, np.where(peaks[:, None] >= peaks, grid, np.nan), rasterized=True)
    axes.plot(*_evolved_peaks(results).T, "o", color="white", markeredgecolor="black", markersize=4, clip_on=False)
    axes.set(xlabel="Shorter peak (nm)", ylabel="Longer peak (nm)", aspect="equal")
    figure.colorbar(image, label="d′ for food against background")
    return Illustration("Evolved and ideal tuning", "What each pair of cones allows, and each run's champion.", figure)
