"""A second import loses nothing."""

import json

import pytest
import tomli_w
from django.core.management import CommandError

from critiquing.domain import load_domain
from critiquing.preferences import Preferences
from critiquing.ranking.matching import Sieve
from recsite.catalog import evidence
from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.models import Dataset, Review, StoredSnapshot
from recsite.catalog.storage import cleanup, snapshots
from tests.recsite.catalog.catalogs import product, publish
from tests.recsite.catalog.owner import CAMERAS, REVIEWS, run

pytestmark = pytest.mark.django_db

NAMESAKES = "name,zoom,price\nArvo Trek,5,100\nArvo Trek,10,200\nBelmar Go,3,50\n"


def with_features(owner, **changes):
    domain = load_domain("cameras").model_dump(exclude_none=True)
    for key, fields in changes.items():
        domain["features"][key] = domain["features"].get(key, {}) | fields
    (path := owner.folder / "domain.toml").write_text(tomli_w.dumps(domain))
    return f"--domain={path}"


def test_a_product_keeps_its_name_when_another_listing_becomes_cheaper(blank):
    blank.begin("id,name,price\na,Arvo Z-10 Camera (Red),100\nb,Arvo Z10 Camera (Blue),110\n", None)
    assert blank.upload("id,price\na,120\n")["changes"].keys() == {"prices"}


def test_an_empty_cell_clears_its_value(any_owner):
    changes = any_owner.upload("SKU,Weight\nB,\n")["changes"]
    assert changes["lost"]["examples"][0][1] == "weight was 300 g"
    assert any_owner.column("weight") == {"A1": "200", "B": "", "C": "400", "D": "500"}


@pytest.mark.parametrize(
    "update",
    [
        "id,weight\na,300\n",
        "id,description\na,Small\n",
        "id,name,weight\na,Arvo Z1 Digital Camera with Wi-Fi and a Rather Long Lens (16 MP),300\n",
    ],
)
def test_a_name_from_the_first_release_is_not_shortened(blank, update):
    name = "Arvo Z1 Digital Camera with Wi-Fi and a Rather Long Lens (16 MP)"
    publish([product("a", name=name, price=5.0)], [])
    blank.upload(update)
    assert blank.column("name") == {"a": name}


def test_reviews_alone_are_added(any_owner):
    table = any_owner.column("price")
    any_owner.upload(None, "product,text\nA2,Blue is nice.\n")
    assert (len(any_owner.reviews()["A1"]), any_owner.column("price")) == (3, table)


def test_a_product_is_found_by_any_code_that_its_files_had(blank):
    blank.begin("id,SKU,name,price\n1,2,Arvo One,100\n2,X,Arvo Two,200\n", None)
    assert blank.upload("SKU,Price\n2,90\n1,5\n")["skipped"] == {"an id that no product has": 1}
    assert blank.column("price") == {"1": "90", "2": "200"}


def test_the_same_files_again_publish_nothing(owner):
    assert owner.upload(CAMERAS, REVIEWS)["unchanged"]
    assert owner.upload(owner.export())["unchanged"]
    assert (StoredSnapshot.objects.count(), Dataset.objects.count()) == (1, 1)


def test_an_edited_export_changes_what_was_edited(any_owner):
    changes = any_owner.upload(any_owner.export().replace(",100,", ",95,"), None, "--drop-missing")
    assert (changes["changes"].keys(), any_owner.column("price")["A1"]) == ({"prices"}, "95")
    assert len(any_owner.reviews()["A1"]) == 2


def test_a_new_description_outranks_what_was_read_from_the_old(any_owner):
    any_owner.upload(CAMERAS.replace("12MP", "14MP"))
    assert any_owner.column("resolution") == {"A1": "16", "B": "14", "C": "20", "D": "10"}


def test_a_product_keeps_its_id_and_reviews_when_its_listing_goes_and_comes_back(owner):
    reviews = owner.reviews()
    lines = CAMERAS.splitlines(keepends=True)
    owner.upload("".join(lines[:1] + lines[2:3] + lines[4:]), None, "--drop-missing")
    assert owner.column("price") == {"A1": "110", "C": "300", "D": "400"}
    assert owner.reviews() == {"A1": reviews["A1"]}
    owner.upload(CAMERAS)
    assert owner.reviews() == reviews


def test_a_row_without_an_id_updates_the_one_product_of_its_name(blank):
    blank.begin(NAMESAKES, None)
    ids = list(blank.table())
    blank.upload(NAMESAKES.replace("Go,3", "Go,4").replace(",200", ",210"))
    assert blank.column("zoom") == dict(zip(ids, ["5", "10", "4"], strict=True))
    assert list(blank.column("price").values()) == ["100", "210", "50"]


def test_among_several_of_its_name_none_is_guessed_or_dropped(blank):
    table = blank.begin(NAMESAKES, None).table()
    changed = NAMESAKES.replace("Trek,10", "Trek,12")
    with pytest.raises(CommandError, match=r"several products share.*row 3"):
        blank.upload(changed)
    blank.upload(changed, None, "--yes", "--drop-missing")
    assert blank.table() == table


def test_products_without_ids_take_those_of_a_later_file(blank):
    blank.begin("name,price\nArvo Trek,100\n", None)
    blank.upload("SKU,name\nT1,Arvo Trek\n")
    blank.upload("SKU,price\nT1,90\n")
    assert blank.column("price") == {"Arvo Trek": "90"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("id,product,text\nr1,B,Good\nr2,B,Fine", "id,product,text\nr1,B,Bad", "Bad Fine"),
        ("id,product,text\n1,B,Good\n2,B,Fine", "id,product,text\n1,B,Bad\n2,B,Fine", "Bad Fine"),
        ("id,product,text\n1,B,Good\n2,B,Fine", "id,product,text\n1,B,Bad", "Bad Fine Good"),
        ("user id,product,text\nu,B,Good", "user id,product,text\nu,B,Bad", "Bad"),
        *(
            (f"{head}Good", f"{head}Bad", texts)
            for name, texts in [("Pat", "Bad"), ("A customer", "Bad Good")]
            for head in [f"author,date,product,text\n{name},2024-01-05,B,"]
        ),
    ],
)
def test_an_edited_review_replaces_its_earlier_wording(blank, first, second, expected):
    blank.begin(CAMERAS, first).upload(None, second)
    assert blank.reviews() == {"B": expected.split()}


def test_reviews_stored_without_ids_take_them_and_none_doubles(blank, monkeypatch):
    with monkeypatch.context() as old:
        old.setattr("recsite.catalog.revising.reviews._source", lambda *_: 0)
        old.setattr("recsite.catalog.importers.formats.markup.as_text", str)
        blank.begin(CAMERAS, REVIEWS + "C,r4,3,<b>Fine</b>\n")
    Review.objects.update(source_id="")
    edited = REVIEWS.replace("terrible", "great") + "C,r4,3,<b>Fine</b>\n"
    assert blank.upload(None, edited)["reviews"] == 4
    assert blank.reviews()["A1"] == ["The battery is great.", "The zoom is excellent."]
    assert {row[1] for row in evidence.table(blank.snapshot)} == {"review", "r1", "r2", "r3"}


@pytest.mark.parametrize(("unit", "weight"), [("grams", "300"), ("gs", "300"), ("kg", "0.3")])
def test_values_follow_a_new_unit(any_owner, unit, weight):
    run("mine_catalog", "cams", with_features(any_owner, weight={"unit": unit}))
    assert any_owner.column("weight")["B"] == weight


def test_a_new_feature_is_read_from_the_stored_columns(owner):
    assert snapshots.specifications(owner.snapshot, ["B"]) == {"B": {"Sensor": "CCD"}}
    sensor = {"label": "sensor", "direction": "choice"}
    run("mine_catalog", "cams", with_features(owner, sensor=sensor))
    assert owner.column("sensor") == {"A1": "CMOS", "B": "CCD", "C": "CMOS", "D": "CCD"}
    assert snapshots.specifications(owner.snapshot, ["B"]) == {"B": {}}


def test_opinions_stay_when_the_words_change_and_nothing_is_mined(owner):
    counts = owner.snapshot.products.opinions.count
    words = with_features(owner, zoom={"vocabulary": {"words": ["spyglass"]}})
    assert owner.upload(CAMERAS, "product,text\nC,Fine\n", words, "--no-mining")["mined"] == 0
    assert (owner.snapshot.products.opinions.count == counts).all() and counts.sum() == 3
    (quotation,) = evidence.quotations(owner.snapshot, "A1", ["zoom"])["zoom"]
    assert quotation.sentence == "The zoom is excellent."


def test_columns_and_units_that_were_named_are_remembered(blank):
    named = "--map=price=Outlay", "--map=weight=Heft", "--units=weight=oz", "--map=review.text=Zz"
    blank.begin("id,name,Outlay,Heft\na,Arvo One,100,10\n", "product,Zz\na,Good\n", *named)
    blank.upload("id,Outlay,Heft\na,90,20\n", "product,Zz\na,Fine\n")
    assert [blank.table()["a"][key] for key in ("price", "weight")] == ["90", "567"]
    blank.upload("id,Price,Weight (kg)\na,80,0.4\n")
    assert [blank.table()["a"][key] for key in ("price", "weight")] == ["80", "400"]
    assert blank.reviews() == {"a": ["Fine", "Good"]}


def test_a_table_with_the_same_headers_is_read_with_the_same_formats(blank):
    files = "id;name;price\na;Arvo One;1.250\n", "product,rating,date,text\na,4,01/02/2024,Good\n"
    blank.begin(*files, "--decimal=,", "--rating-scale=10", "--date-order=dmy")
    assert blank.upload(*files)["unchanged"]
    blank.upload(None, "product,stars,text\na,4,Fine\n")
    assert blank.snapshot.products.opinions.stars.tolist() == [3]


@pytest.mark.parametrize(
    ("products", "options", "warning"),
    [
        (REVIEWS + "C,r4,5,Very good indeed.\n", [], "file of reviews"),
        ("id,name,price,RAM,GPU\nL1,Dell XPS 13,$900,8 GB,Iris\n", [], "do not look like"),
        ("id,name,price\nK1,Steel kettle,$30\nK2,Glass teapot,$20\n", [], "do not look like"),
        ("id,name,price,Capacity\nK1,Brume K100,$30,1.7 l\n", [], "do not look like"),
        ("SKU,Name\nB,Steel kettle\nC,Glass teapot\n", [], "unrelated name"),
        ("SKU,Price\nA1,100\nB,200\n", ["--drop-missing"], "2 of the 4 products would be removed"),
        ("SKU,Zoom\nB,\nC,\n", [], "2 of 4 products would lose their zoom"),
        ("SKU,Price\nB,20000\nC,30000\nD,40000\n", [], "factor of about 100"),
        (CAMERAS.replace("$", "€"), [], "from USD to EUR"),
    ],
)
def test_what_looks_like_a_mistake_needs_a_yes_and_can_be_undone(owner, products, options, warning):
    before = owner.export(), owner.reviews(), owner.catalog.currency
    with pytest.raises(CommandError, match=f"{warning}.*--yes"):
        owner.upload(products, None, *options)
    assert warning in owner.upload(products, None, *options, "--dry-run")["warnings"][0]
    assert (StoredSnapshot.objects.count(), Dataset.objects.count()) == (1, 1)
    owner.upload(products, None, *options, "--yes")
    run("revert_catalog", "cams", "--dry-run")
    assert owner.catalog.published.previous
    run("revert_catalog", "cams")
    assert (owner.export(), owner.reviews(), owner.catalog.currency) == before


@pytest.mark.parametrize(
    "products",
    [
        "SKU,Price\nB,20\n",
        "id,name,price\nE,Nova P2,150\n",
        "id,name,price\nE,Nova P2 Camera,150\n",
        "SKU,Zoom\nB,\n",
    ],
)
def test_an_ordinary_change_needs_none(owner, products):
    assert owner.upload(products)["changes"]


def test_ten_earlier_publications_outlast_pruning(owner):
    for price in range(101, 113):
        owner.upload(f"SKU,Price\nA1,{price}\n")
    assert cleanup.delete_snapshots(StoredSnapshot.objects.values_list("pk", flat=True)) == 2
    run("revert_catalog", "cams")
    run("revert_catalog", "cams")
    assert owner.column("price")["A1"] == "110"
    oldest = json.loads(run("revert_catalog", "cams", "--list", "--json"))[-1]
    run("revert_catalog", "cams", "--to", oldest["id"])
    assert (owner.column("price")["A1"], len(owner.reviews()["A1"])) == ("102", 2)
    with pytest.raises(CommandError, match="no earlier publication"):
        run("revert_catalog", "cams")


def test_what_is_out_of_stock_is_not_in_play_and_keeps_its_reviews(owner):
    owner.upload("SKU,Availability\nA1,out of stock\nA2,in stock\nB,out of stock\n")
    owner.upload("SKU,Price\nB,150\n")
    products = owner.snapshot.products
    assert Sieve(products, Preferences(), ["D"]).in_play.tolist() == [True, False, True, False]
    assert (owner.column("price")["A1"], len(owner.reviews()["B"])) == ("110", 1)
    assert owner.upload("SKU,Stock\nB,4\n")["changes"].keys() == {"in_stock"}


@pytest.mark.parametrize("cell", ["call us", "#N/A", "0", "99999999999"])
def test_a_cell_that_cannot_be_used_leaves_the_old_value(any_owner, cell):
    weights, report = any_owner.column("weight"), any_owner.folder / "report.csv"
    done = any_owner.upload(
        f"SKU,Price,Weight\nB,{cell},{cell}\nC,290,400\n", None, "--report", report
    )
    assert any_owner.column("price") == {"A1": "100", "B": "200", "C": "290", "D": "400"}
    assert any_owner.column("weight") == weights and "lost" not in done["changes"]
    assert "products.csv,2,set aside,price keeps its old value" in report.read_text()


def test_a_spreadsheets_errors_erase_nothing(blank):
    headers = "id,name,price,stock,url,description,Sensor\n"
    blank.begin(f"{headers}a,Arvo One,100,no,https://shop.example/a,Small,CCD\n", None)
    assert blank.upload(f"{headers}a{',#N/A' * 6}\n")["changes"] == {}


@pytest.mark.parametrize(
    ("name", "value", "cell", "detail"),
    [
        ("in_stock", False, "yes", "in stock: the file says yes"),
        ("in_stock", True, "no", "in stock: the file says no"),
        ("price", 90.0, "200", "price: the file says 200"),
        ("url", "https://a.example", "https://b.example", "link: the file says https://b.example"),
    ],
)
def test_what_a_correction_overrules_is_listed_each_time(owner, name, value, cell, detail):
    owner.correct({Subject("value", "B", name): value})
    for _ in range(2):
        changes = owner.upload(f"SKU,{name}\nB,{cell}\n")["changes"]
        assert [each[1] for each in changes["overruled"]["examples"]] == [detail]
    assert "overruled" not in owner.upload(f"SKU,{name}\nB,{value}\n")["changes"]


@pytest.mark.parametrize("name", ["Arvo Trek 15 fa12", "ARVO TREK15-FA12", "Arvo Trek (15–fa12)"])
def test_a_name_is_found_whatever_its_punctuation(blank, name):
    blank.begin("id,name,price\na,Arvo Trek 15-fa12,100\nb,Belmar Go,50\n", None)
    assert blank.upload(f"Name,Price\n{name},120\n")["changes"].keys() == {"prices"}
    assert blank.column("price") == {"a": "120", "b": "50"}


@pytest.mark.parametrize("name", ["Arvo Trek 15+", "Arvo Trek 1.5"])
def test_a_plus_or_a_decimal_point_makes_another_name(blank, name):
    blank.begin("id,name,price\na,Arvo Trek 15,100\n", None)
    blank.upload(f"Name,Price\n{name},120\n")
    assert blank.column("price")["a"] == "100"
