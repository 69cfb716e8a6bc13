"""Every endpoint that the description has, as those to whom it does not belong."""

import subprocess
import sys
import time

import pytest
from django.apps import apps
from django.test import Client

from explain.settings import Settings
from recsite.accounts.models import User
from recsite.api import gate
from recsite.catalog.models import Catalog
from recsite.embedding import tokens
from recsite.shop import visits
from recsite.shop.models import Grant
from tests.recsite.embedding.owners import (
    CAMS,
    HOST,
    Caller,
    call,
    owned_catalog,
    owner_token,
    signed_in,
)

BODIES = {
    "steps": {"action": {"type": "widen"}},
    "clicks": {"product": "c1"},
    "prices": {"prices": [{"sku": "c1", "price": 1}]},
    "publish": {"version": "1"},
    "{key}": {"exportable": False},
}


def statuses(tags, key="", slug="cams", **how):
    """Of each endpoint under these tags, asked properly but for `how`. Nothing may change."""
    before, found = stored(), set()
    for route, methods in Client().get("/api/v1/openapi.json").json()["paths"].items():
        path = route.format(slug=slug, key=key, number=1, sku="c1") + "?product=c1&q=zoom"
        for method, operation in methods.items():
            is_public = "security" not in operation
            if ("public" if is_public else operation["tags"][0]) in tags and "{slug}" in route:
                body = BODIES.get(route.rpartition("/")[2], {}) if method != "get" else None
                response = call(method, path, body, **how)
                assert response.json()["errors"], (method, route)
                assert not response.has_header("Access-Control-Allow-Origin")
                found.add(response.status_code)
    assert stored() == before
    return found


def stored():
    ours = (model for model in apps.get_models() if model._meta.app_label in ("catalog", "shop"))
    return [list(model.objects.order_by("pk").values()) for model in ours]


def test_a_visit_is_only_for_its_own_token(catalog):
    caller = Caller()
    assert statuses({"visits"}, caller.key) == {401}
    assert statuses({"visits"}, caller.key, client=signed_in(catalog.owner)) == {401}
    for token in (Caller().token, owner_token(catalog), caller.key, Grant.objects.first().browser):
        assert statuses({"visits"}, caller.key, token=token) == {404}
    assert statuses({"visits"}, caller.key, slug="other", token=caller.token) == {404}


def test_a_study_s_visit_is_out_of_reach_even_with_a_grant(catalog):
    visit = visits.create_visit(catalog.published, Settings(), exit_url="/next/")
    Grant.objects.create(visit=visit, browser=tokens.digest_of("token", "cams"))
    assert statuses({"visits"}, visit.key, token="token") == {404}


def test_updates_are_only_for_a_live_token_of_the_catalog_s_owner(catalog):
    of_another = owner_token(owned_catalog("other", products=3))
    revoked = owner_token(catalog)
    catalog.tokens.all().delete()
    for token in (None, "guess", of_another, revoked, Caller().token):
        assert statuses({"updates"}, token=token, client=signed_in(catalog.owner)) == {401}
    token = owner_token(catalog)
    assert call("get", f"{CAMS}/update", token=token).status_code == 404
    User.objects.update(is_active=False)
    assert statuses({"updates"}, token=token) == {401}
    User.objects.update(is_active=True)
    Catalog.objects.update(owner=User.objects.create_user("heir"))
    assert statuses({"updates"}, token=token) == {401}


def test_a_private_catalog_is_not_there(catalog):
    Catalog.objects.update(listed=False)
    assert statuses({"public"}, client=signed_in(catalog.owner)) == {404}


def test_a_confined_browser_is_kept_out(catalog, client):
    caller, session = Caller(), client.session
    session["confined"] = ("/next/", time.time() + 60)
    session.save()
    everything = {"public", "visits", "updates"}
    assert statuses(everything, caller.key, token=caller.token, client=client) == {403}
    for path in ("/api/v1/catalogs", "/embed/cams/", "/shop/cams/products/c1/", "/sitemap.xml"):
        assert client.get(path, follow=True).status_code == 403


@pytest.mark.parametrize("origin", ["https://other.example", f"{HOST}.evil.example", "null"])
def test_only_the_catalog_s_own_origins_may_call(catalog, origin):
    owned_catalog("other", products=3)
    caller, everything = Caller(), {"public", "visits", "updates"}
    assert statuses(everything, caller.key, token=caller.token, Origin=origin) == {403}
    assert call("options", f"{CAMS}/visits", Origin=origin).status_code == 403
    for method, status in (("options", 204), ("post", 201)):
        response = call(method, f"{CAMS}/visits", {}, Origin=HOST)
        assert (response.status_code, response["Access-Control-Allow-Origin"]) == (status, HOST)
        assert not response.cookies
    listed = call("get", "/api/v1/catalogs", Origin=HOST).json()["items"]
    assert [each["slug"] for each in listed] == ["cams"]


def test_requests_are_limited_on_a_public_site(db, settings, monkeypatch):
    settings.PUBLIC_URL = "http://testserver"
    monkeypatch.setattr(gate, "REQUESTS_PER_MINUTE", 0)
    refused = call("get", "/api/v1/catalogs")
    assert (refused.status_code, refused["Retry-After"]) == (429, "60")


def test_a_wrong_address_or_method_gets_json(db):
    for method, path, status in (("get", "nothing", 404), ("put", "catalogs", 405)):
        response = call(method, f"/api/v1/{path}")
        assert response.status_code == status and response.json()["errors"]


def test_the_site_s_addresses_load_without_ninja():
    code = (
        "import django, sys; django.setup(); import recsite.urls; sys.exit('ninja' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
