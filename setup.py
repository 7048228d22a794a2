"""The pip build: CMake generates the ROS interfaces, and its install tree ships as data files."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext


class BuildInterfaces(build_ext):
    """Stands in the place of a C extension's build, which also gives the wheel its platform tag."""

    def run(self) -> None:
        import ament_package

        # The ROS wheels unpack into the prefix of pip's build environment. It is new for every
        # build, so a CMake cache can never be used twice.
        ros_prefix = str(Path(ament_package.__file__).parents[4])
        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=self.build_temp)).resolve()
        build, prefix = scratch / "build", scratch / "install"
        environment = os.environ | {
            "AMENT_PREFIX_PATH": ros_prefix,
            "CMAKE_PREFIX_PATH": ros_prefix,
        }
        configure = [
            "-GNinja",
            "-DBUILD_TESTING=OFF",
            "-DNEUROMAST_WHEEL=ON",
            f"-DCMAKE_INSTALL_PREFIX={prefix}",
            f"-DPython3_EXECUTABLE={sys.executable}",
        ]
        for arguments in (["-S.", f"-B{build}", *configure], ["--build", build, "-t", "install"]):
            subprocess.run(["cmake", *arguments], env=environment, check=True)

        self.distribution.data_files = [
            (str(file.parent.relative_to(prefix)), [str(file)])
            for file in prefix.rglob("*")
            if file.is_file() and file.suffix != ".pyc" and file.parent.suffix != ".egg-info"
        ]
        # An editable install asks for data files under this name, which setuptools lacks.
        self.distribution.has_data = self.distribution.has_data_files

    def get_outputs(self) -> list[str]:
        return []


PACKAGES = find_packages("src")

setup(
    packages=[*PACKAGES, "neuromast_config"],
    package_dir={name: f"src/{name}" for name in PACKAGES if "." not in name}
    | {"neuromast_config": "config"},
    package_data={"": ["py.typed", "*.xml", "*.jinja"], "neuromast_config": ["*/*"]},
    include_package_data=False,
    data_files=[("share/neuromast", [])],  # without one, the step that installs them is skipped
    ext_modules=[Extension("neuromast_interfaces", sources=[])],
    cmdclass={"build_ext": BuildInterfaces},
)
