from collections.abc import Iterator, Mapping, Sequence

import jax.random as jr
import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, finished_among

from . import _analysis as analysis, _figures as figures, _ideal_learning as ideal
from ._tracking import DeadReckoning

_TASKS = "burrow", "dead-reckoning", "conditioning", "landmarks", "interception", "foraging"
_RULES = "rescorla-wagner", "mackintosh", "backprop"
_POPULATIONS, _CHANGES = (16, 128, 1024), (0.0, 0.0005, 0.005, 0.05)  # whole cycles in 2,000 generations


class YardstickStudy(Study):
    """How near do evolved brains come to the best possible one? (Worden)

    He argues these claims and evaluates none in detail, so all but the ant's width are our own tests.
    """

    def arms(self) -> Mapping[str, Arm]:
        brief = {"generations": 20} if self.quick else {}
        rules = {"generations": 10 if self.quick else 60}
        return {name: Arm(name, brief) for name in _TASKS} | {
            "rules": Arm("conditioning", rules, {"learner": _RULES}),
            "inherited-weights": Arm("conditioning", rules | {"learner": "backprop", "inherit_weights": True}),
            "linked": Arm("conditioning", rules | {"prior": 0.99, "trials": 12}, {"learner": _RULES[::2]}),
            "moving": Arm("burrow", {"generations": 200 if self.quick else 2000}, {"change": _CHANGES}),
            "speed": Arm("bit-matching", brief, {"population": _POPULATIONS}),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        count = len(results["burrow"].runs)
        widths = [analysis.width_of_worth(DeadReckoning(), key) for key in jr.split(jr.key(self.seed), count)]
        statement = "The width in m of the ant's F, by sampling. It is 4.119 exactly, and the paper prints 4.2."
        return [
            Claim("ant-width", statement, mean_estimate(widths), Expected(above=4, below=4.25), "paper"),
            *_of_the_ideal_learner(count, self.seed),
            *_of_rules(results),
            *_of_networks(results, self.seed),
            *_of_evolution(results, count, self.seed),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        columns = ["replicate", "blind", "achieved", "ideal", "efficiency"]
        table = pd.concat({name: runs[columns] for name, runs in _evolved(results).items()}, names=["evolved"])
        return {"efficiencies": table.reset_index("evolved")}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        count = len(results["burrow"].runs)
        lines = analysis.fitness_along_lines(len(results["burrow"].runs), self.seed)
        return [
            figures.efficiencies(_evolved(results)),
            figures.ideal_learning(_beliefs(count, self.seed), ideal.cue_experiments(count, self.seed)),
            figures.limits(
                lines[0], _POPULATIONS, analysis.speed_against_limit(results["speed"]), results["moving"].runs
            ),
        ]


def _evolved(results: Mapping[str, Results]) -> dict[str, pd.DataFrame]:
    rules = dict(zip(_RULES, results["rules"].runs_by_cell(), strict=True))
    return (
        {name: results[name].runs for name in _TASKS}
        | rules
        | {"backprop, inheriting": results["inherited-weights"].runs}
    )


def _beliefs(count: int, seed: int) -> dict[str, np.ndarray]:
    return {
        "Tone, then shock": ideal.beliefs(count, (0, 1), ideal.PRIOR, (seed, 0)),
        "Tone, then safety": ideal.beliefs(count, (1, 0), ideal.PRIOR, (seed, 1)),
        "A less likely link": ideal.beliefs(count, (0, 1), ideal.PRIOR**2, (seed, 0)),
        "No link": ideal.beliefs(count, (0.5, 0.5), ideal.PRIOR, (seed, 2)),
    }


def _of_the_ideal_learner(count: int, seed: int) -> Iterator[Claim]:
    *linked, unlinked = _beliefs(count, seed).values()
    shock, safety, unlikely = map(ideal.trials_to_believe, linked)
    likely_rule, unlikely_rule = ideal.examples_to_learn_rules(count, seed)
    rows = {
        "learns-in-a-dozen-trials": (
            "Trials until the ideal holds a sure link more likely than not, from a prior of 0.01.",
            shock,
            Expected(above=8, below=16),
        ),
        "ignores-uncorrelated": ("Its belief after 96 trials without a link.", unlinked[:, -1], Expected(below=0.05)),
        "learns-safety-signal": (
            "Trials to learn that the tone means no shock, less those to learn that it means one.",
            safety - shock,
            Expected(above=-2, below=2),
        ),
        "prior-sets-speed": ("Trials from a prior of 0.0001, less those from 0.01.", unlikely - shock, POSITIVE),
        "likely-rules-learned-first": (
            "Examples to learn that a third monkey avenges a bite, less those to learn that the bitten one does.",
            unlikely_rule - likely_rule,
            POSITIVE,
        ),
    }
    statements = {
        "blocking": "The response to B after AB has meant shock, if A alone also has, less that if it has not.",
        "overshadowing": "The response to B after AB has meant shock, less that after B alone has.",
        "habituation": "The response to B after it has been harmless, less that to a new B.",
        "learned-irrelevance": "The response to B after 6 pairings, if once unrelated to shocks, less if new.",
    }
    rows |= {
        name: (statements[name], own - control, NEGATIVE)
        for name, (own, control) in ideal.cue_experiments(count, seed).items()
    }
    for name, (text, values, expected) in rows.items():
        yield Claim(name, text, mean_estimate(values), expected)


def _of_rules(results: Mapping[str, Results]) -> Iterator[Claim]:
    rescorla, mackintosh, backprop = results["rules"].runs_by_cell()
    for name, text, runs, expected in (
        (
            "rescorla-wagner-efficient",
            "E of Rescorla and Wagner's rule, with evolved rates.",
            rescorla,
            Expected(above=0.6),
        ),
        ("mackintosh-efficient", "Likewise, of Mackintosh's.", mackintosh, Expected(above=0.6)),
        ("backprop-inefficient", "Likewise, of back-propagation from random weights.", backprop, Expected(below=0.3)),
        ("backprop-inheriting", "The same, if the first weights evolve too.", results["inherited-weights"].runs, None),
        (
            "backprop-always-linked",
            "From random weights, over 12 trials in which the tone nearly always matters.",
            results["linked"].runs_by_cell()[1],
            None,
        ),
        (
            "rescorla-wagner-always-linked",
            "Rescorla and Wagner's rule on those.",
            results["linked"].runs_by_cell()[0],
            None,
        ),
    ):
        yield Claim(name, text, mean_estimate(runs["efficiency"]), expected)
    rates = mean_estimate(results["rules"].champions(finished_among(results["rules"], backprop["run"])).stacked.rate)
    yield Claim("backprop-rate", "The learning rate that evolves for back-propagation.", rates)


def _of_networks(results: Mapping[str, Results], seed: int) -> Iterator[Claim]:
    each = pd.DataFrame({name: results[name].runs["efficiency"] for name in _TASKS})
    yield Claim(
        "evolution-nears-optimum",
        "Networks' mean E over the six tasks.",
        mean_estimate(each.mean(axis=1, skipna=False)),
        Expected(above=0.8),
    )
    for name in _TASKS:
        yield Claim(f"nears-optimum-{name}", f"Their E on {name}.", mean_estimate(each[name]), Expected(above=0.8))
    evolved, founders = analysis.readability(results["interception"], seed)
    yield Claim(
        "representation-emerges",
        "R² of the ideal's estimate of place or of velocity, whichever is worse, as read from the hidden state in "
        "interception: champions less random networks.",
        mean_estimate(evolved - founders),
        POSITIVE,
    )
    yield Claim("representation-read", "That R² itself, for champions.", mean_estimate(evolved))


def _of_evolution(results: Mapping[str, Results], count: int, seed: int) -> Iterator[Claim]:
    to_best, to_any = analysis.largest_falls(analysis.fitness_along_lines(count, seed))
    statement = "The largest fall in fitness on the line from random genes to the best, in a random problem."
    yield Claim("no-local-maxima", statement, mean_estimate(to_best), Expected(below=1e-9))
    yield Claim(
        "falls-on-other-lines", "The control: the same, on a line to other random genes.", mean_estimate(to_any)
    )
    for size, ratios in zip(_POPULATIONS, analysis.speed_against_limit(results["speed"]).T, strict=True):
        name = "speed-limit" + f"-{size}" * (size != _POPULATIONS[-1])
        statement = f"Bits gained a generation by a sexual population of {size:,}, as a share of X/20."
        yield Claim(name, statement, mean_estimate(ratios), Expected(below=1))
    still, slowly, *_, quickly = results["moving"].runs_by_cell()
    statement = "E in burrow when the signs' meaning cycles every 20 generations, less that when it takes 2,000."
    yield Claim("moving-optimum-lags", statement, paired_difference(quickly, slowly, "efficiency"), NEGATIVE)
    statement = "E with that slowest cycle, less that in a habitat that stays still."
    yield Claim("moving-against-still", statement, paired_difference(slowly, still, "efficiency"))
