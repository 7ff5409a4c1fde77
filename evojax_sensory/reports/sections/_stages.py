"""How long the runs of a staged history spent in each stage."""

import numpy as np

from ...experiments.results import Results
from ...task import Illustration
from .._style import COLOURS, new_figure

_MOST_RUNS = 100


def stage_figures(results: Results) -> list[Illustration]:
    if "stages_left" not in results.runs:
        return []
    spent = results.generations_in_stages().loc[results.finished]
    figure = new_figure()
    axes = figure.subplots()
    stages = np.arange(1, spent.shape[1] + 1)
    axes.plot(stages, spent.to_numpy()[:_MOST_RUNS].T, color="0.75", linewidth=0.6, marker=".", markersize=3)
    axes.plot(stages, spent.median(), color=COLOURS[0], marker="o")
    axes.set(xlabel="Stage", ylabel="Generations to the criterion", xlim=(0.5, len(stages) + 0.5), ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    passed_by = ", ".join(str(count) for count in spent.count())
    caption = (
        "The generations that each run (grey) spent in each stage, and the median of those that passed it. Of "
        f"{len(spent)} runs, the stages were passed by {passed_by}."
    )
    return [Illustration("Generations in each stage", caption, figure)]
