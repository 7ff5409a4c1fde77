"""Evolve nervous systems, thousands of populations at once.

The public names are listed in `__init__.pyi`. Each is imported when first used, so that importing the package is
quick and leaves JAX alone.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
