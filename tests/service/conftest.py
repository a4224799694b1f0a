from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from gpface_service.app import create_app
from gpface_service.settings import ServiceSettings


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
