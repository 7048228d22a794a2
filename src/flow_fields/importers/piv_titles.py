"""What PIV programs say above their vectors, in place of a header or beside one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from neuromast_core.errors import InputError

DAVIS_8_COLUMNS = {4: "x y u v", 5: "x y u v w", 6: "x y z u v w"}
PROGRAMS = {"#davis": "DaVis", "pivlab": "PIVlab", "dsexport": "DynamicStudio"}
_SIZES = (  # of the grid: DaVis's, Tecplot's and DynamicStudio's
    r"#davis.*?vector\D+\d+\W+(\d+)\W+(\d+)",
    r"\bzone\b.*?\bi\s*=\s*(\d+)\W+j\s*=\s*(\d+)",
    r"gridsize\W+width=(\d+)\W+height=(\d+)",
)


@dataclass(frozen=True)
class Title:
    text: str
    """All its lines as one, in lower case."""
    program: str
    headings: Sequence[str]
    vectors: int | None
    pair_dt: float | None

    def unit_of(self, name: str) -> str:
        """From a remark such as `# x [m] y [m]`."""
        match = re.search(rf"(?<![\w/]){re.escape(name)} ?\[([^\]]+)\]", self.text)
        return match[1] if match else ""

    @property
    def x_reversed(self) -> bool:
        """PIVlab shows it by the sign of its calibration."""
        return bool(re.search(r"conversion factor uv[^:]*:\W*?-\d", self.text))


def read_title(lines: Sequence[str], columns: int) -> Title:
    text = " ".join(lines).lower().replace('""', '"')
    if re.search(r"\b(f|datapacking)\s*=\s*block", text):
        raise InputError("its values are in blocks; export it in Tecplot's POINT format")
    size = next(filter(None, (re.search(pattern, text) for pattern in _SIZES)), None)
    pulse = re.search(r"microsecondsperdeltat\W+(\d+(?:\.\d+)?)", text)
    return Title(
        text,
        # Not where it is part of a path, which may name any program.
        next(
            (
                name
                for word, name in PROGRAMS.items()
                if re.search(rf"(?<![\w/\\]){word}(?![\w/\\])", text)
            ),
            "",
        ),
        _headings(text, columns),
        int(size[1]) * int(size[2]) if size else None,
        float(pulse[1]) * 1e-6 if pulse else None,
    )


def _headings(text: str, columns: int) -> list[str]:
    if davis := re.search(_SIZES[0] + "(.*)", text):
        units = re.search(r"position\W+(\w+).*(?:velocity|displacement)\W+([\w/]+)", davis[3])
        if not units:
            return _listed(davis[3])
        names = DAVIS_8_COLUMNS.get(columns, DAVIS_8_COLUMNS[4]).split()
        return [f"{name} [{units[1 if name in 'xyz' else 2]}]" for name in names]
    if tecplot := re.search(r"variables\s*=(.*?)(?:datasetauxdata|\bzone\b|$)", text):
        names = _listed(tecplot[1])
        return names[0].split() if len(names) == 1 else names
    return []


def _listed(text: str) -> list[str]:
    """A bar parts names too, unless it is one of a pair around a magnitude's."""
    names = re.split(r'[",;\t|]', re.sub(r" \|(\w+)\|", r" magnitude \1", text))
    return [name.strip() for name in names if name.strip()]
