"""The figures in the report of a run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import new_figure, panel_grid, plot_means, strongest_figure

from ._analysis import answers_to_tails
from ._task import Retina

_STRONGEST_SHOWN = 5
_SIGNALS_SHOWN = 8
_MOST_LINES = 64


class Population(NamedTuple):
    """The signallers or the rivals of an experiment."""

    results: Results
    role: str


def report_figures(task: Retina, results: Results, runs: Sequence[int]) -> list[Illustration]:
    if task.signallers != "none":
        populations = {role.capitalize(): Population(results, role) for role in task.partner_tasks()}
        return [evolved_signals(populations, runs)]
    strongest = strongest_figure(results, results.strongest(runs[:_STRONGEST_SHOWN], same_total=True))
    strongest = strongest._replace(caption=strongest.caption + " They hold no more light than the usual one.")
    if task.signal == "bird" and task.accept is None:
        return [response_to_tails({"": results}, runs), strongest]
    return [strongest]


def response_to_tails(groups: Mapping[str, Results], runs: Sequence[int]) -> Illustration:
    """The mean curves of each group, by label, over the single runs of the first."""
    answers = {label: answers_to_tails(results, runs) for label, results in groups.items()}
    first = next(iter(groups))
    task: Retina = groups[first].task(runs[0])
    outputs = {"response": "Response (0 to 1)", "drive": "Drive (its logit)"}

    figure, panels = panel_grid(len(outputs))
    for panel, (output, meaning) in zip(panels, outputs.items(), strict=True):
        single_runs = answers[first][output]
        panel.plot(single_runs.columns, single_runs.to_numpy()[:_MOST_LINES].T, color="0.85", linewidth=0.6)
        panel.axvline(task.short_tail, color="black", linewidth=0.8, linestyle=":", label="Rejected")
        panel.axvline(task.tail, color="black", linewidth=0.8, linestyle="--", label="Accepted")
        for label, tables in answers.items():
            plot_means(panel, tables[output].columns, tables[output], label=label)
        panel.set(xlabel="Tail (pixels)", ylabel=meaning)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        "Champions' answers to birds with any tail, at the places where the longest fits: single runs in grey, and "
        "means with 95 % intervals. They met only the two marked tails."
    )
    return Illustration("Response against tail length", caption, figure)


def evolved_signals(populations: Mapping[str, Population], runs: Sequence[int]) -> Illustration:
    """A row for each population, by label, and a column for each run."""
    runs = runs[:_SIGNALS_SHOWN]
    figure = new_figure(0.5 + 1.05 * len(populations))
    panels = figure.subplots(len(populations), len(runs), squeeze=False)
    for row, (label, (results, role)) in zip(panels, populations.items(), strict=True):
        for panel, run in zip(row, runs, strict=True):
            task: Retina = results.task(run)
            task.draw_picture(panel, results.champion(run, role=role).picture(task.side))
        row[0].set_ylabel(label, fontsize=8)
    for panel, run in zip(panels[0], runs, strict=True):
        panel.set_title(f"Run {run}")
    return Illustration("Evolved signals", "The champion signallers of the first runs, light on a dark ground.", figure)
