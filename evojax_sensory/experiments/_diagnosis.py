"""Explains the usual mistakes in a task's code, in words that need no knowledge of JAX."""

import contextlib
import inspect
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
_ADVICE_BY_TYPE: dict[type[Exception], str] = {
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
_ADVICE_BY_MESSAGE = {
    "immutable|item assignment": "Arrays cannot be changed in place. For x[i] = y, write x = x.at[i].set(y).",
    "cannot assign to field": "A task cannot change its own fields. Return what you want recorded, in Score(…).",
    "carry (input|output)": "In lax.scan, each step must hand on a state of the same shapes and types as it got.",
    "[Ss]hapes must be|arange must|concrete value": "Sizes must follow from settings, not from genes or stimuli.",
    "ncompatible shapes|contracting dim": "Two arrays do not fit together. Write the code for one individual only.",
}
_MAIN_METHOD = re.compile(r"\b(individual|stimuli|score|report_figures)\(")
_MAIN_SIGNATURES = (
    "A task's methods are individual(self, key), stimuli(self, key), score(self, individual, stimuli, key) and "
    "report_figures(self, results, runs)."
)


@contextlib.contextmanager
def explained(task: Configurable | type[Configurable]) -> Iterator[None]:
    """Turn an error in a task's or a study's own code into an `InputError` that says where it is and what to change.

    An error that is not of the user's making is left as it is.
    """
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cls = task if isinstance(task, type) else type(task)
        explanation = _explanation(error, cls)
        if explanation is None:
            raise
        raise InputError(explanation) from error


def own_files(cls: type) -> Callable[[str], bool]:
    """A test of whether a file is a task's or a study's own: that of its class, of a base, or of a helper nearby."""
    defining_files = _defining_files(cls)
    own_folders = {Path(file).parent for file in defining_files if Path(file).is_absolute()}
    library_folders = {_FRAMEWORK} | {Path(entry) for entry in sys.path}

    def is_own(file: str) -> bool:
        if file in defining_files:
            return True
        if not Path(file).is_absolute():
            return False
        for folder in Path(file).parents:  # the nearest decides, since an environment may lie within a project
            if folder in own_folders:
                return True
            if folder in library_folders:
                return False
        return False

    return is_own


def _defining_files(cls: type) -> set[str]:
    """The files of a class and its bases outside the framework. In a notebook, they are the cells of its methods."""
    files = set()
    for base in cls.__mro__:
        package, _, _ = base.__module__.partition(".")
        if package == "evojax_sensory" or not issubclass(base, Configurable):
            continue
        module_file = getattr(sys.modules.get(base.__module__), "__file__", None)
        if module_file:
            files.add(module_file)
        for name, member in vars(base).items():
            if not name.startswith("__") and hasattr(member, "__code__"):
                function = inspect.unwrap(member)  # or a decorator's file would count as the task's
                files.add(getattr(function, "__code__", member.__code__).co_filename)
    return files


def _explanation(error: Exception, cls: type) -> str | None:
    frame = _last_own_frame(error, cls)
    if frame is None:
        return _on_wrong_arguments(error)
    place = f"{cls.__name__}, in {frame.name} ({frame.filename}, line {frame.lineno})"
    return f"{place}:\n    {frame.line}\n{_advice(error)}"


def _last_own_frame(error: Exception, cls: type) -> traceback.FrameSummary | None:
    """Where the error left the user's functions. A script's top level does not count, as it only called us."""
    is_own = own_files(cls)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_own(frame.filename) and frame.name != "<module>":
            return frame
    return None


def _on_wrong_arguments(error: Exception) -> str | None:
    """A method that takes the wrong arguments is never entered, so the error has no frame of the user's."""
    message = _first_line(error)
    if not isinstance(error, TypeError) or "positional argument" not in message:
        return None
    if _MAIN_METHOD.search(message):
        return f"{message}. {_MAIN_SIGNATURES}"
    return f"{message}. Give it the arguments of the method that it replaces."


def _advice(error: Exception) -> str:
    """JAX's errors about tracers are replaced by advice. Any other is quoted, with what advice there is."""
    for error_type, advice in _ADVICE_BY_TYPE.items():
        if isinstance(error, error_type):
            return advice
    message = _first_line(error)
    lines = [f"{type(error).__name__}: {message}"]
    lines += [advice for pattern, advice in _ADVICE_BY_MESSAGE.items() if re.search(pattern, message)]
    return "\n".join(lines)


def _first_line(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
