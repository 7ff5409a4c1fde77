from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, new_figure, plot_means
from evojax_sensory.senses.tables import CALL_COLUMNS
from evojax_sensory.senses.trees import CallSpace

from ._figures import draw_sonogram
from ._generalisation import Generalisation
from ._histories import is_ancestor
from ._phonotaxis import resampled_fits

_STYLES: dict[str, dict[str, Any]] = {
    "mimetic": {"color": COLOURS[0], "label": "Mimetic history", "marker": "o"},
    "mirrored": {"color": COLOURS[1], "label": "Mirrored history", "marker": "s"},
    "modern": {"color": "0.4", "label": "No history", "marker": "^"},
}
_MOST_STAGES, _MOST_NAMES = 6, 20
_INTERVALS = "Means over runs, with 95 % intervals."


def histories(results: Mapping[str, Results]) -> Illustration:
    tasks: dict[str, Any] = {history: results[history].task() for history in ("mimetic", "mirrored")}
    shown = np.unique(np.linspace(0, tasks["mimetic"].stage_count() - 1, _MOST_STAGES).round().astype(int))
    longest = max(task.call_steps.max() for task in tasks.values())
    figure = new_figure(3.8)
    panels = figure.subplots(2, len(shown), sharex=True, sharey=True)
    for row, (history, task) in zip(panels, tasks.items(), strict=True):
        for panel, stage in zip(row, shown, strict=True):
            image = draw_sonogram(panel, task.sonograms[stage, :longest], task)
            panel.set(ylabel=f"{history.capitalize()}\nFrequency (Hz)")
            panel.set_title(literal(task.call_names[stage].removeprefix("mirrored ")), fontsize=8)
            panel.label_outer()
    figure.colorbar(image, ax=panels, label="Amplitude")
    clade = "a synthetic clade" if task.tree is None else task.tree.name
    caption = (
        f"The call of each stage as the networks heard it, from the root of {clade} to the modern species. Above, the "
        "reconstructed ancestors. Below, the same path turned about the modern call. calls.csv has their parameters."
    )
    return Illustration("The two histories", caption, figure)


def call_space(results: Mapping[str, Results]) -> Illustration:
    tasks: dict[str, Any] = {history: results[history].task() for history in ("mimetic", "mirrored")}
    calls = tasks["mimetic"].named_calls()
    species = {name: call for name, call in calls.items() if not is_ancestor(name)}
    given = [each.name for each in CALL_COLUMNS if len({getattr(call, each.name) for call in species.values()}) > 1]
    space = CallSpace.of(list(species.values()), given or ["start_hz"])
    places = {name: np.append(space.place(call), 0)[:2] for name, call in calls.items()}
    figure = new_figure(3.6)
    axes = figure.subplots()
    for history, task in tasks.items():
        axes.plot(*np.transpose([places[name] for name in task.call_names]), **_STYLES[history])
    axes.plot(*np.transpose([places[name] for name in species]), "k.", label="Species")
    for number, name in enumerate(list(species)[:_MOST_NAMES]):
        axes.annotate(
            literal(name),
            tuple(places[name]),
            xytext=(5, 4 - 12 * (number % 3 == 0)),
            textcoords="offset points",
            fontsize=8,
        )
    first, second = np.append(space.explained, 0)[:2]
    axes.set(xlabel=f"First component ({first:.0%} of variance)", ylabel=f"Second ({second:.0%})")
    axes.margins(0.12)
    figure.legend(loc="outside upper center", ncols=3)
    caption = "The principal components of the species' standardised call parameters, and the two paths through them."
    return Illustration("The clade's call space", caption, figure)


def stage_lengths(results: Mapping[str, Results]) -> Illustration:
    figure = new_figure()
    axes = figure.subplots()
    last = results["mimetic"].task().stage_count()
    for shift, (history, each) in zip((-0.04, 0.04, 0), results.items(), strict=True):
        spent = each.generations_in_stages().loc[each.finished]
        first = last - each.task().stage_count() + 1
        plot_means(axes, first + shift + np.arange(spent.shape[1]), spent, **_STYLES[history])
    axes.set(xlabel="Stage (the last is the modern call)", ylabel="Generations to the criterion", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=3)
    least = results["mimetic"].manifest.schedule["criterion_generations"]
    caption = f"{_INTERVALS} The criterion must hold for {least} generations in a row, so no stage is shorter."
    return Illustration("How long each stage took", caption, figure)


def novel_calls(heard: Mapping[str, Generalisation]) -> Illustration:
    figure = new_figure(3.2)
    axes = figure.subplots()
    for shift, (history, each) in zip((-0.15, 0, 0.15), heard.items(), strict=True):
        responses = pd.concat([each.modern, each.novel], axis=1).iloc[:, :_MOST_NAMES]
        plot_means(axes, np.arange(responses.shape[1]) + shift, responses, linestyle="none", **_STYLES[history])
    axes.set_xticks(range(responses.shape[1]), map(literal, responses.columns), rotation=25, ha="right")
    axes.set(ylabel="Response (0 to 1)", ylim=(0, 1.03))
    figure.legend(loc="outside upper center", ncols=3)
    caption = f"Responses to the modern call, first, and to other species' calls, which no network met. {_INTERVALS}"
    return Illustration("Responses to novel calls", caption, figure)


def preference(heard: Mapping[str, Generalisation]) -> Illustration:
    figure = new_figure(3.2)
    times = 1000 * heard["modern"].series.columns.to_numpy(float)
    modern = times[len(times) // 2]
    titles = {"": "Whole ancestors", "-isolated": "Ancestors that differ in this time alone"}
    for panel, (suffix, title) in zip(figure.subplots(1, 2, sharey=True), titles.items(), strict=True):
        for history, style in _STYLES.items():
            plot_means(panel, times, heard.get(history + suffix, heard["modern"]).series, **style)
        panel.axvspan(modern, times[-1], color="0.93", zorder=0, label="The ancestors' side")
        panel.set(title=title, xlabel="Time to half frequency (ms)", ylabel="Response (0 to 1)", ylim=(0, 1.03))
        panel.label_outer()
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = f"One-choice tests with the modern call, changed only in this time, which is {modern:.0f} ms in it."
    return Illustration("Preference along time to half frequency", f"{caption} {_INTERVALS}", figure)


def females_and_networks(tests: Mapping[str, pd.DataFrame]) -> Illustration:
    figure = new_figure(2.9)
    panels = figure.subplots(1, len(tests), sharey=True)
    for panel, (history, table) in zip(panels, tests.items(), strict=True):
        means = table.groupby("test")[["predicted", "observed"]].mean()
        panel.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
        panel.plot(means["predicted"], means["observed"], linestyle="none", markersize=4, **_STYLES[history])
        panel.set(title=f"{_STYLES[history]['label']}: R² = {resampled_fits(table)[0]:.2f}", xlabel="Networks")
    panels[0].set(ylabel="Share of females")
    caption = "A point for each of your tests. R² has the sign of the correlation. females.csv has every run."
    return Illustration("Females against networks", caption, figure)
