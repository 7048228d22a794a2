"""The tests pass without the optional tools and say what they skipped, but in CI that fails."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from trials import environment

ROOT = Path(__file__).parents[1]
STRICT = pytest.mark.parametrize("no_skips", ["", "1"], ids=["at home", "in CI"])


def run(*command, no_skips, **options):
    # Nothing of the `make` or the pytest that runs this may reach it.
    kept = {
        k: v for k, v in environment().items() if not k.startswith(("MAKE", "MFLAGS", "PYTEST"))
    }
    variables = kept | {"NO_SKIPS": no_skips, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, capture_output=True, text=True, env=variables, **options)


@STRICT
def test_the_firmware_is_tested_with_a_bare_compiler(tmp_path, no_skips):
    shutil.copy(ROOT / "firmware" / "Makefile", tmp_path)
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "main.cpp").write_text('#include <cstdio>\nint main() { puts("ran"); }\n')
    lacking = "ARM=absent-", "QEMU=absent", "SANITIZERS=-fsanitize=absent"
    done = run("make", "test", *lacking, no_skips=no_skips, cwd=tmp_path)
    assert "ran" in done.stdout.split()
    assert bool(done.returncode) == bool(no_skips), done.stderr
    for named in ("sanitizers", "install gcc-arm-none-eabi", "install qemu-system-arm"):
        assert named in done.stdout


@pytest.mark.parametrize(
    ("reason", "no_skips", "status", "remedy"),
    [
        ("chromium is not installed", "", 0, "apt-get install chromium"),
        ("chromium is not installed", "1", 1, "apt-get install chromium"),
        ("could not import launch_ros", "1", 0, "install ROS 2"),
    ],
)
def test_a_skipped_test_says_how_to_get_what_it_needs(tmp_path, reason, no_skips, status, remedy):
    (tmp_path / "test_it.py").write_text(f"import pytest\ndef test_it(): pytest.skip('{reason}')")
    done = run(sys.executable, "-m", "pytest", "-p", "skips", no_skips=no_skips, cwd=tmp_path)
    assert done.returncode == status
    assert f"{reason}. To get it: {remedy}" in done.stdout


def test_quick_names_tests_that_exist():
    done = run("make", "--dry-run", "quick", no_skips="", cwd=ROOT)
    named = [word for word in done.stdout.split() if word.startswith("test/")]
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
