"""A catalog that its owner has set up, and a program that calls its API."""

from django.test import Client

from recsite.accounts.models import User
from recsite.embedding import tokens
from tests.recsite.catalog.catalogs import make_catalog

HOST = "https://shop.example"
CAMS = "/api/v1/catalogs/cams"


def owned_catalog(slug="cams", owner="owner", listed=True, products=30):
    user = User.objects.get_or_create(username=owner)[0]
    catalog = make_catalog(slug, products, user, reviews_each=12, listed=listed)
    catalog.origins.create(address=HOST if slug == "cams" else f"https://{slug}.example")
    return catalog


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def owner_token(catalog):
    return tokens.make_owner_token(catalog, catalog.owner, "Nightly")


def call(method, path, body=None, token=None, client=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    send = getattr(client or Client(enforce_csrf_checks=True), method)
    return send(path, body, content_type="application/json", headers=headers)


class Caller:
    """One visit through the API."""

    def __init__(self, slug="cams", exportable=True, **start):
        visits = f"/api/v1/catalogs/{slug}/visits"
        response = call("post", visits, {"action": start, "exportable": exportable})
        assert response.status_code == 201, response.content
        begun = response.json()
        self.key, self.token, self.step = begun["key"], begun["token"], begun["step"]
        self.address = f"{visits}/{self.key}"

    def send(self, method, part="", body=None, **headers):
        return call(method, self.address + part, body, self.token, **headers)

    def act(self, type, **fields):
        response = self.send("post", "/steps", {"action": {"type": type, **fields}})
        assert response.status_code == 201, response.content
        self.step = response.json()
        return self.step

    @property
    def top(self):
        return self.step["page"]["top"]
