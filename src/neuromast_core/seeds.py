"""Random streams that depend on the seed and their own name, and on nothing else."""

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """Adding a robot or a node to a trial leaves every other stream as it was."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(name.encode())))
