import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def packages(tmp_path_factory, monkeypatch):
    """Where a test installs plug-ins."""
    from tests.plugins import Packages

    yield (packages := Packages(tmp_path_factory.mktemp("packages"), monkeypatch))
    packages.uninstall()


@pytest.fixture(scope="session")
def real_data():
    if "RECSITE_REAL_DATA" not in os.environ:
        pytest.skip("RECSITE_REAL_DATA is not set")
    return Path(os.environ["RECSITE_REAL_DATA"])
