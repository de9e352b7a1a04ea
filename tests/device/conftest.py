import pytest

from tests.servers import Broker, Subscriber


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as running:
        yield running


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker) as listening:
        yield listening
