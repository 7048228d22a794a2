"""Users' text in files that a spreadsheet will open."""

import re

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"  # what a spreadsheet would run, quoted or not
_NUMBER = re.compile(r"-[0-9.]+(e[+-]?[0-9]+)?")


def as_text(cell: str) -> str:
    """A cell that shows as it is, and is never run as a formula."""
    return cell if _NUMBER.fullmatch(cell) else re.sub(FORMULA_START, r"'\1", cell)
