"""The `evojax-sensory` command. It parses, calls the Python API and prints; JAX is imported only by commands."""

from ._main import main as main
