"""What a search has tried, and how many episodes that took."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.terminal import Advance
from seamour_gait.sim.task import Scores, Task


class History:
    """Scores actions for a search, and keeps the best that was scored on the whole task."""

    def __init__(self, task: Task, budget: int, advance: Advance, last: float = 1.0) -> None:
        """The best is taken from this `last` share of the budget."""
        self.task, self.budget, self._advance = task, budget, advance
        self._faultless = task.without_faults()
        self.episodes = 0
        self._passed_over = int(self.remaining * (1 - last)) * task.swims
        self.best: tuple[Floats, float] = np.zeros(len(task.space)), -np.inf
        """The action and its score."""
        self.records: list[tuple[int, float]] = []
        """Each new best score, with the episodes that had been swum by then."""

    @property
    def remaining(self) -> int:
        """The strokes that can still be scored."""
        return (self.budget - self.episodes) // self.task.swims

    def score(self, actions: Floats) -> Scores:
        """Any beyond the budget are not kept."""
        scores = self.task.score(actions)
        for action, score in zip(actions[: self.remaining], scores.score.tolist(), strict=False):
            self.episodes += self.task.swims
            if self.episodes > self._passed_over and score > self.best[1]:
                self.best = action, score
            if not self.records or score > self.records[-1][1]:
                self.records.append((self.episodes, score))
        self._advance(self.episodes / self.budget)
        return scores

    def scout(self, actions: Floats) -> Floats:
        """Scores without the faults, at one episode each."""
        if self.task.swims == 1:
            return self.score(actions).score
        self.episodes += len(actions)
        self._advance(self.episodes / self.budget)
        return self._faultless.score(actions).score
