import re

from recsite.shop.models import Event, Step
from recsite.shop.replay import render_step
from tests.recsite.shop.shopper import crawl

ADVICE = re.compile(r"best match|\bfit\b|like this|priorities|of 5|Best</span>", re.IGNORECASE)


def begin(shopper, visit):
    shopper.open(visit.get_absolute_url())
    return shopper.press("start")


def test_filters_is_an_ordinary_shop_and_logs_what_it_showed(shopper, host):
    visit = host(interface="filters")
    first = begin(shopper, visit)
    assert Event.objects.latest("number").detail["shown"] == [
        f"c{do.partition(':')[2]}" for do in first.buttons("choose")
    ]
    for do in first.buttons("save")[:2]:
        shopper.press(do)
    pages = crawl(shopper)
    assert {page.status for page in pages} == {200} and any("compare/" in p.path for p in pages)
    assert [found for page in pages for found in ADVICE.findall(page.html)] == []
    assert shopper.press("choose:4").path == "/health"
    for step in Step.objects.all():
        assert step.page["top"] is None and not step.page["others"]
        assert not ADVICE.search(render_step(step))


def test_filters_are_as_they_were_left_on_coming_back(shopper, host):
    visit = host(interface="filters")
    filtered = shopper.open(f"{begin(shopper, visit).path.partition('?')[0]}?only.brand=Arvo")
    shopper.open(next(link for link in filtered.links if "/product/" in link))
    assert len(filtered.buttons("choose")) == 10
    assert shopper.open(visit.get_absolute_url()).buttons() == filtered.buttons()


def test_what_an_interface_leaves_out_cannot_be_reached(shopper, host):
    left_out = {"filters": ["product/0/why/"], "ask": ["all/"]}
    for interface, own in left_out.items():
        visit = host(interface=interface)
        page, here = begin(shopper, visit), visit.steps.get().get_absolute_url()
        assert not page.buttons("critique") and not visit.steps.get().page["quick"]
        for rest in (*own, "chart/", "preferences/", "product/0/critique/"):
            assert shopper.open(here + rest).status == 404, (interface, rest)
        for do in ("critique:0:price:improve_value", "restate", "category:0"):
            assert shopper.post(*page.form(do)).status == 400, (interface, do)
