"""Published values, and how near to them the solver must come."""

from typing import NamedTuple


class Reference(NamedTuple):
    """An interval, and the fraction by which a result may lie outside it."""

    low: float
    high: float
    tolerance: float

    def error(self, value: float) -> float:
        return value / min(max(value, self.low), self.high) - 1

    def admits(self, value: float | None) -> bool:
        return value is not None and abs(self.error(value)) <= self.tolerance

    def verdict(self, value: float | None) -> str:
        if value is None:
            return "not measurable  MISS"
        interval = "–".join(f"{end:.4g}" for end in sorted({self.low, self.high}))
        outcome = "ok" if self.admits(value) else "MISS"
        error = f"{self.error(value):+.1%}, allowed {self.tolerance:.0%}"
        return f"{value:.4f} against {interval}: {error}  {outcome}"


ORDER = Reference(2, 2, 0.05)
"""Of convergence."""

CYLINDER = {
    100: {"strouhal": Reference(0.165, 0.165, 0.03), "drag": Reference(1.32, 1.33, 0.05)},
    200: {"strouhal": Reference(0.196, 0.196, 0.03), "drag": Reference(1.316, 1.316, 0.05)},
}
"""In open water, by Reynolds number: Qu et al. 2013, and Park et al. 1998."""

SQUARE = {"strouhal": Reference(0.145, 0.149, 0.04), "drag": Reference(1.48, 1.49, 0.04)}
"""At Re 100 and 5% blockage: Sohankar et al. 1998."""

CHANNEL = {
    "strouhal": Reference(0.295, 0.305, 0.02),
    "peak_drag": Reference(3.22, 3.24, 0.02),
    "peak_lift": Reference(0.99, 1.01, 0.02),
}
"""Case 2D-2 of Schäfer and Turek 1996."""


def williamson(re: float) -> dict[str, Reference]:
    """A cylinder's parallel shedding from Re 49 to 178: Williamson 1989."""
    strouhal = -3.3265 / re + 0.1816 + 0.00016 * re
    return {"strouhal": Reference(strouhal, strouhal, 0.03)}
