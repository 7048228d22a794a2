"""Units as other programs and people write them, in lower case."""

import math
import re
import unicodedata
from collections.abc import Iterable

METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "μm": 1e-6}
METRES |= {
    prefix + word: size
    for prefix, size in (("", 1.0), ("centi", 1e-2), ("milli", 1e-3))
    for word in ("meter", "meters", "metre", "metres")
}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60.0}
SECONDS |= dict.fromkeys(("sec", "secs", "second", "seconds"), 1.0)
SECONDS |= {"msec": 1e-3, "milliseconds": 1e-3, "usec": 1e-6, "microseconds": 1e-6}
SECONDS |= {"days": 86400.0}
PASCALS = {"pa": 1.0, "hpa": 100.0, "mbar": 100.0, "kpa": 1e3, "bar": 1e5, "psi": 6894.757}
RADIANS = dict.fromkeys(("rad", "radians"), 1.0)
RADIANS |= dict.fromkeys(("deg", "degree", "degrees", "°"), math.pi / 180)
FRACTIONS = {"": 1.0, "-": 1.0} | dict.fromkeys(("%", "pct", "percent"), 0.01)
PIXELS = ("px", "pix", "pixel", "pixels")
_OTHERS = (*PASCALS, *RADIANS, "hz", "%", "pct", "percent")

# `x_min` is a least value more often than a time, so minutes need brackets.
_SIMPLE = "|".join(unit for unit in (*METRES, *SECONDS, *PIXELS, *_OTHERS) if unit != "min")
_BARE = re.compile(rf"(?:{_SIMPLE})(?:(?:/|_|_per_)(?:s|ms|frame))?")
_BRACKETED = re.compile(r"(.*?)[\s_]*(?:\[\s*([^\[]*?)\s*\]|\(\s*([^(]*?)\s*\))")
# ROS's `stamp.sec` is a part of `stamp`, and not another column of that name.
_SUFFIXED = re.compile(rf"(.+?)(?: in |[\s_/,]+|\.(?!sec$))({_BARE.pattern})")
_STATED = re.compile(
    r"""(?:\bunits?[\s"',;:=|(\[]+|\b(?:positions?|coordinates|lengths|pressures?|angles) )"""
    rf"(?:are )?(?:in )?({_BARE.pattern})(?![\w/])"
)
LONGEST_HEADING = 200  # characters that are searched for a unit


def is_unit(cell: str) -> bool:
    """Whether a cell could be in a row of units, where a dash or nothing stands for none."""
    return cell in ("", "-") or cell[0] in "[(" or bool(_BARE.fullmatch(cell.lower()))


def name_and_unit(heading: str) -> tuple[str, str]:
    """`X [mm]`, `x (mm)`, `x_mm` and `x/mm` all give ("x", "mm"); `x` gives ("x", "")."""
    heading = " ".join(unicodedata.normalize("NFKC", heading).lower().split())
    name, unit = _parted(heading)
    shorter, again = _parted(name)
    return shorter if again == unit else name, unit  # as in `x (mm)[mm]`


def same_unit(one: str, other: str) -> bool:
    kinds = (METRES, SECONDS, PASCALS, RADIANS, dict.fromkeys(PIXELS, 1.0))
    return one == other or any(one in kind and kind[one] == kind.get(other) for kind in kinds)


def units_stated(titles: Iterable[str]) -> set[str]:
    """Those in lines such as `Length Units,Meters` and `positions in mm`."""
    return {unit for title in titles for unit in _STATED.findall(title.lower())}


def _parted(heading: str) -> tuple[str, str]:
    if len(heading) <= LONGEST_HEADING and (
        match := _BRACKETED.fullmatch(heading) or _SUFFIXED.fullmatch(heading)
    ):
        return match[1], re.sub("_per_|_", "/", match[match.lastindex or 2])
    return heading, ""
