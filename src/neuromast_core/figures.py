"""Making and saving figures. Matplotlib takes half a second to import, so only drawing does."""

from pathlib import Path
from typing import TYPE_CHECKING

from neuromast_core.files import written_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 120


def new_figure(width: float, height: float) -> "Figure":
    """In inches."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: Path) -> None:
    with written_whole(path) as draft:
        figure.savefig(draft, dpi=DPI)
