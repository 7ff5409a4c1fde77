"""Explains the usual mistakes in a task's code, in words that need no knowledge of JAX."""

import contextlib
import re
import sys
import traceback
from collections.abc import Iterator

from jax import errors

from ..errors import InputError
from ..task import Task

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


@contextlib.contextmanager
def explained(task: Task | type[Task]) -> Iterator[None]:
    """Turn an error in a task's own code into an `InputError` that says where it is and what to change."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cls = task if isinstance(task, type) else type(task)
        files = {getattr(sys.modules.get(cls.__module__), "__file__", None)}
        files |= {method.__code__.co_filename for method in vars(cls).values() if hasattr(method, "__code__")}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
        frames = [frame for frame in frames if frame.name != "<module>"]
        first_line = (str(error).strip() or type(error).__name__).splitlines()[0]
        if not frames:
            if isinstance(error, TypeError) and "positional argument" in first_line:
                raise InputError(
                    f"{first_line}. A task's methods are individual(self, key), stimuli(self, key) and "
                    "score(self, individual, stimuli, key)."
                ) from error
            raise
        advice = [text for kind, text in _BY_TYPE.items() if isinstance(error, kind)][:1]
        advice = advice or [f"{type(error).__name__}: {first_line}"] + [
            text for pattern, text in _BY_MESSAGE.items() if re.search(pattern, first_line)
        ]
        frame = frames[-1]
        place = f"{cls.__name__}, in {frame.name} ({frame.filename}, line {frame.lineno})"
        raise InputError(f"{place}:\n    {frame.line}\n" + "\n".join(advice)) from error
