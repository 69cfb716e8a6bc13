import json

import pytest

from recsite.shop import visits
from recsite.shop.models import Event, Step, Visit
from recsite.shop.replay import render_look
from tests.recsite.shop.shopper import Page, crawl

SEEN = {"kind": "seen", "step": 1, "row": 2, "on": "results", "ms_ago": 40}


def logged():
    return list(Event.objects.order_by("number").values_list("kind", "product", "feature"))


@pytest.fixture
def report(catalog, shopper, client):
    shopper.start("cams")

    def send(*events, batch="first batch", sender=client):
        body = {"batch": json.dumps({"id": batch, "events": events})}
        return sender.post(f"{Visit.objects.get().get_absolute_url()}report/", body).status_code

    return send


def test_every_look_is_an_event_and_no_get_makes_a_step(catalog, shopper):
    here = shopper.start("cams").path
    looks = {
        "product/2/": ("product", "c2", ""),
        "product/2/evidence/zoom/": ("evidence", "c2", "zoom"),
        "product/2/reviews/": ("reviews", "c2", ""),
        "product/2/reviews/zoom/": ("reviews", "c2", "zoom"),
        "product/2/why/": ("why", "c2", ""),
        "product/2/critique/": ("critique_panel", "c2", ""),
        "preferences/": ("preferences", "", ""),
        "compare/": ("comparison", "", ""),
        "chart/": ("chart", "", ""),
        "all/": ("list", "", ""),
        "": ("results", "", ""),
    }
    for rest in looks:
        for _reload in range(2):
            shopper.open(here + rest)
    assert logged() == list(looks.values())
    assert Step.objects.count() == 1
    assert shopper.press("category:0").path.endswith(f"/{len(looks) + 2}/")


def test_every_look_can_be_replayed(catalog, shopper):
    here = shopper.press(shopper.start("cams").buttons("save")[3]).path
    for link in (f"{here}all/?sort=-zoom&q=model&page=2", *(page.path for page in crawl(shopper))):
        seen, event = shopper.open(link), Event.objects.latest("number")
        replayed = Page("", 200, render_look(event))
        assert replayed.text.replace("Share ", "") in seen.text.replace("Share ", ""), link
        assert len(replayed.text) > 100 and not replayed.links


def test_the_page_that_an_action_leads_to_is_no_look(catalog, shopper):
    first = shopper.start("cams")
    shopper.press("category:0")
    shopper.open(f"{shopper.press('save:1').path}product/2/")
    shopper.press("save:2")
    assert logged() == [("product", "c2", "")]
    shopper.open(first.path)
    assert Event.objects.latest("number").step == 1


def test_a_batch_is_stored_in_order_and_once(report):
    away = {"kind": "away", "step": 1, "on": "list", "ms": 9000, "ms_ago": 0}
    assert [report(SEEN, away), report(SEEN, away), report(SEEN, batch="second batch")] == [204] * 3
    assert list(Event.objects.order_by("number").values_list("number", "product", "detail")) == [
        (2, "c2", {"on": "results", "ms_ago": 40}),
        (3, "", {"on": "list", "ms": 9000, "ms_ago": 0}),
        (4, "c2", {"on": "results", "ms_ago": 40}),
    ]


def test_reopening_a_closed_panel_is_a_new_look(report, shopper):
    why = f"{shopper.page.path}product/2/why/"
    shopper.open(why)
    report({"kind": "close", "step": 1, "on": "panel", "ms": 900, "ms_ago": 0})
    shopper.open(why)
    assert [kind for kind, *_ in logged()] == ["why", "close", "why"]


def test_a_bad_batch_is_refused_whole(report, client):
    faults = [
        {"kind": "product"},
        {"step": 7},
        {"row": 30},
        {"row": None},
        {"ms_ago": -1},
        {"kind": "away"},
        {"note": "x"},
    ]
    assert {report(SEEN, SEEN | fault) for fault in faults} == {400}
    assert [report(), report(*[SEEN] * 61)] == [400, 400]
    assert report(SEEN, sender=type(client)()) == 404
    assert not Event.objects.exists()


def test_a_full_visit_stops_storing_events_before_it_stops_taking_steps(
    report, shopper, monkeypatch
):
    monkeypatch.setattr(visits, "MOST_EVENTS", 3)
    for batch in ("first batch", "second batch"):
        report(SEEN, SEEN, batch=batch)
    assert Event.objects.count() == 2
    assert shopper.press("category:0").path.endswith("/4/")
    monkeypatch.setattr(visits, "MOST_STEPS", 4)
    assert "grown too long" in shopper.press("save:0").text
