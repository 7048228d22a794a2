"""Units as other programs and people write them, in lower case."""

import math
import re

METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "μm": 1e-6}
METRES |= dict.fromkeys(("meter", "meters", "metre", "metres"), 1.0)
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60.0}
SECONDS |= dict.fromkeys(("sec", "second", "seconds"), 1.0)
PASCALS = {"pa": 1.0, "hpa": 100.0, "mbar": 100.0, "kpa": 1e3, "bar": 1e5, "psi": 6894.757}
RADIANS = {"rad": 1.0} | dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
PIXELS = ("px", "pix", "pixel", "pixels")
_OTHERS = (*PASCALS, "deg", "rad", "hz")

# `x_min` is a least value more often than a time, so minutes need brackets.
_SIMPLE = "|".join(unit for unit in (*METRES, *SECONDS, *PIXELS, *_OTHERS) if unit != "min")
_BARE = re.compile(rf"(?:{_SIMPLE})(?:(?:/|_|_per_)(?:s|ms|frame))?")
_BRACKETED = re.compile(r"(.*?)[\s_]*[\[(]\s*(.*?)\s*[\])]")
_SUFFIXED = re.compile(rf"(.+?)(?: in |[\s_/,]+)({_BARE.pattern})")


def is_unit(cell: str) -> bool:
    """Whether a cell could be in a row of units, where a dash or nothing stands for none."""
    return cell in ("", "-") or cell[0] in "[(" or bool(_BARE.fullmatch(cell.lower()))


def name_and_unit(heading: str) -> tuple[str, str]:
    """`X [mm]`, `x (mm)`, `x_mm` and `x/mm` all give ("x", "mm"); `x` gives ("x", "")."""
    heading = " ".join(heading.lower().split())
    if match := _BRACKETED.fullmatch(heading) or _SUFFIXED.fullmatch(heading):
        return match[1], re.sub("_per_|_", "/", match[2])
    return heading, ""
