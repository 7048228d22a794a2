"""What the `gait` commands share."""

from typing import Annotated

import typer

ADDRESSES = range(0x40, 0x80)  # of a PCA9685


def _address(text: str) -> int:
    """Any other address is another device's, which must never be written to."""
    known = {form(number): number for number in ADDRESSES for form in (hex, str)}
    if text.lower() not in known:
        raise typer.BadParameter(f"a PCA9685 is at 0x40 to 0x7f, not at {text}")
    return known[text.lower()]


StrokeArgument = Annotated[
    str, typer.Argument(help="A stroke's file, or level, frugal, characteristic, a, b or c.")
]
RobotOption = Annotated[str, typer.Option(help="A robot's file, or seamour or seamour_unfitted.")]
AddressOption = Annotated[
    int | None,
    typer.Option(parser=_address, metavar="0x40", help="Of the PCA9685 on the I²C bus."),
]
