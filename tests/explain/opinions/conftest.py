import pytest

from critiquing.domain import load_domain
from critiquing.types import InputError
from explain.opinions import load_engine


@pytest.fixture(scope="session")
def published():
    try:
        return load_engine("published", load_domain("cameras"))
    except InputError as error:
        pytest.skip(str(error))
