"""Explains the usual mistakes in a task's code, in words that need no knowledge of JAX."""

import contextlib
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from jax import errors

from ..errors import InputError
from ..settings import Configurable

_FRAMEWORK = Path(__file__).parents[1]

_ONCE = "Your code is run once, on stand-ins for the numbers, to compile it for all individuals. "
_BY_TYPE: dict[type[Exception], str] = {
    errors.TracerBoolConversionError: (
        f"{_ONCE}So `if`, `while`, `and`, `or`, `max` and `min` cannot look at genes or stimuli. Write "
        "jnp.where(condition, a, b), & and |, or jnp.maximum."
    ),
    errors.TracerArrayConversionError: (
        f"{_ONCE}NumPy and SciPy cannot work on those. Use jnp (jax.numpy) in place of np, and wrap a NumPy "
        "table in jnp.asarray before you index it by a gene or a random number."
    ),
    errors.TracerIntegerConversionError: (
        f"{_ONCE}So a gene or a random number cannot index a list or set the length of a loop. Make the list "
        "an array, or loop to a fixed maximum and mask the rest."
    ),
    errors.NonConcreteBooleanIndexError: (
        "An array's size cannot depend on its values, as it does in x[x > 0]. Keep every element and blank the "
        "others: jnp.where(x > 0, x, 0), or jnp.mean(x, where=x > 0)."
    ),
    errors.ConcretizationTypeError: (
        f"{_ONCE}So float(), int(), .item() and the math module cannot take genes or stimuli, and sizes cannot "
        "depend on them. Keep them as arrays, and use jnp's functions."
    ),
    errors.UnexpectedTracerError: "A value was kept from one call to the next. Return results; do not store them.",
}
_BY_MESSAGE = {
    "immutable|item assignment": "Arrays cannot be changed in place. For x[i] = y, write x = x.at[i].set(y).",
    "cannot assign to field": "A task cannot change its own fields. Return what you want recorded, in Score(…).",
    "carry (input|output)": "In lax.scan, each step must hand on a state of the same shapes and types as it got.",
    "[Ss]hapes must be|arange must|concrete value": "Sizes must follow from settings, not from genes or stimuli.",
    "ncompatible shapes|contracting dim": "Two arrays do not fit together. Write the code for one individual only.",
}


def own_files(cls: type) -> Callable[[str], bool]:
    """Tells whether a file holds a task's or a study's own code: it, a class that it extends, or a helper nearby."""
    defining = _defining_files(cls)
    folders = {Path(file).parent for file in defining if Path(file).is_absolute()}
    libraries = [_FRAMEWORK, *map(Path, sys.path)]

    def is_own(file: str) -> bool:
        """The nearest folder above it decides, since an environment may lie within a project."""
        above = (folder for folder in Path(file).parents if folder in folders or folder in libraries)
        return file in defining or (Path(file).is_absolute() and next(above, None) in folders)

    return is_own


def _defining_files(cls: type) -> set[str]:
    ancestors = [each for each in cls.__mro__ if issubclass(each, Configurable)]
    files = set()
    for each in ancestors:
        if each.__module__.partition(".")[0] == "evojax_sensory":
            continue
        if module_file := getattr(sys.modules.get(each.__module__), "__file__", None):
            files.add(module_file)
        written = [member for name, member in vars(each).items() if not name.startswith("__")]
        files |= {member.__code__.co_filename for member in written if hasattr(member, "__code__")}
    return files


@contextlib.contextmanager
def explained(task: Configurable | type[Configurable]) -> Iterator[None]:
    """Turn an error in a task's or a study's own code into an `InputError` that says where it is and what to change."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cls = task if isinstance(task, type) else type(task)
        is_own = own_files(cls)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_own(frame.filename)]
        frames = [frame for frame in frames if frame.name != "<module>"]
        first_line = (str(error).strip() or type(error).__name__).splitlines()[0]
        if not frames:
            if isinstance(error, TypeError) and "positional argument" in first_line:
                if not re.search(r"\b(individual|stimuli|score|report_figures)\(", first_line):
                    raise InputError(f"{first_line}. Give it the arguments of the method that it replaces.") from error
                raise InputError(
                    f"{first_line}. A task's methods are individual(self, key), stimuli(self, key), "
                    "score(self, individual, stimuli, key) and report_figures(self, results, runs)."
                ) from error
            raise
        advice = [text for kind, text in _BY_TYPE.items() if isinstance(error, kind)][:1]
        advice = advice or [f"{type(error).__name__}: {first_line}"] + [
            text for pattern, text in _BY_MESSAGE.items() if re.search(pattern, first_line)
        ]
        frame = frames[-1]
        place = f"{cls.__name__}, in {frame.name} ({frame.filename}, line {frame.lineno})"
        raise InputError(f"{place}:\n    {frame.line}\n" + "\n".join(advice)) from error
