"""Corrections outlast uploads, and can be withdrawn."""

import pytest

from recsite.accounts.models import User
from recsite.catalog import evidence
from recsite.catalog.jobs import worker
from tests.recsite.catalog.console.test_console import url
from tests.recsite.catalog.owner import CAMERAS, REVIEWS, Owner, run

pytestmark = pytest.mark.django_db

ZOOM, BATTERY = "The zoom is excellent.", "The battery is terrible."


@pytest.fixture
def owner(client, tmp_path):
    client.force_login(User.objects.create(username="pat"))
    return Owner(tmp_path).begin(CAMERAS, REVIEWS, "--owner=pat")


def at(page, key):
    return f"{url(page)}?id={key}"


def shown_fields(client, key):
    form = client.get(at("product", key)).context["form"]
    return form.initial | {f"initial-{name}": value for name, value in form.initial.items()}


def publish(client):
    client.post(url("refresh"))
    worker.work(once=True)


def publish_and_upload(client, owner):
    publish(client)
    owner.upload(CAMERAS.replace("$400", "$410"), REVIEWS)


def withdraw_all(client):
    for row in client.get(url("corrections")).context["rows"]:
        client.post(url("corrections"), {"withdraw": row["key"]})
    publish(client)


@pytest.mark.parametrize(
    ("query", "found"),
    [({"q": "corvid x9"}, ["C"]), ({"q": "a2"}, ["A1"]), ({"only": "Merged"}, ["A1"])],
)
def test_products_are_found(client, owner, query, found):
    rows = client.get(url("products"), query).context["rows"]
    assert [row["product"].id for row in rows] == found


def test_each_value_says_where_it_came_from(client, owner):
    page = client.get(at("product", "B"))
    origins = {field.name: origin for field, origin, _ in page.context["values"]}
    assert origins["zoom"].startswith("“10x” under “Zoom” in products.csv")
    assert origins["zoom"].endswith("row 4")
    assert origins["resolution"] == "Found in the name or the description"
    assert origins["battery"] == "Not in your files"


def test_only_the_values_that_were_edited_are_corrected(client, owner):
    fields = shown_fields(client, "B")
    owner.upload("SKU,Price\nB,180\n")
    edits = {"zoom": "12", "weight": "", "name": "Belmar Seven", "in_stock": "False"}
    client.post(at("product", "B"), fields | edits)
    assert owner.table()["B"]["zoom"] == "10"
    publish(client)
    changes = owner.upload("SKU,Price,Zoom\nB,170,11\n")["changes"]
    assert changes["overruled"]["examples"] == [["Belmar Seven", "zoom: the file says 11 x"]]
    assert [owner.table()["B"][key] for key in ("price", "zoom", "weight")] == ["170", "12", ""]
    assert owner.snapshot.products.in_stock.tolist() == [True, False, True, True]
    withdraw_all(client)
    assert [owner.table()["B"][key] for key in ("zoom", "weight")] == ["11", "300"]


@pytest.mark.parametrize(
    "edit", [{"price": "-5"}, {"zoom": "nan"}, {"name": ""}, {"url": "javascript:alert(1)"}]
)
def test_a_bad_value_saves_nothing(client, owner, edit):
    page = client.post(at("product", "B"), shown_fields(client, "B") | edit)
    assert "Nothing was saved" in page.text and not owner.catalog.corrections.exists()


@pytest.mark.parametrize(
    ("key", "button", "products", "reviews"),
    [
        ("A1", {"hide": "yes"}, "B C D", {"B": 1}),
        ("A1", {"split": "A2"}, "A1 A2 B C D", {"A1": 1, "A2": 1, "B": 1}),
        ("C", {"join": "B"}, "A1 C D", {"A1": 2, "C": 1}),
    ],
)
def test_hiding_splitting_and_joining(client, owner, key, button, products, reviews):
    before = owner.column("zoom"), owner.reviews()
    client.post(at("product", key), button)
    publish_and_upload(client, owner)
    assert list(owner.table()) == products.split()
    assert {key: len(texts) for key, texts in owner.reviews().items()} == reviews
    withdraw_all(client)
    assert (owner.column("zoom"), owner.reviews()) == before


def identity_of(client, text):
    (review,) = client.get(url("reviews"), {"id": "A1", "q": text}).context["reviews"]
    return review["identity"]


def test_a_removed_review_stays_removed(client, owner):
    client.post(at("reviews", "A1"), {"remove": identity_of(client, "battery")})
    publish_and_upload(client, owner)
    assert owner.reviews()["A1"] == [ZOOM]
    assert BATTERY in client.get(url("corrections")).text
    withdraw_all(client)
    assert owner.reviews()["A1"] == [BATTERY, ZOOM]


@pytest.mark.parametrize(("side", "quoted"), [("against", [(ZOOM, "against")]), ("none", [])])
def test_a_sentence_is_flipped_or_dropped(client, owner, side, quoted):
    def quotations():
        found = evidence.quotations(owner.snapshot, "A1", ["zoom"])["zoom"]
        return [(each.sentence, each.side) for each in found]

    client.post(at("reviews", "A1"), {"sentence": f"{identity_of(client, 'zoom')} zoom {side}"})
    publish_and_upload(client, owner)
    owner.upload(None, "SKU,Review\nC,Fine\n")
    opinions, zoom = owner.snapshot.products.opinions, owner.snapshot.domain.column("zoom")
    assert quotations() == quoted
    assert (opinions.positive[0, zoom], opinions.negative[0, zoom]) == (0, len(quoted))
    withdraw_all(client)
    assert quotations() == [(ZOOM, "for")]


def test_undoing_a_publication_undoes_its_corrections(client, owner):
    client.post(at("product", "B"), {"hide": "yes"})
    publish(client)
    run("revert_catalog", "cams")
    owner.upload("SKU,Price\nC,250\n")
    assert "B" in owner.table()


def test_markup_stays_text(client, owner):
    text = "<planted on=x>"
    owner.upload(
        f"SKU,Name,{text}\nB,Belmar {text},{text}\n", f"SKU,Review\nB,{text} zoom is bad\n"
    )
    client.post(at("product", "B"), {"hide": "yes"})
    for address in (at("product", "B"), at("reviews", "B"), url("products"), url("corrections")):
        page = client.get(address).text
        assert "<planted" not in page and "&lt;planted" in page
