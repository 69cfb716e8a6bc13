import pytest

from recsite.accounts.models import User
from tests.recsite.catalog.catalogs import make_catalog


@pytest.fixture(autouse=True)
def _no_scan_of_static_files(settings):
    """Each new client would otherwise list them all."""
    settings.WHITENOISE_AUTOREFRESH = True


@pytest.fixture
def catalog(db):
    return make_catalog("cams", listed=True)


@pytest.fixture
def researcher(db, client):
    """The user as whom `client` is signed in."""
    user = User.objects.create_user("researcher")
    client.force_login(user)
    return user
