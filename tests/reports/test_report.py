import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from evojax_sensory import Illustration, InputError, Notice, evolve, load, report
from evojax_sensory.experiments import Runner, design_experiment
from evojax_sensory.reports import Page, comparable_runs, own_drawings, write_page
from evojax_sensory.reports._curves import learning_curves
from evojax_sensory.reports._outcomes import sweep_figures
from evojax_sensory.reports._report import _outcomes, _warnings
from tests.toys import Peak

TEXTS = ["<script>document.title = 'pwned'</script>", r"""=1+1 "a" 'b' $(c) $\d$"""]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    sweep = {"target": [0.0, 2.0, 9.0], "label": TEXTS}
    return evolve(Peak(), sweep=sweep, generations=6, replicates=4, out=tmp_path_factory.mktemp("swept"))


def test_figures_show_the_tables_numbers_with_units(swept):
    against, _, heat_map = (each.figure.axes[0] for each in sweep_figures(swept))
    means = swept.runs.groupby("target")["fitness"].mean()
    np.testing.assert_allclose(against.lines[0].get_xydata(), np.c_[means.index, means])
    assert against.get_xlabel() == "target (mV)"
    np.testing.assert_allclose(heat_map.images[0].get_array(), [means, means])
    curve = learning_curves(swept)[0].figure.axes[0].lines[4]
    np.testing.assert_allclose(curve.get_ydata(), swept.history["best_fitness"][4::6].median("run"), rtol=1e-6)


def test_users_text_stays_text_in_the_tables(swept):
    assert pd.read_csv(swept.folder / "runs.csv")["label"][:2].tolist() == [TEXTS[0], f"'{TEXTS[1]}"]
    assert swept.runs["label"][:2].tolist() == swept.history["label"][:2].to_numpy().tolist() == TEXTS


def test_the_page_stands_alone_in_a_browser_and_runs_nothing(swept, tmp_path):
    if not (browser := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    # Alone in a folder, and without its policy against scripts, so that only escaping protects it.
    page = re.sub("<meta http-equiv[^>]*>", "", (swept.folder / "report.html").read_text())
    drawn = "[...document.images].filter(image => image.naturalWidth).length"
    count = f"<script>onload = () => document.title += ', ' + {drawn} + ' drawn'</script>"
    (tmp_path / "page.html").write_text(page + count)
    options = "headless dump-dom disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    options += " disable-component-update"
    options = [f"--{name}" for name in options.split()] + ["--no-sandbox"] * (os.geteuid() == 0)
    arguments = [browser, *options, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "page.html").as_uri()]
    shown = subprocess.run(arguments, capture_output=True, text=True, timeout=120).stdout
    assert "<title>Peak, 5 drawn</title>" in shown
    assert "&lt;script&gt;document.title" in shown


def test_figures_are_saved_as_svg_or_pdf_even_without_the_task(swept, tmp_path):
    with pytest.warns(Notice, match="own figures are left out"):
        report(load(swept.save(tmp_path)), figure_format="pdf")
    for suffix, start in {"svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert [path.read_bytes().startswith(start) for path in tmp_path.glob(f"figures/*.{suffix}")] == [True] * 5


@pytest.mark.parametrize("generations", [0, 1])
def test_the_smallest_experiment_has_a_report(tmp_path, generations):
    evolve(Peak(), generations=generations, population=2, replicates=1, out=tmp_path)
    assert "fitness" in (tmp_path / "report.html").read_text()


def test_a_page_removes_the_figures_of_the_last_one_and_no_other_file(tmp_path):
    def write(titles, figure_format):
        caption = "Saved as figures/09-mine.svg.</figcaption>"
        figures = [Illustration(title, caption, Figure()) for title in titles]
        write_page(Page("", "", [], [], figures, []), tmp_path, figure_format)
        return sorted(path.name for path in (tmp_path / "figures").iterdir())

    assert write(["Ear", "Eye"], "pdf") == ["01-ear.pdf", "01-ear.svg", "02-eye.pdf", "02-eye.svg"]
    shutil.copy(tmp_path / "figures/01-ear.svg", tmp_path / "figures/09-mine.svg")
    assert write(["Eye"], "svg") == ["01-eye.svg", "09-mine.svg"]


def with_bad_mathematics():
    figure = Figure()
    figure.suptitle(r"$\nonsense$")
    return [Illustration("Tuning", "", figure)]


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: None, "must return a list of Illustration"),
        (lambda: [Figure()], "must return a list of Illustration"),
        (with_bad_mathematics, "'Tuning' cannot be drawn"),
    ],
)
def test_a_fault_in_a_tasks_figures_has_its_file_and_line(draw, cause):
    class Misdrawn(Peak):
        def report_figures(self, results, runs):
            return draw()

    with pytest.raises(InputError, match=rf"(?s)test_report\.py, line \d+\).*{cause}"):
        own_drawings(Misdrawn(), "svg", None, [])


def test_runs_that_ended_in_different_stages_are_not_averaged_together(tmp_path):
    staged = {"stages": {"target": [0.0, 100.0]}, "criterion": "mean_weather>0"}
    Runner(design_experiment(Peak, generations=1, population=4, replicates=8, **staged), tmp_path).run()
    results = load(tmp_path)
    moved_on = (results.history["mean_weather"][:, 0] > 0).to_numpy()
    assert 0 < moved_on.sum() < 8
    assert comparable_runs(results)["run"].tolist() == np.flatnonzero(moved_on).tolist()
    last, first = _outcomes(results).rows
    assert (last[:2], first[:2]) == (["0", str(moved_on.sum())], ["1", str((~moved_on).sum())])
    assert float(last[2].split()[0]) < -9000 < -10 < float(first[2].split()[0])

    results.runs.loc[0, "luck"] = np.nan
    assert "no finite luck" in _warnings(results)[-1]
