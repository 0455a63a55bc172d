import pytest
from suites.shorthand import configure


@pytest.fixture
def rules_only():
    """Settings under which no local model is loaded."""
    configure()
