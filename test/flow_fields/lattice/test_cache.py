import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from flow_fields.field_file import FieldFile
from flow_fields.lattice import cache as cache_module
from flow_fields.lattice import recording, wake
from flow_fields.lattice.cache import solved
from flow_fields.lattice.jet import Jet
from flow_fields.lattice.recording import DivergedError
from flow_fields.lattice.wake import Wake
from neuromast_core.errors import InputError

WAKE = Wake(lattice=(128, 64), steps=401)
JET = Jet(lattice=(24, 24, 32), steps=301)


def frames(path):
    with FieldFile(path) as file:
        return np.array([file.frame(k) for k in range(len(file.time))])


def in_new_process(code):
    imports = (
        "import os, sys; from flow_fields.lattice import recording; "
        "from flow_fields.lattice.cache import solved; from flow_fields.lattice.wake import Wake; "
    )
    command = [sys.executable, "-c", imports + code]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def interrupt(case, monkeypatch, at):
    def advance(fraction):
        if fraction > at:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(recording, "CHECKPOINT_SECONDS", 0)
        patch.setattr(recording, "CHECKPOINT_SHARE", np.inf)
        solved(case, advance=advance)


def test_a_field_is_solved_once_for_its_parameters_and_solver_version(monkeypatch):
    first, second = solved(WAKE), solved(WAKE)
    assert (first.cached, second.cached, second.results) == (False, True, first.results)
    assert first.results["steps"] == 401
    assert not solved(WAKE, fresh=True).cached
    assert not solved(WAKE.model_copy(update={"re": 101.0})).cached
    monkeypatch.setattr(cache_module, "SOLVER_VERSION", 0)
    assert not solved(WAKE).cached


def test_a_cached_field_is_found_without_loading_the_solver():
    solved(WAKE)
    ask = f"assert solved({WAKE!r}).cached; print(*sys.modules)"
    modules = set(in_new_process(ask).stdout.split())
    assert "h5py" in modules
    assert not modules & {"numba", "llvmlite", "scipy", "pandas", "xarray", "h5netcdf", "filelock"}


def test_a_copy_goes_to_a_new_folder_and_replaces_nothing(tmp_path):
    out = tmp_path / "new" / "wake.nc"
    assert solved(WAKE, out=out).path.read_bytes() == solved(WAKE).path.read_bytes()
    with pytest.raises(InputError, match="never overwritten"):
        solved(WAKE, out=out)
    late = tmp_path / "late.nc"
    with pytest.raises(InputError, match="never overwritten"):
        solved(WAKE, out=late, fresh=True, advance=lambda _: late.write_text("mine"))
    assert late.read_text() == "mine"


def cut(data):
    return data[:1000]


def zeroed(data):
    middle = len(data) // 2
    return data[:middle] + bytes(4096) + data[middle + 4096 :]


@pytest.mark.parametrize("damage", [cut, zeroed])
def test_a_damaged_entry_is_solved_again(damage):
    sound = frames(path := solved(WAKE).path)
    path.write_bytes(damage(path.read_bytes()))
    assert [solved(WAKE).cached for _ in range(2)] == [False, True]
    np.testing.assert_array_equal(frames(path), sound)


@pytest.mark.parametrize("case", [WAKE, JET], ids=["wake", "jet"])
@pytest.mark.parametrize("at", [0.3, 0.8], ids=["warming", "recording"])
def test_an_interrupted_run_caches_nothing_and_resumes_exactly(case, at, cache, monkeypatch):
    interrupt(case, monkeypatch, at)
    assert not list(cache.glob("*.nc"))
    shown = []
    resumed = frames(solved(case, advance=shown.append).path)
    assert at < shown[0] < shown[-1] == 1
    assert {path.suffix for path in cache.iterdir()} <= {".nc", ".sha256", ".lock"}
    np.testing.assert_array_equal(resumed, frames(solved(case, fresh=True).path))


def test_a_killed_run_frees_its_lock_and_resumes(cache, caplog):
    killed = in_new_process(
        "recording.CHECKPOINT_SECONDS, recording.CHECKPOINT_SHARE = 0, float('inf'); "
        f"solved({WAKE!r}, advance=lambda done: done > 0.6 and os.kill(os.getpid(), 9))"
    )
    assert killed.returncode == -signal.SIGKILL
    assert not list(cache.glob("*.nc"))
    resumed = frames(solved(WAKE).path)
    assert [message.split()[0] for message in caplog.messages] == ["Resuming"]
    np.testing.assert_array_equal(resumed, frames(solved(WAKE, fresh=True).path))


@pytest.mark.parametrize("name", ["checkpoint.npz", "frames.f32"])
@pytest.mark.parametrize("damage", [cut, zeroed])
def test_a_damaged_checkpoint_starts_the_run_again(name, damage, cache, monkeypatch):
    interrupt(WAKE, monkeypatch, 0.8)
    (damaged,) = cache.glob(f"*/{name}")
    damaged.write_bytes(damage(damaged.read_bytes()))
    again = frames(solved(WAKE).path)
    np.testing.assert_array_equal(again, frames(solved(WAKE, fresh=True).path))


def test_of_two_callers_at_once_one_solves_and_the_other_waits():
    with ThreadPoolExecutor(2) as pool:
        assert sorted(result.cached for result in pool.map(solved, [WAKE, WAKE])) == [False, True]


def test_a_diverging_run_stops_and_leaves_nothing(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(wake, "FASTEST_STREAM", 0.9)
    with pytest.raises(DivergedError, match=r"diverged by step \d\d\d?, .* --lattice 256x128"):
        solved(Wake(lattice=(128, 64)), out=tmp_path / "wake.nc")
    assert [path for path in tmp_path.rglob("*.*") if path.suffix != ".lock"] == []


def test_a_full_disk_is_refused_with_a_duration_that_fits(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**7)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=r"--duration \d+ or less") as refusal:
        solved(Wake(lattice=(128, 64), re=150))
    duration = float(str(refusal.value).split()[-3])
    assert solved(Wake(lattice=(128, 64), re=150, duration=duration)).results["settled"]
