"""The study `yardstick`: its experiments, and what is made of them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.studies import Arm, Claim, Study

from . import _claims as claims, _figures as figures
from ._ideal_learning import cue_experiments, learning_curves
from ._limits import fitness_along_lines, speed_against_limit

_TASKS = "burrow", "dead-reckoning", "conditioning", "landmarks", "interception", "foraging"
_RULES = "rescorla-wagner", "mackintosh", "backprop"
_POPULATIONS = 16, 128, 1024
_CHANGES = 0.0, 0.0005, 0.005, 0.05  # each makes whole cycles in 2,000 generations


class YardstickStudy(Study):
    """How near do evolved brains come to the best possible one? (Worden)

    He argues these claims and evaluates none in detail, so all but the ant's width are our own tests.
    """

    def arms(self) -> Mapping[str, Arm]:
        usual = {"generations": 20} if self.quick else {}
        for_rules = {"generations": 10 if self.quick else 60}
        for_moving = {"generations": 200 if self.quick else 2000}
        always_linked = for_rules | {"prior": 0.99, "trials": 12}
        networks = {task: Arm(task, usual) for task in _TASKS}
        return networks | {
            "rules": Arm("conditioning", for_rules, sweep={"learner": _RULES}),
            "inherited-weights": Arm("conditioning", for_rules | {"learner": "backprop", "inherit_weights": True}),
            "linked": Arm("conditioning", always_linked, sweep={"learner": ("rescorla-wagner", "backprop")}),
            "moving": Arm("burrow", for_moving, sweep={"change": _CHANGES}),
            "speed": Arm("bit-matching", usual, sweep={"population": _POPULATIONS}),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        replicates = _replicates(results)  # where nothing evolves, as many animals or problems are simulated
        return [
            claims.of_the_ant(replicates, self.seed),
            *claims.of_ideal_learning(replicates, self.seed),
            *claims.of_several_cues(replicates, self.seed),
            *claims.of_rules(results["rules"], results["inherited-weights"], results["linked"]),
            *claims.of_networks({task: results[task] for task in _TASKS}),
            *claims.of_representation(results["interception"], self.seed),
            *claims.of_local_maxima(replicates, self.seed),
            *claims.of_speed(results["speed"], _POPULATIONS),
            *claims.of_a_moving_optimum(results["moving"]),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        columns = ["replicate", "blind", "achieved", "ideal", "efficiency"]
        tables = {name: runs[columns] for name, runs in _networks_and_rules(results).items()}
        return {"efficiencies": pd.concat(tables, names=["evolved"]).reset_index("evolved")}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        replicates = _replicates(results)
        lines = fitness_along_lines(replicates, self.seed)
        speeds = speed_against_limit(results["speed"])
        return [
            figures.efficiencies(_networks_and_rules(results)),
            figures.ideal_learning(learning_curves(replicates, self.seed), cue_experiments(replicates, self.seed)),
            figures.limits(lines.to_best, _POPULATIONS, speeds, results["moving"].runs),
        ]


def _replicates(results: Mapping[str, Results]) -> int:
    return results["burrow"].manifest.numbering.replicates


def _networks_and_rules(results: Mapping[str, Results]) -> dict[str, pd.DataFrame]:
    """The runs of the networks on each task, and then those of each learning rule."""
    networks = {task: results[task].runs for task in _TASKS}
    rules = dict(zip(_RULES, results["rules"].runs_by_cell(), strict=True))
    return networks | rules | {"backprop, inheriting": results["inherited-weights"].runs}
