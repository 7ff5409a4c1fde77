"""The command that solves the Requirement Equation."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def solve(
    folder: Annotated[Path, Argument(metavar="DIR", help="Tables called prior, likelihood, outcomes and values.")],
    seen: Annotated[
        list[str] | None, Option(metavar="DATUM", help="Decide after these observations. Repeatable.")
    ] = None,
) -> None:
    """Print the best action for each datum of a decision problem, with the posterior, as CSV."""
    import pandas as pd

    from ..experiments.store import as_csv
    from ..observers import DecisionProblem

    problem = DecisionProblem.read(folder)
    if seen:
        decision = problem.after(seen)
        choices = pd.DataFrame({"datum": [" ".join(seen)], "action": problem.actions[decision.action]})
        posterior = pd.DataFrame([decision.posterior], columns=problem.states)
        worth = pd.DataFrame([decision.worth], columns=problem.actions)
    else:
        solution = problem.solve()
        choices = pd.DataFrame({"datum": problem.data, "chance": solution.chance, "action": solution.policy})
        posterior = solution.posterior
        worth = solution.worth
        print(
            f"The best policy is worth {solution.value:.6g}; without senses, {solution.blind_value:.6g}.",
            file=sys.stderr,
        )
    table = pd.concat([choices, posterior.add_prefix("posterior."), worth.add_prefix("worth.")], axis=1)
    sys.stdout.write(as_csv(table))
