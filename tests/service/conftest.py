from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from gpface_service.app import create_app
from gpface_service.settings import ServiceSettings
from tests.browser import with_fake_camera


@pytest.fixture
def start():
    """Gives a client of a new app with these settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            TestClient(create_app(ServiceSettings(**settings)))
        )


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app()) as client:
        yield client


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with with_fake_camera(request.param) as browser:
        yield browser
