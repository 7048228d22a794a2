"""The trained networks: dense layers with tanh between them, run without torch."""

from dataclasses import dataclass
from pathlib import Path

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.model_files import Card, ModelFormat, layer_tensors, shipped_model
from neuromast_core.networks import Layers, activations


class NetworkCard(Card):
    role: str
    """`controller`, or the name of a sensing interface."""


FORMAT = ModelFormat(
    "neuromast_wake", NetworkCard, "the wake swimmer", "make one with `neuromast wake train`"
)


def model_path(role: str, folder: Path | None = None) -> Path:
    """In a folder from `wake train`, or else the shipped one."""
    shipped = shipped_model(f"wake_{role}")
    return folder / shipped.name if folder else shipped


@dataclass(frozen=True)
class Network:
    """Training folds the normalisation of inputs and outputs into the first and last layers."""

    layers: Layers

    def __call__(self, values: Floats) -> Floats:
        """[batch, inputs] to [batch, outputs], in float32."""
        return activations(self.layers, values)[-1]

    def save(self, folder: Path, card: NetworkCard) -> None:
        FORMAT.save(model_path(card.role, folder), card, layer_tensors(self.layers))

    @classmethod
    def load(cls, role: str, folder: Path | None, inputs: int, outputs: int) -> "Network":
        path = model_path(role, folder)
        card, tensors = FORMAT.load(path)
        if card.role != role:
            raise InputError(f"{path} holds the network of '{card.role}', not of '{role}'")
        return cls(FORMAT.layers(path, tensors, inputs, outputs))
