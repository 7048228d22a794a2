import os
from pathlib import Path

import pytest

from trials import run_scenario

pytest_plugins = ["skips"]

# Each test process keeps to a ROS domain of its own, and the product keeps it on loopback.
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)


@pytest.fixture(scope="session")
def plume_run(tmp_path_factory):
    """A finished lock-step trial that no test may change."""
    return run_scenario(
        tmp_path_factory.mktemp("plume") / "run", duration=45, seed=0, page=True
    ).run


@pytest.fixture(scope="session")
def shared_data():
    """Public files that are kept beside the project, not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_key(tmp_path_factory):
    os.environ["NEUROMAST_KEY"] = str(tmp_path_factory.mktemp("key") / "key")
