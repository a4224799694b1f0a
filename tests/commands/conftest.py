import pytest

from gpface_store import ModelStore
from tests.pictures import write_set


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty store and cache, and a working folder for what the commands write."""
    monkeypatch.setenv("GPFACE_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("GPFACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return ModelStore()


@pytest.fixture
def photos(tmp_path):
    return write_set(tmp_path / "photos")
