"""Compiling the firmware for this machine, once for each version of its sources."""

import hashlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from neuromast_core.errors import InputError
from neuromast_core.files import cache_folder, is_intact, keep_checksum, written_whole
from tank_trials.bags.channels import ros_prefixes

ROOMS = ("core", "link", "models", "sil")
HEADERS = (
    *("neuromast", "rcl", "rcl_yaml_param_parser", "rcutils", "rmw", "rosidl_runtime_c"),
    *("rosidl_dynamic_typesupport", "rosidl_typesupport_interface", "type_description_interfaces"),
    *("builtin_interfaces", "service_msgs"),
)
LIBRARIES = ("rcl", "rcutils", "rmw", "neuromast__rosidl_typesupport_c")
FLAGS = ("-std=c++17", "-O2", "-shared", "-fPIC", "-fvisibility-inlines-hidden")


def built_harness() -> Path:
    """The shared library. Building it takes a few seconds."""
    sources = _sources()
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    command = [*compiler, *FLAGS, str(sources / "sil" / "harness.cpp")]
    for package in HEADERS:
        command += ["-isystem", str(_installed(f"include/{package}"))]
    command += [str(_installed(f"lib/lib{name}.so")) for name in LIBRARIES]

    files = [file for room in ROOMS for file in sorted((sources / room).glob("*.?pp"))]
    files += sorted(_installed("share/neuromast/msg").glob("Board*.msg"))
    digest = hashlib.sha256(b"".join([repr(command).encode(), *map(Path.read_bytes, files)]))
    library = cache_folder("firmware") / f"harness-{digest.hexdigest()[:16]}.so"
    with FileLock(library.with_suffix(".lock")):
        if not is_intact(library):
            _compile(command, library)
            keep_checksum(library)
    return library


def _compile(command: list[str], library: Path) -> None:
    if not shutil.which(command[0]):
        raise InputError(
            f"the sil backend compiles the firmware, and there is no {command[0]}; install g++, "
            "or name a C++17 compiler in CXX"
        )
    with written_whole(library) as draft:
        built = subprocess.run([*command, "-o", str(draft)], capture_output=True, text=True)
        if built.returncode:
            raise InputError(f"the firmware does not compile:\n{built.stderr[:3000]}")


def _sources() -> Path:
    checkout = Path(__file__).resolve().parents[3] / "firmware"
    return checkout if (checkout / "sil").is_dir() else _installed("share/neuromast/firmware")


def _installed(relative: str) -> Path:
    for prefix in ros_prefixes():
        if (path := Path(prefix, relative)).exists():
            return path
    raise InputError(f"the sil backend needs {relative}; install neuromast and ROS again")
