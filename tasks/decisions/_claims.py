"""The claims of the yardstick study. Each states its hypothesis, and then the statistic that tests it."""

from collections.abc import Mapping, Sequence

import jax.random as jr
import pandas as pd

from evojax_sensory import Results
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Claim, Expected, finished_among

from ._ant_width import width_of_worth
from ._ideal_learning import cue_experiments, examples_to_learn_rules, learning_curves, trials_to_believe
from ._limits import fitness_along_lines, largest_falls, speed_against_limit
from ._representation import readability
from ._tracking import DeadReckoning

# Worden's bands of the efficiency E (§68, §72).
_NEAR_IDEAL = Expected(above=0.8)
_EFFICIENT = Expected(above=0.6)
_INEFFICIENT = Expected(below=0.3)


def of_the_ant(samples: int, seed: int) -> Claim:
    widths = [width_of_worth(DeadReckoning(), key) for key in jr.split(jr.key(seed), samples)]
    return Claim(
        "ant-width",
        "The worth of an ant's run home peaks with a width of about 4 m. The standard deviation of F in m, found by "
        "sampling; it is 4.119 exactly, and the paper prints 4.2.",
        mean_estimate(widths),
        Expected(above=4, below=4.25),
        origin="paper",
    )


def of_ideal_learning(animals: int, seed: int) -> list[Claim]:
    curves = learning_curves(animals, seed)
    trials_for_shock = trials_to_believe(curves.shock)
    trials_for_safety = trials_to_believe(curves.safety)
    trials_if_unlikely = trials_to_believe(curves.unlikely)
    examples = examples_to_learn_rules(animals, seed)
    return [
        Claim(
            "learns-in-a-dozen-trials",
            "The ideal learns a sure link in about a dozen trials. Trials until it holds the link more likely than "
            "not, from a prior of 0.01.",
            mean_estimate(trials_for_shock),
            Expected(above=8, below=16),
        ),
        Claim(
            "ignores-uncorrelated",
            "The ideal ignores a tone that is unrelated to shocks. Its belief in a link after 96 such trials.",
            mean_estimate(curves.unlinked[:, -1]),
            Expected(below=0.05),
        ),
        Claim(
            "learns-safety-signal",
            "The ideal learns a sign of safety as fast as a sign of danger. Trials to learn that the tone means no "
            "shock, minus trials to learn that it means a shock.",
            mean_estimate(trials_for_safety - trials_for_shock),
            Expected(above=-2, below=2),
        ),
        Claim(
            "prior-sets-speed",
            "A less likely link takes longer to learn. Trials from a prior of 0.0001, minus trials from 0.01.",
            mean_estimate(trials_if_unlikely - trials_for_shock),
            POSITIVE,
        ),
        Claim(
            "likely-rules-learned-first",
            "A likelier social rule is learned sooner. Examples to learn that a third monkey avenges a bite, minus "
            "examples to learn that the bitten one does.",
            mean_estimate(examples.unlikely_rule - examples.likely_rule),
            POSITIVE,
        ),
    ]


def of_several_cues(animals: int, seed: int) -> list[Claim]:
    statements = {
        "blocking": (
            "A cue A that predicts shocks by itself blocks learning about B. The ideal's response to B after AB and "
            "also A alone have meant shock, minus its response after only AB has."
        ),
        "overshadowing": (
            "A cue is learned less well in company. The ideal's response to B after AB has meant shock, minus its "
            "response after B alone has."
        ),
        "habituation": (
            "A harmless cue comes to be ignored. The ideal's response to B after B has been harmless, minus its "
            "response to a new B."
        ),
        "learned-irrelevance": (
            "A cue that was once unrelated to shocks is slow to be learned. The ideal's response to such a B after 6 "
            "pairings with shock, minus its response to a new B after as many."
        ),
    }
    return [
        Claim(name, statements[name], mean_estimate(responses.experiment - responses.control), NEGATIVE)
        for name, responses in cue_experiments(animals, seed).items()
    ]


def of_rules(rules: Results, inheriting: Results, always_linked: Results) -> list[Claim]:
    rescorla_wagner, mackintosh, backprop = rules.runs_by_cell()
    linked_rescorla_wagner, linked_backprop = always_linked.runs_by_cell()
    backprop_champions = rules.champions(finished_among(rules, backprop["run"]))
    return [
        Claim(
            "rescorla-wagner-efficient",
            "Rescorla and Wagner's rule is efficient. Its efficiency E on conditioning, with evolved rates.",
            mean_estimate(rescorla_wagner["efficiency"]),
            _EFFICIENT,
        ),
        Claim(
            "mackintosh-efficient",
            "Mackintosh's rule is efficient. Its E on conditioning, with evolved rates.",
            mean_estimate(mackintosh["efficiency"]),
            _EFFICIENT,
        ),
        Claim(
            "backprop-inefficient",
            "Back-propagation is inefficient. Its E on conditioning, from random weights and with an evolved rate.",
            mean_estimate(backprop["efficiency"]),
            _INEFFICIENT,
        ),
        Claim(
            "backprop-inheriting",
            "Does it help back-propagation to inherit its first weights? Its E when those evolve too.",
            mean_estimate(inheriting.runs["efficiency"]),
        ),
        Claim(
            "backprop-always-linked",
            "How does back-propagation do when it must learn fast? Its E from random weights, over 12 trials in "
            "which the tone nearly always matters.",
            mean_estimate(linked_backprop["efficiency"]),
        ),
        Claim(
            "rescorla-wagner-always-linked",
            "How does Rescorla and Wagner's rule do when it must learn fast? Its E over the same 12 trials.",
            mean_estimate(linked_rescorla_wagner["efficiency"]),
        ),
        Claim(
            "backprop-rate",
            "How fast does back-propagation evolve to learn? The champions' learning rate.",
            mean_estimate(backprop_champions.stacked.rate),
        ),
    ]


def of_networks(results_by_task: Mapping[str, Results]) -> list[Claim]:
    efficiencies = pd.DataFrame({task: results.runs["efficiency"] for task, results in results_by_task.items()})
    overall = Claim(
        "evolution-nears-optimum",
        "Evolved networks come near to the ideal. Their mean E over the six tasks.",
        mean_estimate(efficiencies.mean(axis=1, skipna=False)),
        _NEAR_IDEAL,
    )
    by_task = [
        Claim(
            f"nears-optimum-{task}",
            f"Evolved networks come near to the ideal on {task}. Their E on that task.",
            mean_estimate(efficiencies[task]),
            _NEAR_IDEAL,
        )
        for task in results_by_task
    ]
    return [overall, *by_task]


def of_representation(interception: Results, seed: int) -> list[Claim]:
    r_squared = readability(interception, seed)
    return [
        Claim(
            "representation-emerges",
            "Networks that intercept come to represent the ideal's estimate of place and velocity. R² for the worse "
            "of the two, read linearly from the hidden state: champions minus random networks.",
            mean_estimate(r_squared.champions - r_squared.founders),
            POSITIVE,
        ),
        Claim(
            "representation-read",
            "How well can that estimate be read from champions? Their R² itself.",
            mean_estimate(r_squared.champions),
        ),
    ]


def of_local_maxima(problems: int, seed: int) -> list[Claim]:
    lines = fitness_along_lines(problems, seed)
    return [
        Claim(
            "no-local-maxima",
            "If F is linear in the genes, fitness has no local maxima. The largest fall in fitness on the line from "
            "random genes to the best, in a random problem.",
            mean_estimate(largest_falls(lines.to_best)),
            Expected(below=1e-9),
        ),
        Claim(
            "falls-on-other-lines",
            "As a control, does fitness fall on other lines? The largest fall on a line to other random genes.",
            mean_estimate(largest_falls(lines.to_random)),
        ),
    ]


def of_speed(bit_matching: Results, populations: Sequence[int]) -> list[Claim]:
    speeds = speed_against_limit(bit_matching)
    return [
        Claim(
            "speed-limit" if size == max(populations) else f"speed-limit-{size}",
            f"A sexual population of {size:,} gains under X/20 bits a generation, if survival varies by X %. The "
            "bits that it gains, as a share of that limit.",
            mean_estimate(speeds[:, cell]),
            Expected(below=1),
        )
        for cell, size in enumerate(populations)
    ]


def of_a_moving_optimum(burrow: Results) -> list[Claim]:
    still, slowest, *_, fastest = burrow.runs_by_cell()
    return [
        Claim(
            "moving-optimum-lags",
            "Evolution lags behind a habitat that changes fast. E in burrow when the signs' meaning cycles every 20 "
            "generations, minus E when a cycle takes 2,000.",
            paired_difference(fastest, slowest, "efficiency"),
            NEGATIVE,
        ),
        Claim(
            "moving-against-still",
            "Does slow change cost anything? E when a cycle takes 2,000 generations, minus E in a still habitat.",
            paired_difference(slowest, still, "efficiency"),
        ),
    ]
