import gc
import re
import weakref

import pytest

from explain.needs.text import LONGEST_TEXT
from recsite.catalog.models import Catalog
from recsite.shop.formatting import formatter_of
from recsite.shop.models import Event, Step
from recsite.shop.replay import render_look, render_step
from tests.recsite.catalog.catalogs import product, publish, review
from tests.recsite.shop.shopper import crawl

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def wildlife(db):
    """Only the owners of `b` speak of wildlife, and of its autofocus."""
    said = {
        "a": ["The screen is bright."] * 12,
        "b": ["It is great for wildlife."] * 9 + ["The autofocus is terrible."] * 4,
        "c": ["The screen is bright."] * 12,
    }
    reviews = [
        review(key, f"{text} Day {key}{day}.", 1.0 if "terrible" in text else 5.0)
        for key, texts in said.items()
        for day, text in enumerate(texts)
    ]
    prices = {"a": 100.0, "b": 200.0, "c": 900.0}
    brands = {"a": "Arvo", "b": "Belmar", "c": "Corvid"}
    publish([product(k, price=prices[k], brand=brands[k]) for k in said], reviews, listed=True)


def test_a_need_becomes_chips_that_can_be_removed(wildlife, shopper):
    page = shopper.start("cams", text="wildlife under $300, not Arvo, xylophone")
    assert page.buttons("choose") == ["choose:1"] and "Wildlife top priority" in page.text
    assert "don’t say enough about “xylophone”" in page.text
    assert {"forget:topic_wildlife", "relax:price:value", "relax:brand:value"} <= {*page.buttons()}
    assert "9 in favour" in shopper.open(f"{page.path}product/1/evidence/topic_wildlife/").text
    shopper.open(page.path)
    assert "The reviews don’t say: wildlife" in shopper.press("relax:brand:value").text
    assert {each.status for each in crawl(shopper)} == {200}
    assert "Wildlife" not in shopper.press("forget:topic_wildlife").text


def test_the_page_says_what_the_catalog_has_and_what_it_assumed(wildlife, shopper):
    text = shopper.start("cams", text="under €300").text
    assert "Prices here are in US dollars" in text
    text = shopper.start("cams", text="cheap").text
    assert "We read “cheap” as “Up to $200”" in text and "your budget" not in text
    assert "Nothing in it changed" not in shopper.press("need", text="no budget limit").text


def test_more_words_critique_the_top_product(wildlife, shopper):
    shopper.start("cams", text="for wildlife")
    page = shopper.press("need", text="same but cheaper")
    assert page.buttons("choose") == ["choose:0"] and "$100 less" in page.text
    assert "The reviews don’t say how this one does at wildlife" in page.text
    assert "same but cheaper" in shopper.press("save:0").text
    assert "same but cheaper" in render_step(Step.objects.latest("pk"))


def test_typed_words_stay_text_out_of_links_and_go_with_the_visit(wildlife, shopper, stranger):
    text = f"wildlife with Zebedee {MARKUP}"
    searched = shopper.start("cams", "search", text=text, q="arvo")
    page = shopper.start("cams", text=text)
    asked = shopper.open(f"{page.path}product/1/ask/?question={MARKUP}")
    assert all(
        "&lt;img" in each.html and "<img" not in each.html for each in (searched, page, asked)
    )
    assert "zebedee" not in " ".join([searched.path, *page.links]).lower()
    [share] = [link for link in page.links if "/shared/" in link]
    assert "Wildlife top priority" in stranger.open(share).text
    assert "forget:topic_wildlife" in stranger.press("start").buttons()
    shopper.open("/privacy/")
    shopper.press("erase")
    assert "Zebedee" not in str(list(Step.objects.values())) and not Event.objects.exists()


def test_words_past_the_limit_are_refused_and_kept(wildlife, shopper):
    text = "b" * (LONGEST_TEXT + 1)
    page = shopper.start("cams", text=text)
    assert page.status == 400 and f"over {LONGEST_TEXT}" in page.text and text in page.html
    here = shopper.start("cams").path
    assert shopper.press("need", text=text).status == 400
    assert shopper.open(f"{here}product/1/ask/?question={text}").status == 400
    assert Step.objects.count() == 1


def test_asking_the_reviews_is_a_look_with_counts_and_sentences(wildlife, shopper):
    here = shopper.start("cams").path
    page = shopper.open(f"{here}product/1/ask/?question=is+the+autofocus+fast%3F")
    assert "0 in favour 4 against" in page.text and set(page.find("<mark>([^<]*)")) == {"autofocus"}
    [rest] = [link for link in page.links if "side=against" in link]
    assert shopper.open(rest).html.count("<blockquote") == 4
    text = shopper.open(f"{here}compare/ask/?question=autofocus&p=0&p=1").text
    assert "Camera a The reviews don’t say. Belmar Camera b 0 in favour 4 against" in text
    event = Event.objects.latest("number")
    assert (event.kind, event.detail["question"]) == ("question", "autofocus")
    assert "4 against" in render_look(event) and Step.objects.count() == 1


@pytest.mark.parametrize(
    "settings",
    [{"interface": "org"}, {"own_words": False, "ask_reviews": False, "verdicts": False}],
)
def test_nothing_mined_can_be_reached_under_org_or_with_its_setting_off(shopper, host, settings):
    start = shopper.open(host(**settings).get_absolute_url())
    page = shopper.press("start")
    for rest in ("product/1/ask/", "compare/ask/", "product/1/evidence/topic_wildlife/"):
        assert shopper.open(f"{page.path}{rest}?question=zoom").status == 404
    assert "Ask the reviews" not in shopper.open(f"{page.path}product/1/").text
    assert "verdict" not in shopper.page.text
    takes_words = settings.get("own_words", True)
    assert all(('name="text"' in each.html) == takes_words for each in (start, page))
    assert (shopper.post(*page.form("need", text="cheaper")).status == 200) == takes_words


def test_an_example_from_the_reviews_starts_a_search(db, shopper):
    uses = {"a": "We took it on safari for wildlife.", "b": "It is great for travel."}
    reviews = [review(k, f"{text} Day {n}.") for k, text in uses.items() for n in range(30)]
    publish([product(key, price=100.0) for key in uses], reviews, listed=True)
    [do] = shopper.open("/shop/cams/").buttons("start:example:For travel")
    assert shopper.press(do).buttons("choose") == ["choose:1"]


def test_each_claim_of_a_verdict_opens_to_as_many_reviews_as_it_counts(catalog, shopper):
    here, claims = shopper.start("cams").path, []
    for row in range(3):
        page = shopper.open(f"{here}product/{row}/")
        claims += re.findall(r'"([^"]*)" class="claim".*?(\d+ in favour), (\d+ against)', page.html)
    assert len(claims) > 5
    for link, *counts in claims:
        assert " ".join(counts) in shopper.open(link).text


def test_a_needs_arrays_leave_memory_with_their_cache_and_wait_for_no_collection(wildlife):
    plain = formatter_of(Catalog.objects.get().published_id)
    gc.disable()
    try:
        products = weakref.ref(plain.with_topics(["topic_wildlife"]).products)
        assert products()
        plain.snapshot._with_topics.cache_clear()
        assert products() is None
    finally:
        gc.enable()
