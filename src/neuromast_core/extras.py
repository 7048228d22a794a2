"""Optional dependencies."""

from importlib.util import find_spec

from neuromast_core.errors import InputError

MODULES = {
    "camera": ("av", "cv2", "imagecodecs", "tifffile"),
    "cluster": ("distributed",),
    "live": ("viser",),
    "pi": ("adafruit_pca9685",),
    "train": ("cma", "gymnasium", "shap", "stable_baselines3", "torch"),
    "vtk": ("pyvista",),
}


def require(extra: str, *modules: str) -> None:
    """Refuse to go on without these modules of an extra, or without all of it if none is named."""
    if missing := [name for name in modules or MODULES[extra] if find_spec(name) is None]:
        # Installing the package with pip takes the ROS wheels, which are for x86 alone.
        on_a_pi = ", or on a Raspberry Pi: sudo config/pi/set-up" if extra == "pi" else ""
        raise InputError(
            f"this needs the {extra} extra ({', '.join(missing)} missing); "
            f"in the neuromast repository, run: pip install '.[{extra}]'{on_a_pi}"
        )
