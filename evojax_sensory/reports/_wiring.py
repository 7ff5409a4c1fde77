"""The wiring of any network: as a diagram, or as a matrix where its links are too many to follow."""

from typing import TYPE_CHECKING, Literal

from matplotlib.axes import Axes

from ..errors import unknown_name
from ._wiring_diagram import draw_diagram
from ._wiring_matrix import draw_matrix

_MOST_LINKS_IN_A_DIAGRAM = 40
_STYLES = "auto", "diagram", "matrix"

if TYPE_CHECKING:
    from ..networks import Link, Unit


def draw_wiring(axes: Axes, animal: object, style: Literal["auto", "diagram", "matrix"] = "auto") -> None:
    """Draw a network, or the one that an animal holds. Blue links excite, and red ones inhibit.

    Of a `CTRNN` or a `ModCTRNN`, only the `working_links` are drawn.

    Args:
        style: a "diagram" has a row for each layer, and wider lines for stronger links. A "matrix" has a cell for each
            link. "auto" is a diagram of up to 40 links.
    """
    # A report of a task without networks should not wait for them to be imported.
    from ..networks import AbstractContinuous, network_in

    if style not in _STYLES:
        raise unknown_name("style of wiring", style, _STYLES)
    network = network_in(animal)
    units = network.units()
    is_continuous = isinstance(network, AbstractContinuous)
    if isinstance(network, AbstractContinuous):
        links = network.working_links()
        units = _without_idle_interneurons(units, links)
    else:
        links = network.links()

    if style == "matrix" or (style == "auto" and len(links) > _MOST_LINKS_IN_A_DIAGRAM):
        draw_matrix(axes, units, links)
    else:
        draw_diagram(axes, units, links, with_list=is_continuous)


def _without_idle_interneurons(units: list["Unit"], links: list["Link"]) -> list["Unit"]:
    sources = {link.source for link in links}
    return [unit for unit in units if unit.layer != "interneuron" or unit.name in sources]
