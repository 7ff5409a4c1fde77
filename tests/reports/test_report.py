import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from evojax_sensory import Notice, evolve, load, report
from evojax_sensory.reports.sections import fitness_figures, sweep_figures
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
    curve = fitness_figures(swept)[0].figure.axes[0].lines[4]
    np.testing.assert_allclose(curve.get_ydata(), swept.history["best_fitness"][4::6].median("run"), rtol=1e-6)


def test_users_text_stays_text_in_the_tables(swept):
    assert pd.read_csv(swept.folder / "runs.csv")["label"][:2].tolist() == [TEXTS[0], f"'{TEXTS[1]}"]
    assert swept.runs["label"][:2].tolist() == swept.history["label"][:2].to_numpy().tolist() == TEXTS


def test_the_page_stands_alone_in_a_browser_and_runs_nothing(swept, tmp_path):
    browser = shutil.which("chromium")
    if browser is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs chromium")
    # Alone in a folder, and without its policy against scripts, so that only escaping protects it.
    page = re.sub("<meta http-equiv[^>]*>", "", (swept.folder / "report.html").read_text())
    drawn = "[...document.images].filter(image => image.naturalWidth).length"
    count = f"<script>onload = () => document.title += ', ' + {drawn} + ' drawn'</script>"
    (tmp_path / "page.html").write_text(page + count)
    options = "headless dump-dom disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    options += " disable-component-update"
    options = [f"--{name}" for name in options.split()]
    if os.geteuid() == 0:
        options.append("--no-sandbox")
    arguments = [browser, *options, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "page.html").as_uri()]
    shown = subprocess.run(arguments, capture_output=True, text=True, timeout=120).stdout
    assert "<title>Peak, 5 drawn</title>" in shown
    assert "&lt;script&gt;document.title" in shown


def test_figures_are_saved_as_svg_or_pdf_even_without_the_task(swept, tmp_path):
    with pytest.warns(Notice, match="own figures are left out"):
        report(load(swept.save(tmp_path)), figure_format="pdf")
    for suffix, start in {"svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert [path.read_bytes().startswith(start) for path in tmp_path.glob(f"figures/*.{suffix}")] == [True] * 5


def test_edits_to_a_table_change_no_later_report(swept, tmp_path):
    results = load(swept.save(tmp_path), task=Peak)
    runs = results.runs
    runs["fitness"] = 0.0
    runs["added"] = 1.0
    history = results.history
    history["best_fitness"] = -history["best_fitness"]
    assert report(results).read_text() == (swept.folder / "report.html").read_text()


@pytest.mark.parametrize("generations", [0, 1])
def test_the_smallest_experiment_has_a_report(tmp_path, generations):
    evolve(Peak(), generations=generations, population=2, replicates=1, out=tmp_path)
    assert "fitness" in (tmp_path / "report.html").read_text()
