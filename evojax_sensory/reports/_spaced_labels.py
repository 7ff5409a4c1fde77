"""Labels that keep clear of one another, whatever size their figure is given."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.transforms import Bbox

_CLEARANCE = 1.5  # points around each label


class SpacedLabels(Artist):
    """When the axes are drawn, each label in turn takes the first of its places that is free, or else is hidden."""

    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._labels: list[tuple[Text, Sequence[tuple[float, float]]]] = []
        self.set_zorder(-1)  # so that its turn comes before the labels'
        self.set_in_layout(False)
        axes.add_artist(self)

    def add(self, label: Text, places: Sequence[tuple[float, float]]) -> None:
        label.set_in_layout(False)
        self._labels.append((label, places))

    def draw(self, renderer: RendererBase) -> None:
        clearance = float(renderer.points_to_pixels(_CLEARANCE))  # type: ignore[arg-type]
        taken: list[Bbox] = []
        for label, places in self._labels:
            label.set_visible(True)
            for place in places:
                label.set_position(place)
                box = label.get_window_extent(renderer).padded(clearance)
                if box.count_overlaps(taken) == 0:
                    taken.append(box)
                    break
            else:
                label.set_visible(False)
