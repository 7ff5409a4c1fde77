import shutil

from matplotlib.figure import Figure

from evojax_sensory import Illustration
from evojax_sensory.reports import Page, write_page


def test_a_page_removes_the_figures_of_the_last_one_and_no_other_file(tmp_path):
    def write(titles, figure_format):
        caption = "Saved as figures/09-mine.svg.</figcaption>"
        figures = [Illustration(title, caption, Figure()) for title in titles]
        write_page(Page("", "", figures=figures), tmp_path, figure_format)
        return sorted(path.name for path in (tmp_path / "figures").iterdir())

    assert write(["Ear", "Eye"], "pdf") == ["01-ear.pdf", "01-ear.svg", "02-eye.pdf", "02-eye.svg"]
    shutil.copy(tmp_path / "figures/01-ear.svg", tmp_path / "figures/09-mine.svg")
    assert write(["Eye"], "svg") == ["01-eye.svg", "09-mine.svg"]
