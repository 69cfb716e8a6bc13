import re
from dataclasses import replace

import pytest
from django.core.management import call_command

from critiquing.domain import parse_domain
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.storage import snapshots
from recsite.shop.formatting import formatter_of
from recsite.shop.models import Step
from recsite.shop.replay import render_step
from recsite.shop.warming import warm_up
from tests.recsite.catalog.catalogs import KETTLES, make_catalog, product, publish, review
from tests.recsite.shop.shopper import crawl

MARKUP = '<img src=x onerror="alert(1)"></li><!--differences-->'


def test_values_are_printed_with_their_units(catalog):
    display = formatter_of(catalog.published_id)
    asked = [
        ("price", 1299.0),
        ("price", 89.9),
        ("zoom", 12.5),
        ("weight", 1200),
        ("waterproof", 0),
    ]
    assert [display.format(*each) for each in asked] == [
        "$1,299",
        "$89.90",
        "12.5x",
        "1,200\xa0g",
        "No",
    ]
    assert display.format("zoom", float("nan")) == ""
    assert display.valued[:2] == ["price", "resolution"]
    assert display.card("c1").name == "Belmar Model 1"


def test_a_name_that_lacks_its_brand_is_given_it(db):
    publish([product("a", "250 G6", brand="Arvo"), product("b", "ARVO 15", brand="Arvo Ltd")])
    display = formatter_of(snapshots.published("cams").id)
    assert [display.name(key) for key in "ab"] == ["Arvo 250 G6", "ARVO 15"]


def test_a_row_says_what_it_cannot_be_compared_on(db, shopper):
    publish(
        [product("a", price=100.0, zoom=30.0, screen=3.0), product("b", price=90.0)], listed=True
    )
    page = shopper.start("cams", "start:product:0")
    assert "Cheaper by $10 Zoom and screen not stated" in page.text


def test_a_comparison_holds_four_and_can_leave_out_what_is_alike(db, shopper):
    publish([product(str(n), price=100.0 * (n + 1), zoom=5.0) for n in range(6)], listed=True)
    shopper.start("cams")
    for row in range(5):
        here = shopper.press(f"save:{row}").path
    page = shopper.open(f"{here}compare/")
    assert page.buttons("choose") == [f"choose:{row}" for row in range(4)]
    assert "Price $100 Best $200 $300 $400" in page.text and "Zoom 5x 5x" in page.text
    page = shopper.open(f"{here}compare/?p=4&p=1&p=5&differences=only")
    assert "Price $500 $200 Best" in page.text and "Zoom" not in page.text


def test_the_chart_marks_the_matches_that_nothing_cheaper_beats(db, shopper):
    offers = {"a": (100, 3), "b": (110, 3), "c": (120, 30), "d": (900, 60)}
    publish([product(key, price=p, zoom=z) for key, (p, z) in offers.items()], listed=True)
    page = shopper.open(
        f"{shopper.start('cams', max_price=500, weight_zoom=5, weight_price=1).path}chart/"
    )
    assert page.find(r'r="11" data-open="\d+"><title>([^<]*)') == [
        "Camera a, $100",
        "Camera c, $120",
    ]


@pytest.mark.parametrize("interface", ["senti-org", "org"])
def test_the_breakdown_adds_up_to_the_score(catalog, shopper, interface):
    page = shopper.open(f"{shopper.start('cams', interface=interface).path}product/3/why/")
    *parts, total = map(float, page.find(r"</th>\s*<td>([\d.]+)</td>"))
    assert len(parts) > 5 and sum(parts) == pytest.approx(total, abs=0.05 * len(parts))


def test_evidence_gives_the_counts_and_marks_the_words(catalog, shopper):
    page = shopper.open(f"{shopper.start('cams').path}product/3/evidence/zoom/")
    products = snapshots.load(catalog.published_id).products
    place = 3, products.domain.column("zoom")
    counts = products.opinions.positive[place], products.opinions.negative[place]
    assert "{} in favour {} against".format(*counts) in page.text
    assert all("zoom" in words for words in page.find("<mark>([^<]*)")) and "<mark>" in page.html


def test_every_counted_review_can_be_read_with_its_side(db, shopper):
    texts = ["The zoom is excellent."] * 12 + ["The zoom is terrible."] * 2
    reviews = [review("a", f"{text} Day {day}.", 3.0) for day, text in enumerate(texts)]
    publish([product("a", price=100.0)], reviews, listed=True)
    here = f"{shopper.start('cams').path}product/0/"
    panel = shopper.open(f"{here}evidence/zoom/")
    assert panel.find(r'<blockquote class="(\w+)"') == ["gain"] * 3 + ["loss"] * 2
    [rest] = [link for link in panel.links if "side=for" in link]
    days = [
        day for page in (1, 2) for day in shopper.open(f"{rest}&page={page}").find(r"Day (\d+)")
    ]
    assert sorted(map(int, days)) == list(range(12))
    assert shopper.open(f"{here}reviews/").text.count("Against: zoom") <= 2
    assert "In favour: zoom" in shopper.page.text


def test_thin_evidence_looks_thin(db, shopper):
    counts = {"a": 3, "b": 30}
    reviews = [
        review(k, f"The zoom is great. Day {k}{n}.") for k in counts for n in range(counts[k])
    ]
    reviews += [review("c", f"The zoom is terrible. Day {n}.", 1.0) for n in range(30)]
    publish([product(key, price=100.0) for key in "abc"], reviews, listed=True)
    here = shopper.start("cams").path
    pattern = r'class="opinion-bar ([\w ]+)" max="5" value="([\d.]+)"'
    (thin, low), (solid, high) = (
        re.findall(pattern, shopper.open(f"{here}product/{n}/").html)[0] for n in (0, 1)
    )
    assert "thin" in thin and "thin" not in solid and float(low) < float(high)


def test_nothing_is_said_to_be_given_up_or_not_over_unknowns(db, shopper):
    publish([product("a", price=100.0, zoom=30.0), product("b", price=90.0)], listed=True)
    shopper.start("cams", "start:product:0")
    text = shopper.press("choose:1").text
    assert "You gave up We can’t tell" in text and "as a listing doesn’t say: zoom" in text


def test_the_page_says_when_the_catalog_cannot_tell(catalog, shopper):
    text = shopper.start("cams", weight_video=5).text
    assert "This catalog cannot tell which of your matches is good at video" in text


def test_a_button_says_which_earlier_wish_it_would_cancel(db, shopper):
    offers = {"a": (100, 3), "b": (300, 30), "c": (200, 10)}
    publish([product(key, price=p, zoom=z) for key, (p, z) in offers.items()], listed=True)
    shopper.start("cams")
    page = shopper.press("critique:2:price:improve_value")
    assert "More zoom 2 left Lets go of “Up to $190”" in page.text
    assert (
        "“More zoom” lets go of “Up to $190”"
        in shopper.open(f"{page.path}product/0/critique/").text
    )


def test_a_frequent_complaint_is_flagged_whatever_the_weights(db, shopper):
    texts = {"a": "The battery is terrible.", "b": "The zoom is excellent."}
    reviews = [
        review(key, f"{text} Day {day}.") for key, text in texts.items() for day in range(20)
    ]
    publish([product("a", price=100.0), product("b", price=100.0)], reviews, listed=True)
    page = shopper.start("cams", weight_battery=1)
    assert page.text.count("Complaints about battery") == 1
    assert "many complaints about battery" in shopper.open(f"{page.path}product/0/").text


def test_the_preferences_panel_sends_back_what_it_was_given(catalog, shopper):
    fields = {"max.price": "450", "min.zoom": "5", "weight.zoom": "4.25", "weight.video": "1"}
    fields |= {"has.waterproof": "no", "never.brand": "Arvo", "min_opinion.zoom": "3.1"}
    address, form = shopper.open("/shop/cams/").form("start")
    page = shopper.open(f"{shopper.post(address, form | fields).path}preferences/")
    pattern = r'name="([^"]*)" value="([^"]*)"(?: checked| step)'
    sent = dict(re.findall(pattern, page.html))
    sent |= dict(
        re.findall(
            r'(?s)<select[^>]* name="([^"]*)"(?:(?!</select).)*?value="([^"]*)" selected', page.html
        )
    )
    address, form = page.form("restate")
    shopper.post(address, form | sent)
    first, second = Step.objects.order_by("number")
    assert second.state["preferences"] == first.state["preferences"]


def test_markup_in_a_catalog_stays_text(db, shopper):
    products = [
        ProductRecord(
            f"{MARKUP}{n}",
            f"{MARKUP}{n}",
            {"price": 100.0 + 50 * n, "brand": MARKUP},
            bullets=(MARKUP,),
        )
        for n in range(3)
    ]
    reviews = [
        review(each.id, f"The zoom is great {MARKUP} {n}.")._replace(title=MARKUP)
        for each in products
        for n in range(4)
    ]
    publish(products, reviews, listed=True, source=MARKUP)
    search = shopper.open("/shop/cams/?q=<img")
    page = shopper.start("cams", only_brand=MARKUP)
    pages = [search, *crawl(shopper), shopper.press("choose:1")]
    assert page.html.count('class="offer"') == 2
    assert all("&lt;img" in each.html and "<img" not in each.html for each in pages)


def test_every_page_of_a_sample_says_that_it_is_made_up(db, shopper):
    make_catalog(listed=True, fictional=True)
    pages = [shopper.open("/"), shopper.open("/shop/cams/"), shopper.open("/shop/cams/shared/")]
    shopper.start("cams")
    pages += [*crawl(shopper, most=1), shopper.press("choose:0")]
    assert all("products and reviews are made up" in page.text for page in pages)


@pytest.mark.parametrize(
    "records, domain",
    [
        ([product("only")], None),
        ([product("a", price=100.0, zoom=3.0), product("b", price=100.0, zoom=3.0)], None),
        ([product(str(n), volume=0.5 * n + 0.5) for n in range(5)], parse_domain(KETTLES)),
    ],
    ids=["one product that states nothing", "identical products", "no price"],
)
def test_every_page_works_on_a_bare_catalog(db, shopper, records, domain):
    publish(records, domain=domain, listed=True)
    first = shopper.start("cams")
    for do in [*first.buttons(), "restate"]:
        shopper.post(*first.form(do, text="cheaper, for birds"))
        assert {page.status for page in crawl(shopper, most=1)} == {200}, do
    shopper.open(first.path)
    for row in range(len(records)):
        shopper.press(f"dismiss:{row}")
    assert {page.status for page in crawl(shopper)} == {200}
    assert "Bring back what I hid" in render_step(Step.objects.latest("pk"))
    assert shopper.press("recall").buttons("choose")


def test_warming_up_loads_the_listed_catalogs(catalog, django_assert_num_queries, caplog):
    warm_up()
    with django_assert_num_queries(0):
        formatter_of(catalog.published_id).snapshot.recommender("lcrm-plus")
    assert not caplog.records


def test_a_product_out_of_stock_keeps_its_page_but_cannot_be_chosen(db, shopper):
    gone = replace(product("a", price=100.0), in_stock=False, url="https://shop.example/a")
    publish([gone, product("b", price=200.0)], listed=True)
    here = shopper.press(shopper.start("cams").buttons("save")[0]).path
    here = shopper.press("save:0").path
    for rest in ("all/", "compare/", "product/0/"):
        page = shopper.open(here + rest)
        assert "Out of stock" in page.text and "choose:0" not in page.buttons()
    assert "shop.example" not in page.html and shopper.press("choose:0").status == 400


def test_the_rest_of_a_listing_is_on_the_page_and_in_the_comparison(db, shopper, tmp_path):
    (file := tmp_path / "cams.csv").write_text(
        "name,price,Mount,Finish\nA1,9,EF,Matt\nB2,9,,Matt\n"
    )
    call_command("import_catalog", "cams", "--domain=cameras", "--products", file)
    here = shopper.start("cams").path
    assert "Mount EF Finish Matt" in shopper.open(f"{here}product/0/").text
    text = shopper.open(f"{here}compare/?p=0&p=1&differences=only").text
    assert "Mount EF Not stated" in text and "Finish" not in text
