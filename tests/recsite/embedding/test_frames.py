import json
import re

import pytest
from django.test import Client

from explain.settings import Settings
from recsite.catalog.models import Catalog
from recsite.shop import visits
from recsite.shop.models import Grant, Step, Visit
from tests.recsite.embedding.owners import HOST, owned_catalog, signed_in
from tests.recsite.shop.shopper import IN_PLACE, Shopper, through


class Cookieless(Client):
    """Like a frame in a browser that blocks them. Being sent one is a fault."""

    def request(self, **request):
        response = super().request(**request)
        assert not response.cookies
        return response


def framed(query=""):
    client = Cookieless(enforce_csrf_checks=True)
    shopper = Shopper(through(client))
    page = shopper.open(f"/embed/cams/{query}")
    shopper.client, shopper.home = client, re.match(r"/embed/cams/\w+/", page.path)[0]
    return shopper


def ancestors(response):
    return re.search(r"frame-ancestors ([^;]*)", response["Content-Security-Policy"])[1].split()


def test_shopping_needs_no_cookie_and_only_the_choice_itself_tells_the_host(catalog):
    shopper = framed()
    form = shopper.page.form("start")
    page = shopper.post(*form)
    shopper.post(*form)
    page = shopper.press(page.buttons("critique:")[0])
    assert (Visit.objects.count(), Step.objects.count()) == (1, 2)
    chose = shopper.client.post(*page.form("choose:4"), headers=IN_PLACE)
    told = {"id": "c4", "sku": "c4", "name": "Belmar Model 4", "url": "https://shop.example/c4"}
    assert json.loads(chose["HX-Trigger"]) == {"chosen": told}
    assert not shopper.client.get(chose["HX-Push-Url"]).has_header("HX-Trigger")


def test_every_link_stays_in_the_frame_and_the_token_does_too(catalog):
    shopper = framed()
    results, token = shopper.press("start"), shopper.home.split("/")[3]
    for link in {link for link in results.links if "#" not in link}:
        assert link.startswith(shopper.home) and "/shared/" not in link
        response = shopper.client.get(link, follow=True)
        assert response.status_code == 200, link
        assert set(ancestors(response)) == {"'self'", HOST}
        assert response["Referrer-Policy"] == "same-origin"
        assert "no-store" in response["Cache-Control"]
        assert not response.has_header("X-Frame-Options")
    assert token not in str([list(model.objects.values()) for model in (Visit, Step, Grant)])


def test_a_frame_reaches_only_its_own_catalog_and_visits(catalog, client):
    owned_catalog("other", products=3)
    ordinary = Shopper(through(client)).start("cams")
    study = visits.create_visit(catalog.published, Settings(), exit_url="/next/")
    Grant.objects.create(visit=study, browser=client.session["browser"])
    client.force_login(catalog.owner)
    shopper = framed()
    own = shopper.press("start").path.removeprefix(shopper.home)
    others = ["shop/other/", "console/", "console/catalogs/", "api/v1/catalogs", "embed/cams/"]
    for rest in (*others, ordinary.path[1:], study.get_absolute_url()[1:], "study/x/"):
        assert client.get(shopper.home + rest).status_code == 404, rest
    for home in ("/", framed().home, shopper.home.replace("cams", "other")):
        assert client.get(home + own).status_code == 404


@pytest.mark.parametrize("path", ["/shop/cams/", "/console/catalogs/cams/embedding/", "/"])
def test_nothing_else_can_be_framed(catalog, path):
    framed()
    response = signed_in(catalog.owner).get(path)
    assert (ancestors(response), response["X-Frame-Options"]) == (["'none'"], "DENY")
    assert b"/embed/cams/" not in response.content


def test_the_frame_s_link_opts_out_and_erases(catalog):
    shopper, other = framed(), framed()
    other.press("start")
    [privacy] = [link for link in shopper.page.links if link.endswith("privacy/")]
    shopper.post(privacy, {"do": "opt_out"})
    shopper.open(shopper.home)
    shopper.press("start")
    assert list(Visit.objects.order_by("pk").values_list("exportable", flat=True)) == [True, False]
    Catalog.objects.update(listed=False)
    assert shopper.open(shopper.home).status == 404
    shopper.post(privacy, {"do": "erase"})
    assert Visit.objects.get().exportable


def test_a_critique_of_one_product_begins_a_visit(catalog):
    shopper = framed("?sku=c1")
    assert "Owners praise" in shopper.page.text and not Visit.objects.exists()
    form = shopper.page.form(shopper.page.buttons("critique:1:")[0])
    shopper.post(*form)
    assert shopper.post(*form).path.startswith(f"{shopper.home}visit/")
    steps = Step.objects.order_by("number")
    assert [(e.kind, e.action["product"]) for e in steps] == [("start", "c1"), ("critique", "c1")]
    assert shopper.post(form[0], form[1] | {"do": "choose:1"}).status == 400


def test_an_unknown_sku_shows_the_host_nothing(catalog):
    page = framed("?sku=none").page
    assert page.status == 404 and "frame.js" not in page.html
