"""The names of the arrays in a shard. Every array but the description has a row for each run.

A name that ends in a dot is a prefix, which several arrays share.
"""

DESCRIPTION = "description"  # JSON, with the fields of `Shard` that are not arrays
RUNS = "runs"  # the run's number
HISTORY = "history"  # its records, by generation and by `Shard.columns`
STOPPED = "stopped"  # whether it has ended at its criterion
GENOME = "genome"  # which of `Shard.genomes` describes its genes
REACHED = "reached"  # its generation when each of `Shard.versions` last worked on it

# Where evolution stands: the fields of the engine's `RunState`.
_STATE = "state."
GENERATION = "state.generation"
STAGES_PASSED = "state.stages_passed"
FAILED = "state.failed"
STREAK = "state.streak"
POPULATIONS = "state.populations."

# What judging found.
JUDGED = "judged"  # whether the arrays below are of the run's present generation
CHAMPIONS = "champion."  # the packed genes of each role's champion
OUTCOME = "outcome"  # the champions' fresh scores, by `Shard.outcomes`
OUTCOME_NONFINITE = "outcome_nonfinite"  # the rounds that were left out of those scores
FRONT_MEMBERS = "front_members"  # which individuals are on the front, or in the archive
FRONT_SCORES = "front."

JUDGEMENT = (JUDGED, CHAMPIONS, OUTCOME, OUTCOME_NONFINITE, FRONT_MEMBERS, FRONT_SCORES)
LARGE = (POPULATIONS, HISTORY, CHAMPIONS)
ALL_BUT_DESCRIPTION = (RUNS, HISTORY, STOPPED, GENOME, REACHED, _STATE, *JUDGEMENT)


def champion_genes(role: str) -> str:
    return f"{CHAMPIONS}{role}."


def population_genes(role: str) -> str:
    return f"{POPULATIONS}{role}.genes."


def population_fixed(role: str) -> str:
    return f"{POPULATIONS}{role}.fixed."


def population_memory(role: str) -> str:
    return f"{POPULATIONS}{role}.memory."


def snapshot_genes(role: str) -> str:
    """A snapshot holds only these and `RUNS`."""
    return f"genes.{role}."
