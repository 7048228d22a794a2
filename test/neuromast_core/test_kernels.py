import runpy
import struct
import sys
from types import ModuleType

import numba
import pytest

PROGRAM = """
from neuromast_core.kernels import kernel

@kernel()
def scaled_inverse(value):
    return 1234.5 / value
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it."""
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setitem(sys.modules, "program", ModuleType("program"))
    return lambda: runpy.run_path(str(tmp_path / "program.py"), run_name="program")[
        "scaled_inverse"
    ]


def test_a_kernel_is_compiled_once(load):
    for compilations in (1, 0):
        kernel = load()
        assert (kernel(2), kernel(0)) == (617.25, float("inf"))
        assert kernel.stats.cache_misses.total() == compilations


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbc", lambda data: data.replace(struct.pack("d", 1234.5), bytes(8))),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbi", lambda data: bytes(len(data))),
    ],
    ids=["a zeroed constant", "cut code", "a zeroed index"],
)
def test_a_damaged_kernel_is_compiled_again(load, tmp_path, suffix, damage):
    load()(2)
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for compilations in (1, 0):
        kernel = load()
        assert kernel(2) == 617.25
        assert kernel.stats.cache_misses.total() == compilations


def test_a_kernel_runs_though_neither_the_install_nor_home_can_be_written_in(
    load, tmp_path, monkeypatch
):
    (file := tmp_path / "__pycache__").touch()  # even root cannot make a folder of it
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert load()(2) == 617.25
