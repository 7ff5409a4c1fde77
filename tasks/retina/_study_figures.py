"""The figures that only the study `hidden-preferences` has."""

from collections.abc import Mapping

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, new_figure, plot_histories, plot_means

from ._analysis import Versions, responses_to_versions
from ._task import Retina


def symmetry(results: Results) -> Illustration:
    task: Retina = results.task()
    responses = responses_to_versions(results)
    titles = [name.capitalize() for name in Versions._fields]

    figure = new_figure(2.6)
    *pictures, means = figure.subplots(1, 4, width_ratios=(1, 1, 1, 2.2))
    for panel, picture, title in zip(pictures, Versions.of(task.accepted), titles, strict=True):
        task.draw_picture(panel, picture)
        panel.set_title(title)
    means.plot(responses.to_numpy().T, color="0.85", linewidth=0.6)
    plot_means(means, range(len(titles)), responses, marker="o")
    means.set(xticks=range(len(titles)), xticklabels=titles, ylabel="Response (0 to 1)")
    caption = (
        "The first pattern that networks evolved to accept, and its two test versions. Right, each replicate's "
        "responses over all the patterns, and their means with 95 % intervals."
    )
    return Illustration("Symmetry and uniformity", caption, figure)


def tails_over_generations(groups: Mapping[str, Results]) -> Illustration:
    figure = new_figure()
    axes = figure.subplots()
    for (label, results), colour in zip(groups.items(), COLOURS, strict=False):
        first_line = plot_histories(axes, results, "signaller.mean_tail", color=colour)
        first_line.set_label(label)
    axes.set(xlabel="Generation", ylabel="Mean tail (pixels)", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=3)
    return Illustration("Tails over generations", "Each line is one run's population of signallers.", figure)
