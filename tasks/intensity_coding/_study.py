import functools
from collections.abc import Mapping, Sequence

import pandas as pd

from evojax_sensory import Illustration, Results, calibrate, setting
from evojax_sensory.costs import COST_TERMS, Costs
from evojax_sensory.reports import mean_estimate, median_run, paired_difference, proportion
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Study

from ..tungara import PAPER_STIMULI
from . import _study_figures as figures
from ._figures import rate_level_curves

_PRICED = "nothing", "neurons", "synapses", "signalling", "all"  # in each cell of the arm "prices"
_FORMS = "linear", "accelerating"  # of the cost of signalling
_SCALES = 1 / 3, 1, 3  # what a founder pays in the arm "coding", as multiples of `coding_total`
_FULL_SCALE = _SCALES.index(1)  # the one that the claims are about
_GOOD_RECOGNITION = 0.9


class NeuralCosts(Study):
    """What do prices on neurons, synapses and signalling do to a nervous system? (Suggested by Phelps)"""

    recognition_total: float = setting(0.1, "what a founder of tungara pays in all", unit="fitness", gt=0)
    coding_total: float = setting(1.0, "what a founder of intensity-coding pays in all", unit="bits", gt=0)

    def arms(self) -> Mapping[str, Arm]:
        frog = {"prunable": True, "generations": 60 if self.quick else 1000}
        coder = {"generations": 100 if self.quick else 2000}
        frog_settings = {**PAPER_STIMULI, **self.settings_for("tungara"), "prunable": True}
        prices = _prices("tungara", self.recognition_total, frog_settings)
        cells = [_only(priced, prices).as_settings() for priced in _PRICED]
        return {
            "prices": Arm("tungara", frog, cells=cells, protocol="paper-stimuli"),
            "front": Arm("tungara", {**frog, **prices.as_settings(), "algorithm": "nsga2"}, protocol="paper-stimuli"),
            "coding": Arm("intensity-coding", coder, cells=self._coding_cells()),
        }

    def _coding_cells(self) -> list[dict[str, object]]:
        """Each form of cost is calibrated by itself, so that founders pay the same under both."""
        cells: list[dict[str, object]] = []
        for form in _FORMS:
            settings = {**self.settings_for("intensity-coding"), "signalling_cost": form}
            prices = _prices("intensity-coding", self.coding_total, settings).as_settings()
            for scale in _SCALES:
                scaled = {name: float(f"{scale * price:.3g}") for name, price in prices.items()}
                cells.append({"signalling_cost": form, **scaled})
        return cells

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            *_claims_on_prices(results["prices"]),
            *_claims_on_front(results["front"], self.recognition_total),
            *_claims_on_coding(results["coding"]),
        ]

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        coding = _runs_by_form(results["coding"])
        typical_runs = {
            f"{form.capitalize()} cost": median_run(coding[form][_FULL_SCALE], "coding_neurons") for form in _FORMS
        }
        curves = rate_level_curves(results["coding"], typical_runs)
        return [
            figures.quantities(results["prices"], _PRICED),
            figures.cost_front(pd.DataFrame(results["front"].front), _runs_by_priced(results["prices"])["all"]),
            figures.sharing(coding, [scale * self.coding_total for scale in _SCALES]),
            curves._replace(caption=curves.caption + " Each is the run with the median number of coding neurons."),
        ]


def _prices(task: str, total: float, settings: Mapping[str, object]) -> Costs:
    """The prices at which a founder pays `total` in Ames's shares, under these settings."""
    return _calibrated(task, total, tuple(settings.items()))


@functools.cache
def _calibrated(task: str, total: float, settings: tuple[tuple[str, object], ...]) -> Costs:
    """A study's arms are asked for several times, and each calibration compiles the task."""
    return calibrate(task, total, settings=dict(settings))


def _only(priced: str, prices: Costs) -> Costs:
    """These prices, with zero for all but the one that is named."""
    if priced == "nothing":
        return Costs()
    if priced == "all":
        return prices
    return Costs(**{priced: getattr(prices, priced)})


def _runs_by_priced(results: Results) -> dict[str, pd.DataFrame]:
    return dict(zip(_PRICED, results.runs_by_cell(), strict=True))


def _runs_by_form(results: Results) -> dict[str, list[pd.DataFrame]]:
    """For each form of the signalling cost, the runs at each scale of the prices."""
    by_form: dict[str, list[pd.DataFrame]] = {form: [] for form in _FORMS}
    for cell, runs in zip(results.manifest.cells, results.runs_by_cell(), strict=True):
        by_form[cell["signalling_cost"]].append(runs)
    return by_form


def _claims_on_prices(results: Results) -> list[Claim]:
    priced = _runs_by_priced(results)
    free = priced["nothing"]
    paid = priced["all"][list(COST_TERMS)]
    return [
        Claim(
            "neuron-cost-prunes",
            "A price on neurons leaves frogs with fewer of them. Statistic: a champion's neurons when only they have "
            "a price, minus its neurons when nothing has.",
            paired_difference(priced["neurons"], free, "neurons"),
            NEGATIVE,
        ),
        Claim(
            "synapse-cost-weakens",
            "A price on synapses weakens them. Statistic: a champion's total synaptic weight when only that has a "
            "price, minus its total when nothing has.",
            paired_difference(priced["synapses"], free, "synaptic_weight"),
            NEGATIVE,
        ),
        Claim(
            "signalling-cost-quietens",
            "A price on signalling makes neurons less active. Statistic: a champion's signalling when only that has a "
            "price, minus its signalling when nothing has.",
            paired_difference(priced["signalling"], free, "signalling"),
            NEGATIVE,
        ),
        Claim(
            "costs-and-recognition",
            "How much recognition do frogs give up to save costs? Statistic: recognition with all three prices, minus "
            "recognition with none.",
            paired_difference(priced["all"], free, "recognition"),
        ),
        Claim(
            "evolved-signalling-share",
            "Does evolution change how the costs are shared? Statistic: signalling's share of what champions pay "
            "under all three prices. For founders it is 0.55, after Ames.",
            mean_estimate(paid["signalling_cost"] / paid.sum(axis=1)),
        ),
    ]


def _claims_on_front(results: Results, founders_cost: float) -> list[Claim]:
    front = pd.DataFrame(results.front)
    recognising = front[front["recognition"] > _GOOD_RECOGNITION]
    cheapest = recognising.groupby("run")["cost"].min().reindex(results.finished)
    return [
        Claim(
            "cost-performance-front",
            "How cheap can a network be and still recognise the call? Statistic: the lowest cost on NSGA-II's front "
            f"with recognition above {_GOOD_RECOGNITION}, as a share of a founder's cost.",
            mean_estimate(cheapest / founders_cost),
        ),
        Claim(
            "front-reaches-recognition",
            "How often does NSGA-II find a network that recognises the call? Statistic: the share of runs whose front "
            f"reaches recognition above {_GOOD_RECOGNITION}.",
            proportion(cheapest.notna()),
        ),
    ]


def _claims_on_coding(results: Results) -> list[Claim]:
    by_form = _runs_by_form(results)
    linear = by_form["linear"][_FULL_SCALE]
    accelerating = by_form["accelerating"][_FULL_SCALE]
    return [
        Claim(
            "accelerating-cost-spreads-coding",
            "An accelerating cost of signalling spreads the coding over more neurons. Statistic: the effective number "
            "of neurons under that cost, minus the number under a linear cost of equal size.",
            paired_difference(accelerating, linear, "coding_neurons"),
            POSITIVE,
        ),
        Claim(
            "accelerating-cost-staggers-thresholds",
            "An accelerating cost staggers the neurons' thresholds. Statistic: their standard deviation in dB under "
            "that cost, minus the one under a linear cost.",
            paired_difference(accelerating, linear, "threshold_spread_db"),
            POSITIVE,
        ),
        Claim(
            "threshold-spread",
            "How widely are thresholds spread under an accelerating cost? Statistic: their standard deviation in dB, "
            "which would be 23 if they lay evenly over 80 dB.",
            mean_estimate(accelerating["threshold_spread_db"]),
        ),
    ]
