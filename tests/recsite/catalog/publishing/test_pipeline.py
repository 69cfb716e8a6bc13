import datetime
import threading

import numpy as np
import pytest
from django.db import connection

from critiquing.domain import load_domain
from critiquing.types import InputError
from explain.settings import PRESETS
from recsite.accounts.models import User
from recsite.catalog import evidence
from recsite.catalog.models import Catalog, Dataset, File, Lease, Product, Review, StoredSnapshot
from recsite.catalog.publishing import history, pipeline
from recsite.catalog.revising.reviews import BATCH_REVIEWS
from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import make_catalog, product, publish, review, texts_of

pytestmark = pytest.mark.django_db

ZOOM = "The zoom is excellent, and I have used it on every trip."
BATTERY = "The battery is terrible, and it was so from the first day."


def shown(slug="cams"):
    """Each product's price and review texts, as a shopper would find them."""
    snapshot = snapshots.published(slug)
    prices = np.nan_to_num(snapshot.products.values[:, snapshot.domain.column("price")], nan=-1)
    return {
        key: (prices[row], set(texts_of(snapshot, key))) for row, key in enumerate(snapshot.info)
    }


def test_values_and_opinions_reach_the_snapshot():
    reviews = [review("a", f"{ZOOM} Order {n}.", stars=n) for n in (3, 4, 5)]
    publish([product("a", price=100.0, brand="Arvo"), product("b", zoom=5.0)], reviews)
    products = snapshots.published("cams").products
    price, zoom = map(products.domain.column, ("price", "zoom"))
    np.testing.assert_equal(products.values[:, [price, zoom]], [[100, np.nan], [np.nan, 5]])
    assert products.choices["brand"] == ("Arvo", "")
    assert products.opinions.positive[:, zoom].tolist() == [3, 0]
    np.testing.assert_equal(products.opinions.stars, [4, np.nan])


def test_a_catalog_is_listed_unless_it_has_an_owner_or_is_private():
    owner = User.objects.create(username="owner")
    publish([product("a")], slug="open")
    publish([product("a")], slug="owned", owner_id=owner.pk)
    publish([product("a")], slug="private", listed=False)
    for slug in ("open", "owned", "private"):
        publish([product("b")], slug=slug)
    listed = dict(Catalog.objects.values_list("slug", "listed"))
    assert listed == {"open": True, "owned": False, "private": False}
    assert {each.slug for each in Catalog.objects.visible_to(owner)} == {"open", "owned"}


def test_the_date_is_that_of_the_newest_review_that_is_not_in_the_future():
    days = [datetime.date(2020, 5, 1), datetime.date(2021, 6, 2), datetime.date(9000, 1, 1), None]
    reviews = [review("a", f"Text {day}", date=day) for day in days]
    assert publish([product("a")], reviews).date == days[1]
    assert publish([product("a")], slug="undated").date is None


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("update", {"a": (90, {ZOOM, "New"}), "c": (-1, set()), "b": (200, {BATTERY})}),
        ("drop-missing", {"a": (90, {ZOOM, "New"}), "c": (-1, set())}),
        ("replace", {"a": (90, {"New"}), "c": (-1, set())}),
    ],
)
def test_importing_again(mode, expected):
    first = [product("a", price=100.0), product("b", price=200.0)]
    publish(first, [review("a", ZOOM), review("b", BATTERY)])
    publish([product("a", price=90.0), product("c")], [review("a", "New")], mode=mode)
    assert shown() == expected


def test_only_new_reviews_are_stored_and_mined():
    publish([product("a")], [review("a", ZOOM)])
    again = publish([product("a")], [review("a", ZOOM), review("a", BATTERY)])
    assert (again.summary["new_reviews"], again.summary["mined"]) == (1, 1)
    assert (again.review_count, Review.objects.count()) == (2, 2)
    assert publish([product("x")], [review("x", ZOOM)], slug="other").summary["mined"] == 0


def test_other_words_for_a_feature_mine_again():
    domain = load_domain("cameras").model_dump()
    domain["features"]["zoom"]["vocabulary"] = {"words": ["spyglass"]}
    publish([product("a")], [review("a", "The spyglass is excellent.")])
    again = publish([product("a")], domain=load_domain("cameras").model_validate(domain))
    snapshot = snapshots.load(again.pk)
    assert again.summary["mined"] == 1
    assert snapshot.products.opinions.positive[0, snapshot.domain.column("zoom")] == 1


def test_skipping_mining_keeps_the_opinions_that_were_mined_before():
    first = publish([product("a")], [review("a", ZOOM)], mine=False)
    assert not snapshots.load(first.pk).mined
    publish([product("a")])
    snapshot = snapshots.load(publish([product("a")], [review("a", BATTERY)], mine=False).pk)
    assert snapshot.products.opinions.count.sum() == 1
    assert len(evidence.reviews(snapshot, "a", feature="zoom")) == 1


def test_corrected_stars_replace_the_old_but_not_in_the_old_snapshot():
    first = publish([product("a")], [review("a", ZOOM, stars=2.5)])
    second = publish([product("a")], [review("a", ZOOM, stars=5.0)])
    pages = [evidence.reviews(snapshots.load(each.pk), "a") for each in (first, second)]
    assert [[each.stars for each in page] for page in pages] == [[2.5], [5.0]]


def test_a_model_keeps_its_id_and_reviews_when_another_colour_stands_for_it():
    publish([product("red", listings=("red", "blue"))], [review("red", ZOOM)])
    publish([product("blue", listings=("blue",), price=5.0)], [review("red", BATTERY)])
    assert shown() == {"red": (5, {ZOOM, BATTERY})}


def test_a_kept_value_whose_unit_changed_is_converted():
    publish([product("a", weight=300.0, zoom=5.0)])
    domain = load_domain("cameras").model_dump()
    domain["features"]["weight"]["unit"] = "kg"
    again = publish([product("b")], domain=load_domain("cameras").model_validate(domain))
    products = snapshots.load(again.pk).products
    columns = [products.domain.column(key) for key in ("weight", "zoom")]
    np.testing.assert_equal(products.values[products.row("a"), columns], [0.3, 5])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"currency": "EUR"}, "USD"), ({"domain": load_domain("laptops")}, "laptops")],
)
def test_products_that_cannot_be_compared_are_not_mixed(change, message):
    publish([product("a", price=1.0)])
    with pytest.raises(InputError, match=message):
        publish([product("b")], **change)
    publish([product("b")], mode="drop-missing", **change)
    assert list(shown()) == ["b"]


def counts():
    return [
        model.objects.count() for model in (StoredSnapshot, Dataset, Product, Review, File, Lease)
    ]


def reviews_then(error):
    yield from (review("a", f"Review {number}") for number in range(BATCH_REVIEWS + 1))
    raise error


def test_a_failed_import_leaves_nothing():
    publish([product("a", price=1.0)], [review("a", ZOOM)], name="Before")
    before = shown(), counts()
    with pytest.raises(InputError, match="Bad row"):
        publish([product("a", price=2.0)], reviews_then(InputError("Bad row")), name="After")
    assert (shown(), counts(), Catalog.objects.get().name) == (*before, "Before")


def test_what_an_interrupted_import_wrote_is_unseen_and_cleared_by_the_next():
    publish([product("a")], [review("a", ZOOM)])
    with pytest.raises(KeyboardInterrupt):
        publish([product("a")], reviews_then(KeyboardInterrupt()))
    assert Review.objects.count() > 1
    assert shown() == {"a": (-1, {ZOOM})}
    publish([product("a")], [review("a", BATTERY)])
    assert Review.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_two_imports_at_once_both_take_effect():
    reading, waiting = threading.Event(), threading.Event()

    def slow_reviews():
        reading.set()
        assert waiting.wait(30)
        yield review("a", ZOOM)

    def first():
        publish([product("a")], slow_reviews())
        connection.close()

    records = pipeline.CatalogRecords([product("b")], iter([review("b", BATTERY)]), "")
    second = pipeline.from_records(load_domain("cameras"), records)
    (thread := threading.Thread(target=first)).start()
    assert reading.wait(30)
    pipeline.run("cams", load_domain("cameras"), second, pipeline.Plan(), lambda *_: waiting.set())
    thread.join()
    assert shown() == {"a": (-1, {ZOOM}), "b": (-1, {BATTERY})}


def test_a_shared_review_informs_each_product_and_is_fitted_once():
    shared = [review(key, f"{ZOOM} {n}", reviewer="pat") for key in "ab" for n in range(3)]
    snapshot = snapshots.load(publish(map(product, "abc"), [*shared, review("c", BATTERY)]).pk)
    assert snapshot.products.family.tolist() == [0, 0, 2]
    assert snapshot.products.opinions.reviews.tolist() == [3, 3, 1]
    assert snapshot.reviews.product.tolist() == [0, 0, 0, 2]
    assert snapshot.reviews.reviewer.tolist() == [0, 0, 0, 1]
    assert Review.objects.count() == 4


def test_a_preset_stays_with_the_catalog():
    make_catalog(preset="published", engine="default")
    assert make_catalog().published.engine == "default"
    assert snapshots.published("cams").settings == PRESETS["published"]


def test_a_new_description_is_a_new_snapshot_of_the_same_data():
    first = make_catalog().published
    history.redescribe(first.catalog_id, fictional=True)
    old, new = snapshots.load(first.pk), snapshots.published("cams")
    assert (old.fictional, new.fictional, new.info) == (False, True, old.info)
    assert make_catalog().fictional


@pytest.mark.parametrize("slug", ["", "a b", "../up", "_hidden", "x" * 61, "é"])
def test_a_bad_slug_is_refused(slug):
    with pytest.raises(InputError, match="slug"):
        publish([product("a")], slug=slug)
