"""All training, in stages that can be rerun singly."""

import shutil
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path

import torch

from flow_observer.learn.aggregation import train_matched
from flow_observer.learn.best import train_best
from flow_observer.learn.residual import train_residual
from flow_observer.method.controller import CONTROLLER, Controller
from flow_observer.method.interfaces import LEARNED
from flow_observer.method.networks import Network, NetworkCard, model_path
from flow_observer.sim.water import Water
from neuromast_core.model_files import Card
from neuromast_core.terminal import Advance


def train(
    water: Water,
    stages: Collection[str],
    card: Card,
    share: float,
    folder: Path,
    base: Path | None,
    progress: Callable[[str], AbstractContextManager[Advance]],
) -> None:
    """Fill `folder` with every network: those of `stages` anew, and the others from `base`."""
    torch.set_num_threads(1)  # small networks gain nothing from more, and sums would vary

    def save(role: str, network: Network) -> None:
        network.save(folder, NetworkCard(role=role, **card.model_dump()))

    if CONTROLLER in stages:
        with progress(CONTROLLER) as advance:
            save(CONTROLLER, train_residual(water, card.seed, share, advance))
    controller = Controller.load(folder if CONTROLLER in stages else base)
    if "matched" in stages:
        with progress("the paper's readouts") as advance:
            for role, network in train_matched(
                water, controller, card.seed, share, advance
            ).items():
                save(role, network)
    if "best" in stages:
        with progress("best") as advance:
            save("best", train_best(water, controller, card.seed, share, advance))
    for role in (CONTROLLER, *LEARNED):
        if not model_path(role, folder).exists():
            shutil.copyfile(model_path(role, base), model_path(role, folder))
