"""The study `map-allocation`: its experiments, and what is made of them."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from evojax_sensory import Illustration, InputError, Results, Task, setting
from evojax_sensory.studies import Arm, Claim, Study, finished_among, for_finished, once_for_results

from . import _claims as claims
from ._cortex import Interventions, intervene, measure_areas
from ._figures import homunculus, learned_maps
from ._magnification import Condition, SettledLines, settled_lines
from ._study_figures import interventions, magnification_fits, prices_paid
from ._task import MapAllocation

_CHEAP = 2.5e-4  # the price of a unit
_USUAL = 1e-3
_DEAR = 4e-3
_PRICES = _CHEAP, _USUAL, _DEAR

_CONDITIONS = {
    "magnification-law-0": Condition(reach=0),
    "magnification-law-1": Condition(reach=1),
    "magnification-law-2": Condition(reach=2),
    "magnification-control": Condition(reach=3, control=-0.5),
    "magnification-control-up": Condition(reach=3, control=0.5),
}
"""The lines of units on which magnification is measured, by the names of their claims."""


class MapAllocationStudy(Study):
    """What decides how much of a map each part of a sense gets? (Suggested by Phelps)"""

    settling_steps: int = setting(600_000, "stimuli from which magnification is measured", ge=20_000, le=10**9)

    def arms(self) -> Mapping[str, Arm]:
        usual = {"generations": 4} if self.quick else {}
        cheap_and_dear = {"costs.neurons": (_CHEAP, _DEAR)}
        return {
            "prices": Arm("map-allocation", usual, sweep={"costs.neurons": _PRICES}),
            "even": Arm("map-allocation", usual | {"worth": (1.0,) * 5}),
            "hebbian": Arm("map-allocation", usual | {"rule": "hebbian"}, sweep=cheap_and_dear),
            "two-maps": Arm("map-allocation", usual | {"maps": 2}, sweep=cheap_and_dear),
        }

    def check_inputs(self, tasks: Mapping[str, Task]) -> None:
        task = tasks["prices"]
        if isinstance(task, MapAllocation) and task.inputs is not None:
            raise InputError("This study experiments on the hand. For a table: run map-allocation --set inputs=FILE.")

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        found = _interventions(results["prices"], self.seed)
        even_areas = _areas(results["even"], self.seed)
        cheap, _, dear = results["prices"].runs_by_cell()
        return [
            *claims.of_magnification(self._lines(results)),
            *claims.of_allocation(np.asarray(found.areas), even_areas),
            claims.of_cost(cheap, dear),
            *claims.of_interventions(found),
            *claims.of_other_brains(results["hebbian"], results["two-maps"], cheap, dear),
        ]

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        found = _interventions(results["prices"], self.seed)
        areas = {
            "All fingers worth the same": _areas(results["even"], self.seed),
            "The index worth three times as much": np.asarray(found.areas),
        }
        brains = {"Kohonen": results["prices"], "Hebbian": results["hebbian"], "Two maps": results["two-maps"]}
        return [
            magnification_fits(list(self._lines(results).values())),
            homunculus(areas),
            _cheapest_maps(results["prices"], "Kohonen maps"),
            _cheapest_maps(results["hebbian"], "Hebbian maps"),
            interventions(found),
            prices_paid(brains, _PRICES),
        ]

    def _lines(self, results: Mapping[str, Results]) -> dict[str, SettledLines]:
        steps = self.settling_steps // 20 if self.quick else self.settling_steps
        return _settled_lines(results["even"], steps, self.seed)


@once_for_results
def _settled_lines(results: Results, steps: int, seed: int) -> dict[str, SettledLines]:
    """Nothing evolves in these. There are as many lines as the results have replicates."""
    maps = results.manifest.numbering.replicates
    return {name: settled_lines(condition, maps, steps, seed) for name, condition in _CONDITIONS.items()}


@once_for_results
def _interventions(by_price: Results, seed: int) -> Interventions:
    runs = by_price.runs_by_cell()[_PRICES.index(_USUAL)]["run"]
    return for_finished(by_price, runs, lambda finished: intervene(by_price, finished, seed))


@once_for_results
def _areas(results: Results, seed: int) -> Float[np.ndarray, "runs regions"]:
    return for_finished(results, results.runs["run"], lambda finished: measure_areas(results, finished, seed))


def _cheapest_maps(by_price: Results, title: str) -> Illustration:
    cheap, *_ = by_price.runs_by_cell()
    runs = finished_among(by_price, cheap["run"])
    return learned_maps(by_price.task(runs[0]), by_price, runs)._replace(title=title)
