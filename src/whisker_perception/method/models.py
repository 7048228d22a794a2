"""The estimators as files."""

from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.model_files import Card, ModelFormat, layer_tensors
from neuromast_core.threads import one_thread
from whisker_perception.method.best import BestEstimator, WakeMap
from whisker_perception.method.estimates import Estimator
from whisker_perception.method.layout import WHISKERS
from whisker_perception.method.paper import DESIGNS, Network, PaperEstimator
from whisker_perception.method.shedding import Shedding
from whisker_perception.method.surfaces import Surface
from whisker_perception.settings import model_path

Trained = PaperEstimator | WakeMap


class WhiskerCard(Card):
    method: Literal["paper", "best"]
    recordings: int
    """That it learned from."""


FORMAT = ModelFormat(
    "neuromast_whisker_model",
    WhiskerCard,
    "a whisker estimator",
    "name best or paper, or make one with `neuromast whisker train`",
)


def save_model(path: Path, model: Trained, card: WhiskerCard) -> None:
    tensors = _paper_tensors(model) if isinstance(model, PaperEstimator) else _map_tensors(model)
    FORMAT.save(path, card, {name: np.asarray(part, np.float32) for name, part in tensors.items()})


def load_model(model: str) -> Estimator:
    """By a shipped model's name, or a file's."""
    path = model_path(model)
    with one_thread():  # threads round differently, and a replay must give the same bits
        return _loaded(path.resolve(), path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=4)
def _loaded(path: Path, modified: int) -> Estimator:
    """Unfolding `best` takes a second, and an estimator has no state, so one serves all."""
    card, stored = FORMAT.load(path)
    tensors = {name: tensor.astype(float) for name, tensor in stored.items()}
    try:
        return _paper(path, tensors) if card.method == "paper" else BestEstimator(_map(tensors))
    except KeyError as error:
        raise FORMAT.damaged(path, f"{error} is missing") from None
    except (IndexError, TypeError, ValueError) as error:
        raise FORMAT.damaged(path, "its parts do not fit together") from error


def _paper_tensors(model: PaperEstimator) -> dict[str, Floats]:
    tensors = {"variances": model.variances}
    for axis, network in zip("xy", model.networks, strict=True):
        tensors |= {f"{axis}.centre": network.centre} | layer_tensors(network.layers, f"{axis}.")
    return tensors


def _paper(path: Path, tensors: dict[str, Floats]) -> PaperEstimator:
    networks = []
    for axis, design in zip("xy", DESIGNS, strict=True):
        inputs = 2 * WHISKERS * (design.delays + 1)
        layers = FORMAT.layers(path, tensors, inputs, 1, f"{axis}.")
        networks.append(Network(layers, tensors[f"{axis}.centre"].reshape(inputs)))
    return PaperEstimator(tuple(networks), tensors["variances"].reshape(2))


def _map_tensors(wake_map: WakeMap) -> dict[str, Floats]:
    parts = dict(vars(wake_map))
    parts |= {f"covariances.{n}": band for n, band in enumerate(parts.pop("covariances"))}
    tensors: dict[str, Floats] = {}
    for name, part in parts.items():
        if isinstance(part, Surface):
            tensors |= {f"{name}.{key}": value for key, value in part._asdict().items()}
        else:
            tensors[name] = part
    return tensors


def _map(tensors: dict[str, Floats]) -> WakeMap:
    def surface(name: str) -> Surface:
        return Surface._make(tensors[f"{name}.{key}"] for key in Surface._fields)

    parts: dict[str, Any] = {
        "means": surface("means"),
        "signatures": surface("signatures"),
        "covariances": tuple(
            surface(f"covariances.{n}") for n in range(len(tensors["references"]))
        ),
        "shedding_bin": int(tensors["shedding_bin"].item()),
        "shedding": Shedding(*tensors["shedding"].tolist()),
        "threshold": tensors["threshold"].item(),
        "leniency": tensors.get("leniency", np.ones(1)).item(),  # 0.1.0 stored none
    }
    parts |= {each.name: tensors[each.name] for each in fields(WakeMap) if each.name not in parts}
    return WakeMap(**parts)
