import re
from dataclasses import replace

import pytest

from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots
from recsite.shop import access
from recsite.shop.models import Event, Step
from recsite.shop.replay import render_step
from tests.recsite.catalog.catalogs import product, publish
from tests.recsite.shop.shopper import crawl

OPINIONS = re.compile(
    r"of 5, from|in favour|who cares? about|opinion|complain|evidence/|reviews/\w|<mark"
    r"|(better|worse) [\w -]*reviews|too few",
    re.IGNORECASE,
)


def begin(shopper, visit, **fields):
    first = shopper.open(visit.get_absolute_url())
    shopper.press("start", **fields)
    return first


def test_it_begins_with_preferences_and_ends_at_its_exit(shopper, host):
    visit = host()
    assert "What matters most?" in begin(shopper, visit).text
    page = shopper.page
    assert shopper.open(visit.get_absolute_url()).path == page.path
    assert shopper.press("choose:4").path == "/health"
    for do in ("choose:4", "choose:5", "category:0"):
        assert shopper.post(*page.form(do)).path == "/health"
    assert shopper.open(f"{page.path}product/1/").path == "/health"
    assert [step.kind for step in Step.objects.order_by("number")] == ["start", "choose"]
    assert visit.choice().state["chosen"] == "c4"


def test_it_shows_its_task_and_no_way_out(shopper, host):
    visit = host(learner="published", rule="published")
    pages = [begin(shopper, visit), *crawl(shopper)]
    assert len(pages) > 20
    for page in pages:
        assert page.status == 200 and "Buy for a &lt;friend&gt;." in page.html
        assert {link for link in page.links if visit.key not in link} == {"/health"}
        assert not re.search("published|senti|lcrm|bayes|shop.example", page.html, re.IGNORECASE)


def test_remote_pictures_load_only_where_allowed_and_never_when_hosted(
    catalog, shopper, client, host
):
    publish([replace(product("c0"), picture="https://pictures.example/a.jpg")], listed=True)
    catalog.refresh_from_db()

    def loads(path):
        response = client.get(f"{path}all/?q=c0")
        return "pictures.example" in response.text, "https:" in response["Content-Security-Policy"]

    own = shopper.start("cams").path
    assert loads(own) == (False, False)
    Catalog.objects.update(remote_pictures=True)
    assert loads(own) == (True, True)
    begin(shopper, host())
    assert loads(shopper.page.path) == (False, False)


@pytest.mark.parametrize("rule", ["default", "published"])
def test_org_reveals_no_opinion_on_any_page(shopper, host, rule):
    def everything(interface):
        first = begin(shopper, host(interface=interface, rule=rule), weight_image_quality=5)
        shopper.press(shopper.page.buttons("save")[1])
        shopper.press("category:0")
        return [page.html for page in (first, *crawl(shopper))] + [
            render_step(Step.objects.latest("pk"))
        ]

    # The other interface goes first, to fill every cache with what could leak.
    assert sum(bool(OPINIONS.search(page)) for page in everything("senti-org")) > 20
    pages = everything("org")
    assert [found for page in pages for found in OPINIONS.finditer(page)] == []
    assert any("The zoom is excellent." in page and 'class="stars"' in page for page in pages)


def test_org_gives_none_by_any_address_or_form(catalog, shopper, host):
    begin(shopper, host(interface="org"))
    page = shopper.page
    for key in snapshots.load(catalog.published_id).domain.keys:
        for kind in ("evidence", "reviews"):
            assert shopper.open(f"{page.path}product/0/{kind}/{key}/").status == 404
    for do in (
        "critique:0:zoom:improve_opinion",
        "critique:0:image_quality:keep",
        "relax:zoom:opinion",
    ):
        assert shopper.post(*page.form(do)).status == 400
    address, fields = page.form("restate")
    assert shopper.post(address, fields | {"min_opinion.zoom": 4}).status == 400
    shopper.post(*page.form("start", interface="senti-org"))
    assert not OPINIONS.search(shopper.page.html)
    assert not Event.objects.filter(kind__in=["evidence", "reviews"]).exists()


def test_a_confined_browser_reaches_only_its_hosted_visit(shopper, host, as_host, monkeypatch):
    own = shopper.start("cams")
    visit = host(interface="org")
    as_host(access.confine, "/health")
    public = ["/", "/privacy/", "/shop/cams/", "/shop/cams/shared/", own.path, f"{own.path}all/"]
    for path in public:
        page = shopper.open(path)
        assert page.status == 403 and "/health" in page.links
    assert shopper.post(*own.form("category:0")).status == 403
    assert shopper.open(visit.get_absolute_url()).status == 200
    as_host(access.release)
    assert {shopper.open(path).status for path in public} == {200}
    monkeypatch.setattr(access, "CONFINEMENT_SECONDS", -1)
    as_host(access.confine, "/health")
    assert shopper.open("/").status == 200


def test_participants_see_the_papers_titles_and_shoppers_have_them_folded(shopper, host):
    begin(shopper, host())
    titles = [each["title"] for each in Step.objects.get().page["categories"]]
    assert titles and shopper.page.find(r'<p class="paper-title">([^<]*)') == titles
    page = shopper.start("cams")
    titles = [each["title"] for each in Step.objects.latest("pk").page["categories"]]
    assert page.find(r"</summary>True of each: “([^”]*)") == titles
