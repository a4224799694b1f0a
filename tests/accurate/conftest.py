import pytest

from gpface.accurate import fetch
from gpface_store import ModelStore
from tests.accurate.made_up import backbone_that_sees


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    """Gives a store whose `accurate` has a backbone that sees only women, or only men."""

    def fetched(female=True):
        monkeypatch.setattr(fetch, "load_backbone", lambda _: backbone_that_sees(female))
        fetch.fetch_accurate(store := ModelStore(tmp_path / str(female)))
        return store

    return fetched
