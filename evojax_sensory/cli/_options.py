"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .._user_paths import user_path
from ..errors import InputError

TaskName = Annotated[str, Argument(metavar="TASK", help="A name, a .py file with one Task, or an experiment's .toml.")]
OutFolder = Annotated[
    Path, Option(metavar="DIR", parser=user_path, help="The result folder. The same command again resumes it.")
]
ResultFolder = Annotated[Path, Argument(metavar="DIR", parser=user_path, help="A result folder.")]
TaskFile = Annotated[
    str | None, Option("--task", metavar="FILE.py", help="The task or study, if it is not an installed one.")
]
AllowChanged = Annotated[
    bool, Option("--allow-changed", help="Use the task even if the animals would behave otherwise under it.")
]
Population = Annotated[int | None, Option(help="Individuals in each population. [default: 128, or the task's]")]
Algorithm = Annotated[
    str | None, Option(help="ga, nsga2, map-elites, cma-es, sep-cma-es, open-es, pgpe or gradient. [default: ga]")
]
Replicates = Annotated[int | None, Option(help="Independent runs of each cell. [default: 16]")]
Seed = Annotated[int | None, Option(help="Decides all random numbers. [default: 0]")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting; `tasks TASK` lists them. Repeatable.")
]


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    """The values of a repeatable option, each written NAME=VALUE, by name."""
    values: dict[str, str] = {}
    for text in texts or []:
        before, equals, after = text.partition("=")
        name = before.strip()
        value = after.strip()
        if not name or not equals:
            raise InputError(f"{option} {text} should have the form NAME=VALUE.")
        if name in values and values[name] != value:
            raise InputError(f"{option} gives {name} twice. To try several values, write --sweep {name}=A,B.")
        values[name] = value
    return values


def given_flag(is_given: bool) -> bool | None:
    """A flag that is left out says nothing, where False would override a file or a protocol."""
    return True if is_given else None
