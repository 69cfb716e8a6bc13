import pytest
from django.test import Client, RequestFactory

from explain.settings import Settings
from recsite.shop import access, visits
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.shop.shopper import Shopper, through


@pytest.fixture
def catalog(db):
    return make_catalog(products=30, reviews_each=12, listed=True)


@pytest.fixture
def shopper(client):
    return Shopper(through(client))


@pytest.fixture
def stranger():
    return Shopper(through(Client()))


@pytest.fixture
def as_host(client):
    """Calls `function(request, ...)` in the shopper's session, as another flow's view would."""

    def call(function, *arguments):
        request = RequestFactory().get("/")
        request.session = client.session
        function(request, *arguments)
        request.session.save()

    return call


@pytest.fixture
def host(catalog, as_host):
    """Makes a hosted visit for the shopper."""

    def make(**settings):
        visit = visits.create_visit(
            catalog.published, Settings(**settings), exit_url="/health", task="Buy for a <friend>."
        )
        as_host(access.grant, visit)
        return visit

    return make
