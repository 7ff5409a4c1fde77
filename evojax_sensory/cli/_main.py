"""Gathers the commands, and turns errors and notices into plain messages."""

import atexit
import gc
import os
import sys
import warnings
from typing import Any

import typer

from ..errors import InputError, Notice, RunsFailed
from . import _cluster, _evolving, _listing, _reading, _solving, _testing

_INTERRUPTED = 130  # the exit status after Ctrl-C or SIGTERM
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Evolve nervous systems, thousands of populations at once.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    _listing.tasks,
    _evolving.run,
    _reading.status,
    _reading.report,
    _reading.probe,
    _reading.strongest,
    _evolving.study,
    _testing.check,
    _testing.calibrate,
    _testing.bench,
    _solving.solve,
):
    app.command()(command)
app.command(hidden=True)(_cluster.work)


def main() -> None:
    """Run the command that `sys.argv` gives."""
    _collect_garbage_seldom()
    _print_notices_plainly()
    _avoid_a_slow_code_generator()
    try:
        app(prog_name="evojax-sensory")
    except (InputError, RunsFailed) as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{place}. What was saved is intact: mend this, and run it again.")
    except SystemExit as leaving:
        if leaving.code == _INTERRUPTED:
            print("Stopped. The same command resumes from here.", file=sys.stderr, flush=True)
            os._exit(_INTERRUPTED)  # without waiting for the compiled call that is still under way
        raise


def _print_notices_plainly() -> None:
    """A notice is for the user, who has no need of the file and the line that gave it."""
    usual_format = warnings.formatwarning

    def formatted(message: Warning | str, category: type[Warning], *place: Any) -> str:
        if issubclass(category, Notice):
            return f"Note: {message}\n"
        return usual_format(message, category, *place)

    warnings.formatwarning = formatted  # type: ignore[assignment]


def _avoid_a_slow_code_generator() -> None:
    """XLA takes this option only for a whole process, so the command sets it, and the Python API does not."""
    os.environ.setdefault("XLA_FLAGS", "--xla_backend_extra_options=xla_cpu_disable_tiled_emitter")


def _collect_garbage_seldom() -> None:
    """Looking for cycles among the objects of JAX and pandas takes a second, half of it on the way out."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "OpenImageIO" not in sys.modules:  # which would list all that was not collected as leaks
        gc.freeze()
