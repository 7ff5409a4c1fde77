"""Lines that draw themselves. The SVG does that by its own means, so there are no frames, and a PDF is still."""

import re

from matplotlib.lines import Line2D

_MARK = "animated-line"
_DRAWN = re.compile(rf'(<g id="{_MARK}">\s*<path )(d="([^"]*)"[^>]*)/>'.encode())
_TIMING = b'dur="10s" repeatCount="indefinite"'


def animate(line: Line2D) -> None:
    """Have a dot travel along the line, at a steady pace, and draw it."""
    line.set_gid(_MARK)


def set_in_motion(svg: bytes) -> bytes:
    drawing = rb'pathLength="1" stroke-dasharray="1" \2><animate attributeName="stroke-dashoffset" from="1" to="0" '
    dot = rb'/></path><circle r="2.5"><animateMotion path="\3" '
    return _DRAWN.sub(rb"\1" + drawing + _TIMING + dot + _TIMING + b"/></circle>", svg)
