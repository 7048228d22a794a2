"""Training either estimator, on recordings that can bear it."""

from collections.abc import Sequence

import numpy as np

from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, unseen
from whisker_perception.learn.best_training import train_best
from whisker_perception.learn.paper_training import FOLDS, Split, train_paper
from whisker_perception.method.models import Trained
from whisker_perception.method.recording import Recording, positions, with_source

FEWEST_LEVELS = 3  # on each axis
MOST_RECORDINGS, LONGEST = 200, 2 * 3600  # and s in all; the work grows as the cube of each


def train(
    method: str, recordings: Sequence[Recording], seed: int, split: Split, advance: Advance = unseen
) -> Trained:
    check_trainable(recordings)
    if method == "paper":
        return train_paper(recordings, seed, split)
    return train_best(recordings, seed, advance)


def check_trainable(recordings: Sequence[Recording]) -> None:
    sourced = with_source(recordings)
    if not FOLDS <= len(sourced) <= MOST_RECORDINGS:
        raise InputError(
            f"training needs {FOLDS} to {MOST_RECORDINGS} recordings with a source, "
            f"and there are {len(sourced)}"
        )
    if (seconds := sum(each.seconds for each in sourced)) > LONGEST:
        raise InputError(f"the recordings last {seconds:,} s; training takes up to {LONGEST:,} s")
    places = positions(sourced)
    if (behind := np.flatnonzero(places[:, 1] <= 0)).size:
        raise InputError(
            f"{sourced[behind[0]].name} has y = {places[behind[0], 1]:g} m; "
            "y is how far upstream the source is, and x is across the stream"
        )
    for name, values in zip("xy", places.T, strict=True):
        if len(np.unique(values)) < FEWEST_LEVELS:
            raise InputError(f"training needs sources at {FEWEST_LEVELS} or more values of {name}")
