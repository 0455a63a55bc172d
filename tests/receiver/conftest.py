import pytest

from reportcard.server.listening import running_receiver


@pytest.fixture
def url(store):
    with running_receiver(store) as address:
        yield address
