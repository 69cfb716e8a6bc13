import pytest

from critiquing.domain import parse_domain
from recsite.shop import visits
from recsite.shop.models import Event, Grant, Step, Visit
from tests.recsite.catalog.catalogs import KETTLES, make_catalog, product, publish, review


def test_looking_around_stores_nothing(catalog, shopper):
    assert f"/shop/{catalog.slug}/" in shopper.open("/").links
    assert "300 shots covers a busy day out" in shopper.open("/shop/cams/").text
    assert not Visit.objects.exists()


def test_a_start_records_what_was_stated_and_keeps_its_limits(catalog, shopper):
    page = shopper.start("cams", max_price=300, weight_zoom=5, has_waterproof="yes")
    step = Step.objects.get()
    stated = step.state["preferences"]
    assert stated["weights"] == {"zoom": 5, "waterproof": 5}
    assert [(each["feature"], each["low"], each["high"]) for each in stated["limits"]] == [
        ("price", None, 300),
        ("waterproof", 1, None),
    ]
    assert page.path == step.get_absolute_url()
    assert "Up to $300" in page.text
    prices = [float(price) for price in page.find(r'class="price">\$([\d.]+)')]
    assert len(prices) == len(visits.turn_of(step).page.shown) and max(prices) <= 300


def test_starting_from_a_kind_of_buyer_keeps_the_budget(db, shopper):
    talk = ["The zoom is great. The video is great.", "The battery is great. The screen is great."]
    products = [product(str(n), price=100.0 + n) for n in range(8)]
    reviews = [review(str(n % 8), f"{talk[n % 2]} Day {n}.") for n in range(800)]
    publish(products, reviews, listed=True)
    last_kind = shopper.open("/shop/cams/").buttons("start:kind")[-1]
    name = shopper.page.find(r'class="tile"><strong>([^<]*)')[-1]
    assert f"reviewers like you (the “{name}” kind)" in shopper.press(last_kind, max_price=400).text
    stated = Step.objects.get().state["preferences"]
    assert (stated["kind"], stated["limits"][0]["high"]) == (int(last_kind.split(":")[-1]), 400)


def test_starting_from_a_product_found_by_search(catalog, shopper):
    [found] = shopper.open("/shop/cams/?q=corvid+29").buttons("start:product")
    assert "Your starting point Corvid Model 29" in shopper.press(found).text
    assert "Check the spelling" in shopper.open("/shop/cams/?q=zeppelin").text


@pytest.mark.parametrize("do", ["search", "start"], ids=["the button", "Enter"])
def test_a_search_keeps_what_was_filled_in(catalog, shopper, do):
    page = shopper.start("cams", do, q="corvid 29", max_price=350, weight_zoom=5)
    assert page.buttons("start:product") and "token" not in page.path and not Visit.objects.exists()
    assert page.find(r'name="max.price"[^>]* value="([^"]*)"') == ["350"]
    assert page.find(r'name="([^"]*)" value="5" checked') == ["weight.zoom"]
    assert shopper.press("start", q="corvid 29").buttons("choose")


def test_a_known_product_over_the_budget_is_the_starting_point(db, shopper):
    publish([product("a", price=500.0), product("b", price=90.0)], listed=True)
    page = shopper.start("cams", "start:product:0", max_price=100)
    assert "Your starting point Camera a $500 Over budget" in page.text
    assert "misses" not in page.text
    assert "Its closest rivals" in page.text
    assert (
        "Like the Camera a , and $410 less" in shopper.press("critique:0:price:improve_value").text
    )


def test_a_negative_limit_gets_a_message_at_its_field(catalog, shopper):
    message = r'class="field-error"[^>]*>([^<]*)'
    page = shopper.start("cams", max_price=-351, weight_zoom=5)
    assert (page.status, page.find(message)) == (400, ["Write price as a number of 0 or more."])
    assert 'value="-351"' in page.html and 'value="5" checked' in page.html
    shopper.start("cams")
    page = shopper.press("restate", min_zoom=-2)
    assert (page.status, page.find(message)) == (400, ["Write zoom as a number of 0 or more."])
    assert Step.objects.count() == 1


def test_every_brand_is_offered_and_the_start_page_asks_for_other_choices(db, shopper):
    domain = parse_domain(f"""{KETTLES}
        [features.brand]
        label = "brand"
        direction = "choice"
        [features.shop]
        label = "shop"
        direction = "choice"
    """)
    records = [product(str(n), volume=1.0, brand=f"B{n}", shop="XY"[n % 2]) for n in range(70)]
    publish(records, domain=domain, listed=True)
    assert shopper.open("/shop/cams/").find(r'name="only\.(\w+)"') == ["shop", "shop"]
    page = shopper.open(f"{shopper.press('start').path}preferences/")
    assert len(page.find(r'name="only\.brand"')) == len(page.find(r'name="never\.brand"')) == 70


def test_the_method_can_be_chosen(catalog, shopper):
    page = shopper.start("cams", interface="list", learner="published")
    settings = Visit.objects.get().settings
    assert (settings["interface"], settings["learner"]) == ("list", "published")
    assert not page.buttons("category")
    assert shopper.start("cams", learner="magic").status == 400


def test_a_start_sent_twice_makes_one_visit_even_if_the_first_answer_was_lost(
    catalog, shopper, client
):
    form = shopper.open("/shop/cams/").form("start")
    first = shopper.post(*form)
    del client.cookies["sessionid"]
    second = shopper.post(*form)
    assert (second.status, second.path) == (200, first.path)
    assert (Visit.objects.count(), Step.objects.count()) == (1, 1)


def test_two_browsers_with_the_same_token_get_visits_of_their_own(catalog, shopper, stranger):
    paths = {each.start("cams", token="the same token").path for each in (shopper, stranger)}
    assert len(paths) == 2


def test_an_unlisted_catalog_is_not_for_strangers(db, shopper):
    make_catalog("private", listed=False)
    assert "private" not in shopper.open("/").html
    assert shopper.open("/shop/private/").status == 404
    assert shopper.open("/shop/private/shared/").status == 404


def test_a_visit_keeps_its_snapshot(catalog, shopper):
    before = shopper.start("cams")
    make_catalog(products=40, listed=True)
    assert shopper.open(before.path).text == before.text


def test_a_shared_link_opens_a_copy_and_tells_nothing_of_the_history(catalog, shopper, stranger):
    page = shopper.start("cams", max_price=450, never_brand="Arvo")
    page = shopper.press(page.buttons("critique")[-1])
    shopper.press(page.buttons("save")[1])
    original = Step.objects.latest("pk")
    [link] = [link for link in shopper.page.links if "shared" in link]
    preview = stranger.open(link)
    assert original.visit.key not in link + preview.html
    assert Visit.objects.count() == 1
    stranger.press("start")
    copy = Step.objects.exclude(visit=original.visit).get()
    assert [copy.page[part] for part in ("top", "matches")] == [
        original.page[part] for part in ("top", "matches")
    ]
    assert copy.page["weights"] == pytest.approx(original.page["weights"], abs=0.01)
    assert (copy.state["shortlist"], copy.state["lessons"]["count"]) == ([], 0)


def test_erasing_removes_ones_own_visits_and_no_others(catalog, shopper, stranger, host):
    hosted = host()
    stranger.start("cams")
    theirs = Visit.objects.latest("pk")
    mine = shopper.start("cams").path
    shopper.open(f"{mine}all/")
    shopper.open("/privacy/")
    assert "has been erased" in shopper.press("erase").text
    assert set(Visit.objects.all()) == {hosted, theirs}
    assert (Step.objects.count(), Event.objects.count(), Grant.objects.count()) == (1, 0, 2)
    assert shopper.open(mine).status == 404


def test_opting_out_covers_past_and_future_visits_but_not_hosted_ones(catalog, shopper, host):
    hosted = host()
    shopper.start("cams")
    shopper.open("/privacy/")
    shopper.press("opt_out")
    shopper.start("cams")
    assert list(Visit.objects.filter(exportable=True)) == [hosted]
    shopper.open("/privacy/")
    shopper.press("opt_in")
    assert Visit.objects.filter(exportable=True).count() == 3


def test_the_last_search_continues_where_it_was_left(catalog, shopper):
    first = shopper.press(shopper.start("cams").buttons("save")[0])
    shopper.press("category:0")
    shopper.open(first.path)
    start = shopper.open("/shop/cams/")
    assert "Continue your last search (1 saved)" in start.text
    [link] = [link for link in start.links if link.startswith("/visit/")]
    assert shopper.open(link).path == first.path


def test_a_search_forgives_a_slip_and_names_what_it_lacks(catalog, shopper):
    assert "Belmar Model" in (text := shopper.open("/shop/cams/?q=belmer").text)
    assert "nearest" not in text
    assert "has “D3200” in its name. These are" in shopper.open("/shop/cams/?q=arvo+D3200").text
