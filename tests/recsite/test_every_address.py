"""Every address of the site, as people to whom it does and does not belong."""

import random
import re
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from recsite.accounts.models import User
from recsite.catalog.models import Catalog
from recsite.shop.models import Visit
from recsite.studies import lifecycle
from recsite.studies.design.schema import ready_made
from recsite.studies.models import Participant
from tests.crowd import take_part
from tests.recsite.catalog.catalogs import REMARKS, product, publish, review
from tests.recsite.shop.shopper import Shopper, through

pytestmark = pytest.mark.django_db(transaction=True)

MARKUP = "\"'><planted on=x>{{7|add:7000}}"
SECRET = "Confidential"
PARAMETER = re.compile(r"<\w+:(\w+)>")
OPEN_TO_ALL = {
    "health",
    "",
    "privacy/",
    "console/sign-in/",
    "embed.js",
    "robots.txt",
    "sitemap.xml",
}
OPEN_TO_RESEARCHERS = {
    *("console/", "console/account/", "console/catalogs/", "console/new-catalog/"),
    *("console/studies/", "console/studies/visits.zip"),
}
# These addresses are themselves the secret, so outsiders try them with another one of ours.
BY_PRIVATE_LINK = ("study/", "take-part/", "console/join/")
# These are of listed catalogs only, and have their own tests of who may open them.
ONCE_LISTED = ("api/", "embed/", "shop/<slug:slug>/products/", "shop/<slug:slug>/logo.png")


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def browser(user=None):
    client = Client()
    if user:
        client.force_login(user)
    shopper = Shopper(through(client))
    shopper.client = client
    return shopper


def in_the_task(entrance):
    shopper = browser()
    next(stage for stage in take_part(shopper, entrance, random.Random(1)) if stage == "task")
    page = shopper.press("start")
    shopper.press(page.buttons("save:")[0])
    return shopper


@pytest.fixture
def world():
    """A researcher's private catalog and running study, with markup in all that people wrote."""
    owner = User.objects.create_user("owner")
    products = [
        replace(
            product(f"{n}{MARKUP}", f"{SECRET} {n} {MARKUP}", price=100.0 + n, zoom=30.0 - 3 * n),
            bullets=(MARKUP,),
            url=f"https://shop.example/{MARKUP}",
        )
        for n in range(6)
    ]
    for each in products:
        each.values["brand"] = MARKUP
    remarks = [" ".join(f"{pair[n % 2][:-1]} {MARKUP}." for pair in REMARKS) for n in range(6)]
    reviews = [
        review(each.id, f"{remarks[n]} Copy {day} of {n}.")._replace(title=MARKUP)
        for n, each in enumerate(products)
        for day in range(4)
    ]
    publish(products, reviews, "private", owner_id=owner.pk, source=MARKUP)
    Catalog.objects.update(name=f"{SECRET} {MARKUP}")
    design = ready_made()["senti-org"].on_catalog("private")
    design = design.revised(title=f"{SECRET} {MARKUP}", contact=MARKUP, consent=MARKUP)
    study = lifecycle.create(design, "private", owner)
    lifecycle.launch(study, owner, study.digest)
    entrance = study.cohort("real").get_absolute_url()
    list(take_part(browser(), entrance, random.Random(0)))
    finished = Participant.objects.get()
    finished.answers.update(text=MARKUP)
    lifecycle.set_exclusion(finished, owner, True, MARKUP)
    participant = in_the_task(entrance)
    shopper = browser(owner)
    page = shopper.start("private")
    page = shopper.press(page.buttons("save:")[0])
    return SimpleNamespace(entrance=entrance, participant=participant, owner=shopper)


def address(route, visit):
    values = dict.fromkeys(["key", "token", "ticket"], visit.key)
    values |= {"slug": "private", "feature": "zoom", "kind": "real", "verb": "paused"}
    values |= {"number": 1, "position": 1, "row": 0, "index": 0, "condition": 0}
    values |= {"sku": f"0{MARKUP}", "rest": "catalogs/private"}
    values["part"] = "conditions" if "index" in route else "texts"
    return "/" + PARAMETER.sub(lambda match: str(values[match[1]]), route)


def content(response):
    return response.getvalue().decode(errors="replace")


def stored():
    labels = ("catalog", "shop", "studies", "embedding", "insight")
    ours = (m for m in apps.get_models() if m._meta.app_label in labels)
    return {model: list(model.objects.order_by("pk").values()) for model in ours}


@pytest.mark.parametrize("who", ["stranger", "another participant", "another researcher"])
def test_outsiders_see_nothing_and_change_nothing(world, who):
    visits = list(Visit.objects.all())
    allowed = set(OPEN_TO_ALL)
    if who == "another researcher":
        outsider = browser(User.objects.create_user("other"))
        allowed |= OPEN_TO_RESEARCHERS
    else:
        outsider = browser() if who == "stranger" else in_the_task(world.entrance)
    form = {"do": "choose:0", "token": "a-new-token", "consent": "yes", "sure": "1", "batch": "{}"}
    before = stored()
    for route in sorted(routes(), key=lambda route: "sign-out" in route):
        for path in {address(route, visit) for visit in visits}:
            for response in (outsider.client.get(path), outsider.client.post(path, form)):
                assert SECRET not in content(response), path
                assert response.status_code < 500, path
                assert route in allowed or response.status_code >= 300, path
    assert stored() == before


def test_the_same_addresses_open_for_those_whose_they_are(world):
    """So the refusals above are not of addresses that lead nowhere."""
    visit = Visit.objects.get(exit_url="")
    for route in routes():
        if not route.startswith(BY_PRIVATE_LINK + ONCE_LISTED):
            assert world.owner.client.get(address(route, visit)).status_code != 404, route


def test_markup_stays_text_on_every_page(world):
    visit = Visit.objects.get(exit_url="")
    finished = Participant.objects.get(number=1)
    queue = [(world.owner, address(route, visit)) for route in routes()]
    queue += [(browser(), world.entrance), (browser(), finished.get_absolute_url())]
    queue += [(world.participant, link) for link in world.participant.page.links]
    queue += [(world.owner, f"/shop/private/?q={SECRET}{MARKUP}")]
    Catalog.objects.update(listed=True)
    queue += [(browser(), f"/embed/private/{'0' * 32}/?sku=0{quote(MARKUP)}")]
    shown_at = set()
    for shopper, path in queue:
        response = shopper.client.get(path)
        if response["Content-Type"].startswith("text/html"):
            page = content(response)
            assert "<planted" not in page and "&gt;7007" not in page, path
            assert "default-src 'self'" in response["Content-Security-Policy"]
            assert not re.search(r"<script(?![^>]*(src|json))|<style|<[^<>]* style=", page), path
            if "&lt;planted" in page:
                shown_at.add(resolve(path.split("?")[0]).view_name)
    assert shown_at >= {
        *("shop:step", "shop:product", "shop:reviews", "shop:compare", "shop:chart"),
        *("catalog:overview", "studies:entrance", "studies:participant", "studies:replay"),
        *("embedding:product", "embedding:frame", "embedding:setup", "insight:page"),
    }
