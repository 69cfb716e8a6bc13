import csv
import datetime
import io
from collections import Counter

import pytest
from django.utils import timezone

from explain.actions import Start
from explain.settings import Settings
from recsite.insight import summaries, views
from recsite.insight.models import Summary
from recsite.shop import visits
from recsite.shop.models import Event, Visit
from tests.recsite.embedding.owners import Caller, owned_catalog, signed_in
from tests.recsite.shop.shopper import Shopper, through

PAGE = "/console/catalogs/cams/insight/"
BUDGET = {"limits": [{"feature": "price", "high": 300}], "weights": {"zoom": 5, "screen": 1}}


@pytest.fixture
def read(catalog):
    """The CSV, as {table: {(key, detail): count}}."""
    client = signed_in(catalog.owner)

    def tables(**period):
        found = {}
        text = client.get(f"{PAGE[:-1]}.csv", period).getvalue().decode("utf-8-sig")
        for row in csv.DictReader(io.StringIO(text)):
            key = row["detail"] if row["table"] == "days" else row["key"], row["detail"]
            found.setdefault(row["table"], {})[key if row["name"] else key[0]] = int(row["count"])
        return found

    return tables


def search(caller, words):
    visits.look(Visit.objects.get(key=caller.key), None, Event(kind="list", detail={"q": words}))


def test_it_counts_visits_once_each(catalog, read):
    for caller in [Caller(preferences=BUDGET) for _ in range(3)]:
        first = caller.top
        caller.act(
            "critique", product=first, wishes=[{"feature": "price", "move": "improve_value"}]
        )
        chosen = caller.act("choose", product=caller.top)["chosen"]
    for _ in range(2):
        caller.send("post", "/clicks", {"product": chosen})
    Caller(preferences={"limits": [{"feature": "price", "high": 5}]})
    found = read()
    assert found["days"] == {"visits": 4, "choices": 3, "clicks": 1}
    assert +Counter(found["budgets"]) == {"Up to $50": 1, "$250 to $300": 3}
    assert list(found["priorities"].values()) == [3] and found["obstacles"] == {"Price": 1}
    assert (found["products"][chosen, "chosen"], found["products"][chosen, "clicked"]) == (3, 1)
    assert found["lost_on"][first, "Pricier"] == 3
    assert chosen not in {product for product, _ in found["lost_on"]} and found["faults"]
    assert "Pricier" in signed_in(catalog.owner).get(PAGE).text


def test_studies_other_catalogs_and_those_who_opt_out_are_left_out(catalog, read):
    study = visits.create_visit(catalog.published, Settings(), exit_url="/next/")
    visits.act(study, None, Start(), "token")
    owned_catalog("other", products=5)
    Caller("other"), Caller(exportable=False), Caller()
    later = Caller()
    assert read()["days"]["visits"] == 2
    later.send("patch", body={"exportable": False})
    assert read()["days"]["visits"] == 1


def test_typed_words_need_several_visits_and_go_with_erasure(catalog, read):
    def shopper():
        caller = Caller(preferences={"weights": {"topic_sharp": 5}}, text="for xylophones")
        for words in ("=Zeppelin 9", "Belmar", "=zeppelin  9"):
            search(caller, words)
        return caller

    shopper(), shopper()
    assert not read().keys() & {"topics", "failed_searches", "unmet_needs"}
    third, found = shopper(), read()
    assert (found["topics"], found["failed_searches"]) == ({"sharp": 3}, {"'=zeppelin 9": 3})
    assert found["unmet_needs"] == {"xylophones": 3}
    third.send("delete")
    assert not Summary.objects.exists()
    assert "failed_searches" not in read()


def test_a_failed_search_on_the_start_page_counts_once_a_visit_begins(catalog, read, client):
    shopper = Shopper(through(client))
    for words in ["Zeppelin", "Belmar"] * 3:
        shopper.open(f"/shop/cams/?q={words}")
        shopper.press("start", q=words)
    assert read()["failed_searches"] == {"zeppelin": 3}


def test_no_budget_is_too_large_or_too_small_to_count(catalog, read):
    for high in (0, 1e300):
        Caller(preferences={"limits": [{"feature": "price", "high": high}]})
    assert sum(read()["budgets"].values()) == 2


def test_a_period_has_the_visits_begun_in_it(catalog, read):
    old, _ = Caller(), Caller()
    then = timezone.now() - datetime.timedelta(40)
    Visit.objects.filter(key=old.key).update(created=then)
    assert (
        read()["days"]["visits"] == read(first=then.date(), last=then.date())["days"]["visits"] == 1
    )
    client = signed_in(catalog.owner)
    assert client.get(PAGE, {"first": "0001-01-01", "last": "9999-12-31"}).status_code == 200
    assert client.get(PAGE, {"first": "2030-01-02", "last": "2030-01-01"}).status_code == 400


def test_the_page_says_what_is_uncounted_and_the_worker_counts_it(catalog, monkeypatch):
    monkeypatch.setattr(summaries, "BLOCK", 1)
    monkeypatch.setattr(summaries, "_next_look", 0)
    monkeypatch.setattr(views, "FIRST_SECONDS", -1)
    Caller(), Caller(), Caller()
    client = signed_in(catalog.owner)
    assert "about 3 more visits" in client.get(PAGE).text
    summaries.catch_up()
    assert "about 1 more visit " in client.get(PAGE).text
    assert "Still counting" not in client.get(PAGE, headers={"HX-Request": "true"}).text
