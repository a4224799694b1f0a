import os
import signal
import tarfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from gpface import load_model
from gpface.accurate.fetch import fetch_accurate
from gpface.detectors.yunet_file import YUNET
from gpface.errors import BackboneUnavailableError
from gpface.pipeline import Pipeline
from gpface.settings import Settings
from gpface_store.store import BUNDLED, ModelStore

# A run in the background inherits an ignored Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TEST_DATA = os.environ.get("GPFACE_TEST_DATA")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test sees the developer's store, cache or settings. Those on real data may ask the hub."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GPFACE_")]:
            patch.delenv(name)
        patch.setenv("GPFACE_STORE", str(tmp_path_factory.mktemp("store")))
        patch.setenv("GPFACE_CACHE", str(tmp_path_factory.mktemp("cache")))
        if not TEST_DATA:
            patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def test_data():
    if not TEST_DATA:
        pytest.skip("GPFACE_TEST_DATA is not set")
    return Path(TEST_DATA).resolve()


@pytest.fixture(scope="session")
def yunet_path(test_data):
    return test_data / "models" / YUNET.name


@pytest.fixture(scope="session")
def data_set(test_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")

    @cache
    def unpack(name):
        with tarfile.open(test_data / "data" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def accurate_store(test_data, tmp_path_factory):
    try:
        fetch_accurate(store := ModelStore(tmp_path_factory.mktemp("accurate")))
    except BackboneUnavailableError as error:
        pytest.skip(str(error))
    return store


@pytest.fixture(scope="session")
def model():
    return load_model(store=BUNDLED)


@pytest.fixture(scope="session")
def builtin():
    return Pipeline(Settings(detector="builtin"))


@pytest.fixture(scope="session")
def yunet(yunet_path):
    return Pipeline(Settings(detector="yunet", detector_path=yunet_path))


@pytest.fixture(scope="session", params=["builtin", "yunet"])
def pipeline(request):
    return request.getfixturevalue(request.param)
