import pytest

from tests.recsite.embedding.owners import owned_catalog


@pytest.fixture
def catalog(db):
    return owned_catalog()
