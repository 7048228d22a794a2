import os
import tempfile

import pytest

from neuromast_core.errors import InputError
from neuromast_core.files import cache_folder
from trials import neuromast


@pytest.fixture(autouse=True)
def read_only_home(tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # even root cannot write beneath a file
    for name in ("NEUROMAST_CACHE", "XDG_CACHE_HOME", "ROS_HOME", "ROS_LOG_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)


def test_a_trial_runs_with_a_read_only_home(tmp_path):
    done = neuromast("run", "plume", "--duration", 1, "--no-page", "--out", tmp_path / "run")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_cache_then_moves_to_a_private_temporary_folder_and_says_so(tmp_path, caplog):
    folder = cache_folder("flow")
    assert folder == tmp_path / f"neuromast-{os.getuid()}" / "flow"
    assert folder.parent.stat().st_mode & 0o077 == 0
    assert str(folder.parent) in caplog.text


def test_a_temporary_cache_that_others_can_write_in_is_refused(tmp_path):
    (shared := tmp_path / f"neuromast-{os.getuid()}").mkdir()
    shared.chmod(0o777)
    with pytest.raises(InputError, match="set NEUROMAST_CACHE"):
        cache_folder("firmware")
