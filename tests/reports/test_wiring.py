import itertools

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from evojax_sensory.networks import Elman, Recurrent, edit, lesion
from evojax_sensory.reports import COLOURS, draw_wiring
from evojax_sensory_tasks.path_integration._published import published_network
from tests.networks.test_inside import filled, made


def drawn(network, inches=3.5):
    figure = Figure((inches, inches), layout="constrained")
    axes = figure.subplots()
    draw_wiring(axes, network)
    FigureCanvasAgg(figure).draw()
    return axes


def labels_of(axes):
    ticks = axes.get_xticklabels() + axes.get_yticklabels() if axes.axison else []
    return [label for label in [*axes.texts, *ticks] if label.get_visible() and label.get_text()]


@pytest.mark.parametrize(
    "network",
    [published_network, lambda: made(Recurrent, 3, 3, 2), lambda: made(Elman, 60, 12, 12, 1)],
    ids=["wired", "diagram", "matrix"],
)
def test_no_label_overprints_another(network):
    boxes = [label.get_window_extent() for label in labels_of(drawn(network()))]
    assert len(boxes) > 12
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_a_diagram_shows_signs_and_strengths():
    network = filled(made(Recurrent, 1, 1, 1), [[[1]], [0], [[-4]], [[2]], [0]])
    axes = drawn(network)
    arrows = sorted(axes.patches, key=lambda arrow: arrow.get_linewidth())
    blue, red = (colour.lower() for colour in COLOURS[:2])
    assert [to_hex(arrow.get_edgecolor()) for arrow in arrows] == [blue, blue, red]
    assert {label.get_text() for label in labels_of(axes)} == {"I1", "H1", "O1", "1", "−4", "2"}


def test_a_matrix_has_each_weight_where_its_names_are():
    axes = drawn(lesion(edit(made(Elman, 6, 4, 4, 1), weights={"C2->F3": 9.0}), "F1"))
    columns = [label.get_text() for label in axes.get_xticklabels()]
    rows = [label.get_text() for label in axes.get_yticklabels()]
    assert axes.images[0].get_array()[rows.index("F3"), columns.index("C2")] == 9
    assert "F1" not in rows + columns
