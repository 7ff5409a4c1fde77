"""Lines that draw themselves. The SVG does that by its own means, so there are no frames, and a PDF is still."""

import re

from matplotlib.lines import Line2D

_MARK = "animated-line"
_MARKED_PATH = re.compile(rf'(?P<opening><g id="{_MARK}">\s*<path )(?P<attributes>d="(?P<route>[^"]*)"[^>]*)/>')
_TIMING = 'dur="10s" repeatCount="indefinite"'


def animate(line: Line2D) -> None:
    """Have a dot travel along the line, at a steady pace, and draw it."""
    line.set_gid(_MARK)


def set_in_motion(svg: bytes) -> bytes:
    """Add the animation to each line that `animate` has marked."""
    return _MARKED_PATH.sub(_animated, svg.decode()).encode()


def _animated(path: re.Match[str]) -> str:
    """The line becomes one dash as long as itself, which slides into place."""
    dash = 'pathLength="1" stroke-dasharray="1"'
    sliding = f'<animate attributeName="stroke-dashoffset" from="1" to="0" {_TIMING}/>'
    dot = f'<circle r="2.5"><animateMotion path="{path["route"]}" {_TIMING}/></circle>'
    return f"{path['opening']}{dash} {path['attributes']}>{sliding}</path>{dot}"
