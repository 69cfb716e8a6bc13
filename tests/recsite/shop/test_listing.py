import re

from recsite.shop.models import Event, Step
from recsite.shop.replay import render_look
from tests.recsite.catalog.catalogs import product, publish


def listed(shopper, query):
    shopper.open(f"{Step.objects.latest('pk').get_absolute_url()}all/?{query}")
    return Event.objects.latest("number").detail["shown"]


def test_the_list_sorts_both_ways_with_unknown_values_last(db, shopper):
    publish([product("b", price=20.0), product("a"), product("c", price=10.0)], listed=True)
    shopper.start("cams", max_price=15)
    assert listed(shopper, "sort=price") == ["c", "b", "a"]
    assert listed(shopper, "sort=-price") == ["b", "c", "a"]
    assert listed(shopper, "sort=@name") == ["a", "b", "c"]
    assert listed(shopper, "only=matches") == ["c"]
    assert listed(shopper, "sort=nonsense&page=nonsense")[0] == "c"


def test_the_list_pages_through_everything_once(catalog, shopper):
    shopper.start("cams")
    shown = listed(shopper, "") + listed(shopper, "page=2")
    assert sorted(shown) == sorted(f"c{number}" for number in range(30))
    assert shown[0] == Step.objects.get().page["top"]
    assert len(listed(shopper, "q=arvo")) == 10


def test_a_search_sorts_all_that_it_finds(db, shopper):
    publish([product(f"c{n}", price=900.0 - n) for n in range(510)], listed=True)
    shopper.start("cams")
    assert listed(shopper, "q=c&sort=price")[0] == "c509"


def test_each_filter_leaves_as_many_as_it_says(catalog, shopper):
    shopper.start("cams")
    query = "only.brand=Arvo&max.price=400"
    assert 2 < len(listed(shopper, query)) < 10
    pattern = r'name="(\w+\.\w+)" value="([^"]+)"(?: class="option"[^>]*)?>[^<>]* <small>(\d+)'
    options = re.findall(pattern, shopper.page.html)
    assert {name.split(".")[0] for name, *_ in options} == {"min", "max", "has", "only"}
    for name, value, count in options:
        kept = "max.price=400" if name == "only.brand" else query
        assert len(listed(shopper, f"{kept}&{name}={value}")) == int(count), (name, value)


def test_filters_are_logged_and_replayed_and_survive_saving(catalog, shopper):
    shopper.start("cams")
    shown = listed(shopper, "only.brand=Arvo&only.brand=Corvid&min.zoom=&min.zoom=10&sort=price")
    event = Event.objects.latest("number")
    assert (event.detail["only.brand"], event.detail["min.zoom"]) == (["Arvo", "Corvid"], ["10"])
    assert render_look(event).count('class="offer"') == len(shown) > 0
    assert len(shopper.press(shopper.page.buttons("save")[0]).buttons("save")) == len(shown) - 1


def test_a_filter_that_makes_no_sense_says_why(catalog, shopper):
    page = shopper.open(f"{shopper.start('cams').path}all/?min.price=300&max.price=200")
    assert page.status == 400 and "lowest price asked for is above the highest" in page.text
