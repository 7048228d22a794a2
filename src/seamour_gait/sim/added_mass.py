"""The water that a body must accelerate with it, in ideal fluid."""

import math
from functools import lru_cache

import numpy as np

# A rectangular plate's added mass over strip theory's, by aspect ratio, as SEAMOUR's authors use.
ASPECT_RATIOS = (0.5, 1, 1.5, 2, 2.5, 3, 4, 6)
PLATE_FACTORS = (0.4, 0.57, 0.68, 0.77, 0.81, 0.85, 0.91, 0.955)


def lamb_factors(slenderness: float) -> tuple[float, float, float]:
    """k1, k2 and k′ of a prolate spheroid whose length is `slenderness` times its width.

    They multiply the displaced water's mass along and across it, and its moment of inertia
    (Lamb, Hydrodynamics, articles 114 and 115).
    """
    e = math.sqrt(1 - slenderness**-2)
    alpha = 2 * (1 - e**2) / e**3 * (math.atanh(e) - e)
    beta = 1 / e**2 - (1 - e**2) / e**3 * math.atanh(e)
    turning = e**4 * (beta - alpha) / ((2 - e**2) * (2 * e**2 - (2 - e**2) * (beta - alpha)))
    return alpha / (2 - alpha), beta / (2 - beta), turning


@lru_cache
def strip_volume(width: float, span: float) -> float:
    """m³ of water for each m of a plate that shows the flow this width (the paper's eq. 10)."""
    return float(np.interp(span / width, ASPECT_RATIOS, PLATE_FACTORS)) * math.pi * width**2 / 4
