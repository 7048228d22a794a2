"""Trained models: safetensors files, each with a card that says how it was made."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version, written_whole
from neuromast_core.networks import Layers
from neuromast_core.parameters import Parameters, validated

MAX_BYTES = 200_000_000


class Card(Parameters):
    version: int = 1
    command: str
    """That made it."""
    seed: int


CardType = TypeVar("CardType", bound=Card)


@dataclass(frozen=True)
class ModelFormat(Generic[CardType]):
    """One kind of model file. Its newest version is the default of its card's `version`."""

    key: str
    """All metadata is JSON under this one key: safetensors orders keys at random, so that with
    several the same model would not always give the same bytes."""
    card: type[CardType]
    title: str
    """Completes "is not a model of", such as "a plume policy"."""
    remedy: str
    """Ends every refusal, such as "make one with `neuromast plume train`"."""

    def encode(self, card: CardType, tensors: Mapping[str, Floats]) -> bytes:
        contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        return save(contiguous, {self.key: card.model_dump_json()})

    def save(self, path: Path, card: CardType, tensors: Mapping[str, Floats]) -> None:
        with written_whole(path) as draft:
            draft.write_bytes(self.encode(card, tensors))

    def load(self, path: Path) -> tuple[CardType, dict[str, Floats]]:
        if not path.is_file():
            raise InputError(f"there is no model file {path}; {self.remedy}")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes, so not a model; {self.remedy}")
        try:
            with safe_open(path, framework="numpy") as file:
                card = json.loads((file.metadata() or {}).get(self.key, "null"))
                if isinstance(card, dict):
                    tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} is damaged, or not safetensors ({error}); {self.remedy}"
            ) from None
        if not isinstance(card, dict):
            raise InputError(f"{path} is not a model of {self.title}; {self.remedy}")
        check_version(path, card.get("version"), self.card.model_fields["version"].default)
        for name, tensor in tensors.items():
            if not np.isfinite(tensor).all():
                raise self.damaged(path, f"{name} is not finite")
        return validated(self.card, card, path), tensors

    def layers(
        self, path: Path, tensors: Mapping[str, Floats], inputs: int, outputs: int, prefix: str = ""
    ) -> Layers:
        """The dense layers that `layer_tensors` named, if they map `inputs` to `outputs`."""
        held = sum(name.startswith(f"{prefix}layers.") for name in tensors)
        layers, width = [], inputs
        for index in range(max((held + 1) // 2, 1)):
            for name in _layer_names(prefix, index):
                if name not in tensors:
                    raise self.damaged(path, f"{name} is missing")
            weight, bias = (tensors[name] for name in _layer_names(prefix, index))
            if bias.ndim != 1 or weight.shape != (len(bias), width):
                raise self.damaged(path, f"layer {index} does not fit its {width} inputs")
            layers.append((weight, bias))
            width = len(bias)
        if width != outputs:
            raise self.damaged(path, f"it has {width} outputs where {outputs} are needed")
        return tuple(layers)

    def damaged(self, path: Path, fault: str) -> InputError:
        return InputError(f"{path} is damaged: {fault}; {self.remedy}")


def layer_tensors(layers: Iterable[tuple[Floats, Floats]], prefix: str = "") -> dict[str, Floats]:
    return {
        name: tensor
        for index, layer in enumerate(layers)
        for name, tensor in zip(_layer_names(prefix, index), layer, strict=True)
    }


def shipped_model(name: str) -> Path:
    return Path(str(files("neuromast_config")), "models", f"{name}.safetensors")


def _layer_names(prefix: str, index: int) -> tuple[str, str]:
    return f"{prefix}layers.{index}.weight", f"{prefix}layers.{index}.bias"
