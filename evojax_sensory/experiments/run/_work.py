"""How much of a shard's work is done, and how much is left."""

from typing import NamedTuple, Self

from ..store import Shard, ShardPlan


class Work(NamedTuple):
    unfinished: int  # runs, as are the next two
    done: int = 0
    failed: int = 0
    generations_lived: int = 0  # summed over the runs, as is the next
    generations_left: int = 0
    seconds: float = 0.0  # spent evolving

    @classmethod
    def in_shard(cls, plan: ShardPlan, stored: Shard | None, generations: int) -> Self:
        """The plan has more runs than the stored shard if replicates have been added."""
        if stored is None:
            return cls(unfinished=len(plan.runs), generations_left=generations * len(plan.runs))
        finished = stored.finished(generations)
        is_over = finished | stored.failed
        unfinished = len(plan.runs) - int(is_over.sum())
        lived_by_unfinished = int(stored.generation[~is_over].sum())
        return cls(
            unfinished,
            done=int(finished.sum()),
            failed=int(stored.failed.sum()),
            generations_lived=int(stored.generation.sum()),
            generations_left=generations * unfinished - lived_by_unfinished,
            seconds=stored.seconds,
        )
