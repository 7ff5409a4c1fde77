"""Reading the options that users add for sbatch, to find those that bear on what we do."""

import argparse
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from ...errors import InputError
from ._hardware import UNKNOWN

_SUBMITS_NOTHING = "it would submit nothing. To see the script, use --dry-run"
_REFUSED = {
    ("--wait", "-W"): "the command returns once the jobs are queued. Follow them with `evojax-sensory status`",
    ("--quiet", "-Q"): "it hides the job's number, without which the job could be submitted twice. Leave it out",
    ("--test-only",): _SUBMITS_NOTHING,
    ("--help", "-h"): _SUBMITS_NOTHING,
    ("--usage", "-u"): _SUBMITS_NOTHING,
    ("--version", "-V"): _SUBMITS_NOTHING,
}
_REFUSED_WITH_A_VALUE = {
    ("--array", "-a"): "the array follows from the shards. Cap it with --most-jobs, or throttle it with --jobs-at-once",
    ("--cpus-per-task", "-c"): "the shards are sized by the cores. Give them as --cpus",
    ("--wrap",): "it would take the place of the job's script. Leave it out",
}
_HOLD = ("--hold", "-H")
_OTHER_SHORT_FLAGS = ("-k", "-O", "-s", "-v")  # which one of those above may follow, as in -vW
_MEMORY_OPTIONS = ("--mem", "--mem-per-cpu", "--mem-per-gpu")
_BYTES_PER_UNIT = {"K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_DEFAULT_UNIT = "M"


class MemoryRequest(NamedTuple):
    option: str
    amount: str

    def job_bytes(self, cpus: int, gpus: int) -> float:
        match = re.fullmatch(r"([0-9]+)(?:([KMGT])(?:I?B)?)?", self.amount.upper())
        if match is None:
            raise InputError(f"The memory cannot be {self.amount!r}. Give a whole number and a unit, as 4G or 1500M.")
        number, unit = match.groups(default=_DEFAULT_UNIT)
        shares = {"--mem": 1, "--mem-per-cpu": cpus, "--mem-per-gpu": gpus}[self.option]
        total = int(number) * _BYTES_PER_UNIT[unit] * shares
        return UNKNOWN if total == 0 else total  # 0 asks for all that the node has


class UserOptions(NamedTuple):
    memory: list[MemoryRequest]
    hold: bool


class _Parser(argparse.ArgumentParser):
    """Like sbatch, it takes abbreviations, and values after a space or an equals sign."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"The options for sbatch are unclear: {message}.")


def read_options(options: Sequence[str]) -> UserOptions:
    """Find the options that bear on what we do, and refuse those that cannot work."""
    known, _ = _parser().parse_known_args(as_arguments(options))
    given = vars(known)
    for (long_name, *_), reason in (_REFUSED | _REFUSED_WITH_A_VALUE).items():
        if given[long_name]:
            raise InputError(f"sbatch's {long_name} cannot be used: {reason}.")
    memory = [MemoryRequest(name, given[name]) for name in _MEMORY_OPTIONS if given[name] is not None]
    return UserOptions(memory, hold=given["--hold"])


def _parser() -> _Parser:
    """It keeps each option's value under the first of its names."""
    parser = _Parser(add_help=False)
    for names in (*_REFUSED, _HOLD, _OTHER_SHORT_FLAGS):
        parser.add_argument(*names, dest=names[0], action="store_true")
    for names in _REFUSED_WITH_A_VALUE:
        parser.add_argument(*names, dest=names[0])
    for name in _MEMORY_OPTIONS:
        parser.add_argument(name, dest=name)
    return parser


def as_directive(option: str) -> str:
    """An option as it stands after #SBATCH. To the shell that is a comment, which a line break would end."""
    if not option.startswith("-") or not option.isprintable():
        raise InputError(f"{option!r} is not an option for sbatch. Write one such as --account=lab, on one line.")
    name, equals, value = option.partition("=")
    return f"{name}={shlex.quote(value)}" if equals else option


def as_arguments(options: Sequence[str]) -> list[str]:
    """The options as they stand on sbatch's command line."""
    arguments = []
    for option in options:
        directive = as_directive(option)
        try:
            arguments += shlex.split(directive)
        except ValueError:
            raise InputError(f"{option!r} has a stray quote. Write it as --name=value, without quotes.") from None
    return arguments
