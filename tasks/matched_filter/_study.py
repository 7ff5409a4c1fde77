from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, InputError, Results, setting
from evojax_sensory.reports import Estimate, bootstrap_estimate, mean_estimate
from evojax_sensory.senses.tables import Column, read_table
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, finished_among

from . import _analysis as analysis, _study_figures as figures
from ._figures import tuning_and_spectra
from ._task import MatchedFilter

_SPECIES_COLUMNS = (
    Column("species", "text", ("taxon", "sp", "name"), required=True),
    Column("dominant_hz", "hz", ("dominant frequency", "df"), required=True),
)
_CRICKET_FROGS_HZ = 80, 740  # their ears' distance from their calls, in pine forest and in the open


class MatchedFilterStudy(Study):
    """Do ears come to match calls, and calls their habitat? (Field results and suggestions in Phelps)"""

    species: Path | None = setting(None, "a table of species and dominant_hz; none: 36 synthetic species")

    def arms(self) -> Mapping[str, Arm]:
        def arm(cells: list[dict[str, float]], generations: int = 150, **settings: object) -> Arm:
            return Arm(MatchedFilter, {"generations": generations // (3 if self.quick else 1), **settings}, cells=cells)

        def each(name: str, values: Sequence[float], **others: float) -> list[dict[str, float]]:
            return [{name: value, **others} for value in values]

        distances = [
            x for loss in (0.0, 0.3) for x in each("distance_m", (2, 5, 10, 20), **{"habitat.excess_db": loss})
        ]
        habitats = [
            place | {"size_price": price} for price in analysis.SIZE_PRICES for place in analysis.HABITATS.values()
        ]
        arms = {
            "species": arm(each("dominant_hz", self._dominant_frequencies())),
            "background": arm(each("habitat.noise_db", (30, 40, 50, 60, 70, 80))),
            "distance": arm(distances),
            "predators": arm(each("predator_weight", np.linspace(0, 1, 6 if self.quick else 51).round(2).tolist())),
            "window": arm(each("dominant_hz", (400, 6000)), 2400, evolving="both", size_price=0),
            "habitats": arm(habitats, 1200, evolving="both"),
            "chuck": arm(each("ear_hz", (1500, 2100, 3000, 4200)), evolving="calls", older_hz=700),
        }
        return arms | {f"{name}-drift": arms[name].under_drift() for name in ("species", "window", "chuck")}

    def _dominant_frequencies(self) -> list[float]:
        if self.species is None:
            return np.geomspace(400, 6000, 9 if self.quick else 36).round().tolist()  # type: ignore[no-any-return]
        if len(distinct := sorted(set(read_table(self.species, _SPECIES_COLUMNS)["dominant_hz"]))) < 3:
            raise InputError(f"{self.species} needs three or more species with different dominant frequencies.")
        return distinct

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [*_of_ears(results), *_of_predators(results["predators"]), *_of_calls(results)]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        tables = {"transplants": analysis.transplants(results["habitats"])}
        if self.species is not None:
            tuning = results["species"].runs.groupby("dominant_hz")[["best_hz", "bandwidth_hz", "information"]].mean()
            tables["species"] = read_table(self.species, _SPECIES_COLUMNS).join(tuning, on="dominant_hz")
        return tables

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        def spectra(arm: str, cells: Sequence[int], title: str, label: str) -> Illustration:
            chosen = [results[arm].runs_by_cell()[cell] for cell in cells]
            groups = {
                label.format(**results[arm].manifest.cells[cell]): finished_among(results[arm], runs["run"])
                for cell, runs in zip(cells, chosen, strict=True)
            }
            return tuning_and_spectra(results[arm], groups)._replace(title=title)

        last = len(results["species"].manifest.cells) - 1
        return [
            figures.species(results["species"], results["species-drift"], is_synthetic=self.species is None),
            spectra("species", (0, last // 2, last), "Tuning against call spectra", "Call at {dominant_hz:g} Hz"),
            figures.listening(results["background"], results["distance"], results["predators"], _CRICKET_FROGS_HZ),
            figures.window(results["window"], results["window-drift"]),
            figures.transplants(analysis.transplants(results["habitats"])),
            spectra("chuck", (0, 3), "A new call component finds the old tuning", "Ear fixed at {ear_hz:g} Hz"),
        ]


def _of_ears(results: Mapping[str, Results]) -> list[Claim]:
    def correlations(arm: str) -> np.ndarray:
        best = pd.DataFrame(np.log(results[arm].by_cell("best_hz")).T)
        dominant = pd.Series(np.log(analysis.swept(results[arm], "dominant_hz")))
        # Under drift, one ear may be a replicate's champion for every species.
        found = [dominant.corr(best[each]) if best[each].nunique() > 1 else 0 for each in best]
        return np.where(best.notna().all(), found, np.nan)

    spreading, absorbing = np.split(results["distance"].by_cell("best_hz"), 2, axis=1)
    shifts = [best[:, -1] - best[:, 0] for best in (spreading, absorbing)]
    levels = analysis.swept(results["background"], "habitat.noise_db")
    complete = pd.DataFrame(results["background"].by_cell("information")).dropna()
    slopes = [np.polyfit(levels, bits, 1)[0] for bits in complete.to_numpy()]
    return [
        Claim(
            "bef-tracks-df",
            "The correlation over species between log best frequency and log dominant frequency.",
            mean_estimate(correlations("species")),
            Expected(above=0.9),
        ),
        Claim(
            "bef-needs-selection",
            "That correlation, less the one for the best ears that drift leaves.",
            mean_estimate(correlations("species") - correlations("species-drift")),
            POSITIVE,
        ),
        Claim(
            "louder-background-less-information",
            "The change in bits for 10 dB more background, with ears that evolved at each level.",
            mean_estimate(10 * np.array(slopes)),
            NEGATIVE,
        ),
        Claim(
            "distance-shifts-tuning",
            "Best frequency at 20 m less that at 2 m in forest, in Hz, less the same with spreading loss alone.",
            mean_estimate(shifts[1] - shifts[0]),
            NEGATIVE,
        ),
    ]


def _of_predators(results: Results) -> list[Claim]:
    weights = analysis.swept(results, "predator_weight")
    pulls = -results.by_cell("mismatch_hz")
    claim = Claim(
        "predator-mismatch",
        "How much further below the call the ear is tuned, in Hz, when predators count for 0.6 than for nothing.",
        mean_estimate(pulls[:, np.abs(weights - 0.6).argmin()] - pulls[:, 0]),
        POSITIVE,
    )
    return [claim] + [
        Claim(
            f"predator-weight-for-{hz}-hz",
            f"The weight of predators at which the ear first lies {hz} Hz below the call.",
            mean_estimate([analysis.first_crossing(weights, pull, hz) for pull in pulls]),
        )
        for hz in _CRICKET_FROGS_HZ
    ]


def _of_calls(results: Mapping[str, Results]) -> list[Claim]:
    def octaves_off(arm: str) -> np.ndarray:
        tuned = analysis.swept(results[arm], "ear_hz")
        return np.asarray(np.abs(np.log2(results[arm].by_cell("call_hz") / tuned)).mean(1))

    def worse_of_two(gains: np.ndarray) -> Estimate:
        return bootstrap_estimate(lambda *each: min(map(np.mean, each)), *gains.T)

    window = analysis.window_quality(results["window"]) - analysis.window_quality(results["window-drift"])
    transplants = (
        analysis.transplants(results["habitats"]).set_index(["size_price", "evolved_in", "replicate"]).sort_index()
    )

    def forest_lead(price: float) -> np.ndarray:
        forest, open_ = (transplants.loc[(price, home), list(analysis.HABITATS)] for home in ("forest", "open"))
        return np.asarray(forest - open_)

    return [
        Claim(
            "acoustic-window",
            "Transmission over noise at the coevolved call's frequency, in dB, less that under drift: the "
            "smaller gain of calls that began in the wind and in the chorus.",
            worse_of_two(window),
            POSITIVE,
        ),
        Claim(
            "harder-habitat-transfers",
            "Bits for calls and ears from forest less those for ones from the open, in the habitat where that is less.",
            worse_of_two(forest_lead(analysis.SIZE_PRICES[0])),
            POSITIVE,
        ),
        Claim("transfer-without-size-price", "The same, if callers change size freely.", worse_of_two(forest_lead(0))),
        Claim(
            "call-finds-old-tuning",
            "Octaves between a new call component and a fixed ear's best frequency, less those under drift.",
            mean_estimate(octaves_off("chuck") - octaves_off("chuck-drift")),
            NEGATIVE,
        ),
        Claim("component-off-tuning", "The octaves that remain.", mean_estimate(octaves_off("chuck"))),
    ]
