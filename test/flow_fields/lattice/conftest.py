import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """No test touches the user's cache. This is the folder that its fields go to."""
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "flow"
