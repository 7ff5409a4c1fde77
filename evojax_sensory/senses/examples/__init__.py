"""Labelled examples as vectors: reading them from pictures, sounds or tables, and drawing them in a lifetime."""

from ._components import Components as Components, principal_axes as principal_axes
from ._drawing import draw_rows as draw_rows, held_out as held_out
from ._example_files import read_labelled_images as read_labelled_images, read_labelled_sounds as read_labelled_sounds
from ._example_tables import read_examples as read_examples
from ._examples import Examples as Examples
from ._labelled import Labelled as Labelled, paired as paired
