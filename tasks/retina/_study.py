from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, mean_estimate, new_figure, plot_histories, plot_means, proportion
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from ._figures import draw_picture, evolved_signals, response_to_tails, tail_responses
from ._task import Retina

_PATTERNS = 4
_RECEIVERS = {"coevolution": "Receivers accept or reject", "comparing": "They compare", "frozen": "One is frozen"}
_VERSIONS = "own", "symmetric", "uniform"


class HiddenPreferences(Study):
    """Does selection for recognition leave preferences for signals that were never met? (Enquist and Arak)"""

    def arms(self) -> Mapping[str, Arm]:
        def arm(**settings: object) -> Arm:
            return Arm(Retina, {"generations": 150 if self.quick else 1500, **settings})

        birds, two = arm(), arm(signal="pattern", signallers="two")
        patterns = {"pattern": range(1 if self.quick else _PATTERNS)}
        return {
            "birds": birds,
            "birds-drift": birds.under_drift(),
            "patterns": Arm(Retina, arm(signal="pattern").settings, sweep=patterns),
            "coevolution": arm(signallers="one"),
            "comparing": arm(signallers="one", comparing=True),
            "frozen": arm(signallers="one", frozen=True),
            "two-signals": two,
            "two-signals-drift": two.under_drift(),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [*_of_tails(results), *_of_symmetry(results["patterns"]), *_of_coevolution(results)]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        return {"symmetry": _symmetry(results["patterns"]).reset_index()}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        two = results["two-signals"]
        birds = {"Selection": results["birds"], "Drift": results["birds-drift"]}
        rows = {"Coevolving": (results["coevolution"], "signaller"), "Frozen": (results["frozen"], "signaller")}
        rows |= {"Accepted": (two, "signaller"), "Rejected": (two, "rival")}
        return [
            response_to_tails(birds, _finished_in_all(*birds.values())),
            _symmetry_figure(results["patterns"]),
            _tail_figure({title: results[arm] for arm, title in _RECEIVERS.items()}),
            evolved_signals(rows, _finished_in_all(results["coevolution"], results["frozen"], two)),
        ]


def _finished_in_all(*arms: Results) -> list[int]:
    return sorted(set.intersection(*(set(arm.finished) for arm in arms)))


def _of_tails(results: Mapping[str, Results]) -> list[Claim]:
    def gains(arm: str) -> "pd.Series[float]":
        drives = tail_responses(results[arm], results[arm].finished)["drive"]
        accepted = results[arm].task().tail
        own = np.abs(drives.columns.to_numpy(float) - accepted).argmin()
        return drives.iloc[:, int(own) + 1 :].mean(axis=1) - drives.iloc[:, int(own)]

    selected, drift = gains("birds"), gains("birds-drift")
    return [
        Claim(
            "recognition",
            "The share of runs whose champion answers the long tail 0.7 or more above the short one and nothing.",
            proportion(results["birds"].runs["recognition"].dropna() >= 0.7),
            Expected(above=0.75),
            "paper",
        ),
        Claim(
            "supernormal-tail",
            "The share of runs whose champion is driven harder by longer tails than by the one that it evolved for.",
            proportion(selected > 0),
            Expected(above=0.5),
            "paper",
        ),
        Claim(
            "supernormal-beyond-drift",
            "That gain in drive, less the one for the best networks that drift leaves.",
            mean_estimate(selected - drift),
            POSITIVE,
        ),
    ]


def versions(own: Float[np.ndarray, "rows columns"]) -> dict[str, Float[np.ndarray, "rows columns"]]:
    """A pattern, its mean with its mirror image, and itself faded to the same contrast as that."""
    symmetric = (own + own[:, ::-1]) / 2
    faded = own.mean() + (own - own.mean()) * symmetric.std() / own.std()
    return dict(zip(_VERSIONS, (own, symmetric, faded), strict=True))


@once_for_results
def _symmetry(results: Results) -> pd.DataFrame:
    """Each replicate's response to each version, averaged over the patterns, if its runs of all of them finished."""

    def stimuli(task: Any) -> dict[str, Any]:
        return {name: task.at_every_place(picture) for name, picture in versions(task.accepted).items()}

    answers = results.play(stimuli).query("output == 'response'").join(results.runs["replicate"], on="run")
    whole = answers[~answers["replicate"].isin(results.runs["replicate"][results.failed])]
    return whole.pivot_table("response", "replicate", "stimulus")[list(_VERSIONS)]


def _of_symmetry(results: Results) -> list[Claim]:
    responses = _symmetry(results)
    return [
        Claim(
            "symmetry-preference",
            "The response to a pattern made symmetric, less that to the asymmetric one that networks evolved for.",
            mean_estimate(responses["symmetric"] - responses["own"]),
            POSITIVE,
            "paper",
        ),
        Claim(
            "symmetry-beyond-uniformity",
            "The same, less the response to the asymmetric one faded to be as uniform (after Bullock and Cliff).",
            mean_estimate(responses["symmetric"] - responses["uniform"]),
            POSITIVE,
        ),
    ]


def _of_coevolution(results: Mapping[str, Results]) -> list[Claim]:
    def last(arm: str, name: str) -> Float[np.ndarray, " runs"]:
        return np.asarray(results[arm].history[name][:, -1])

    def apart(arm: str) -> "pd.Series[float]":
        means = [
            [results[arm].population_genes(run, role=role)["signal"].mean(0) for run in results[arm].finished]
            for role in ("signaller", "rival")
        ]
        return pd.Series(np.abs(np.subtract(means[0], means[1])).mean((1, 2)), results[arm].finished)

    def extremity(arm: str) -> Float[np.ndarray, " runs"]:
        return np.asarray((last(arm, "signaller.mean_extremity") + last(arm, "rival.mean_extremity")) / 2)

    start = results["coevolution"].task().tail
    coevolving, comparing, frozen = (mean_estimate(last(arm, "signaller.mean_tail") - start) for arm in _RECEIVERS)
    growth = "Pixels by which the mean tail grows against its survival cost, with coevolving receivers."
    return [
        Claim("coevolution-exaggerates", growth, coevolving, POSITIVE, "paper"),
        Claim(
            "greatest-exaggeration",
            "The same, at its peak.",
            mean_estimate(
                results["coevolution"].history["signaller.mean_tail"].max("generation", skipna=False) - start
            ),
        ),
        Claim(
            "comparing-exaggerates",
            "The growth if receivers compare signallers, and do not just accept them.",
            comparing,
            POSITIVE,
        ),
        Claim("frozen-does-not-exaggerate", "The growth before a frozen, unselected receiver.", frozen, NEGATIVE),
        Claim(
            "antithesis",
            "The mean difference in grey between two coevolving signals, less that under drift.",
            mean_estimate(apart("two-signals") - apart("two-signals-drift")),
            POSITIVE,
            "paper",
        ),
        Claim(
            "antithesis-extremes",
            "Their pixels' distance from mid-grey, where 1 is black or white, less that under drift.",
            mean_estimate(extremity("two-signals") - extremity("two-signals-drift")),
            POSITIVE,
            "paper",
        ),
    ]


def _symmetry_figure(results: Results) -> Illustration:
    figure, responses = new_figure(2.6), _symmetry(results)
    *pictures, means = figure.subplots(1, 4, width_ratios=(1, 1, 1, 2.2))
    for panel, (name, picture) in zip(pictures, versions(results.task().accepted).items(), strict=True):
        draw_picture(panel, picture)
        panel.set_title(name.capitalize())
    means.plot(responses.to_numpy().T, color="0.85", linewidth=0.6)
    plot_means(means, range(3), responses, marker="o")
    means.set(xticks=range(3), xticklabels=[name.capitalize() for name in _VERSIONS], ylabel="Response (0 to 1)")
    caption = (
        "The first pattern that networks evolved to accept, and its two test versions. Right, each replicate's "
        "responses over all the patterns, and their means with 95 % intervals."
    )
    return Illustration("Symmetry and uniformity", caption, figure)


def _tail_figure(groups: Mapping[str, Results]) -> Illustration:
    figure = new_figure()
    axes = figure.subplots()
    for (label, results), colour in zip(groups.items(), COLOURS, strict=False):
        plot_histories(axes, results, "signaller.mean_tail", color=colour).set_label(label)
    axes.set(xlabel="Generation", ylabel="Mean tail (pixels)", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=3)
    return Illustration("Tails over generations", "Each line is one run's population of signallers.", figure)
