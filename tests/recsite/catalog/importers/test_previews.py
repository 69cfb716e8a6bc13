import pytest

from critiquing.domain import Domain
from critiquing.types import Remedy
from recsite.catalog.importers import Options, draft_features, preview
from tests.recsite.catalog.importers.imports import CAMERAS, read, saved

KETTLES = """\
SKU;Name;Make;Price;Capacity (l);Power;weight_kg;Keeps warm;Material;Stock;Rating;Notes
1;Brisk;Arvo;29,90 €;1,7;2200 W;1,1;yes;steel;5;4,5;Boils fast
2;Calm;Belmar;49,00 €;1,0;1,5 kW;0,8;no;glass;0;4,1;Has a blue light
3;Duo;Arvo;35,50 €;1,5;3000 W;1,3;no;steel;12;3,9;Comes with two cups
4;Even;Belmar;59,00 €;n/a;1800 W;0,9;yes;glass;7;4,8;Holds its heat
"""


@pytest.fixture
def look(tmp_path):
    def look(products, reviews=None, domain=CAMERAS, **options):
        paths = saved(tmp_path / "products", products), saved(tmp_path / "reviews", reviews)
        return preview(domain, *paths, Options(**options))

    return look


def test_values_are_shown_as_read(look):
    seen = look(
        "Title;Cost;Weight\nArvo 16MP;1.299,50 €;0,5 kg\n",
        "product,stars,body,date\nAnother,8/10,Fine,31 Jan 2024\n",
    )
    assert seen.products.headers == ["Title", "Cost", "Weight"]
    assert seen.products.mapping == {"name": "Title", "price": "Cost", "weight": "Weight"}
    shown = {field: text for field, text in seen.products.rows[0].items() if text}
    assert shown == {
        "id": "Arvo 16MP",
        "name": "Arvo 16MP",
        "currency": "EUR",
        "price": "1299.5",
        "resolution": "16 MP",
        "weight": "500 g",
    }
    (review,) = seen.reviews.rows
    assert (review["review.rating"], review["review.date"]) == ("4", "2024-01-31")
    assert seen.products.problem is seen.reviews.problem is None


def test_a_problem_still_leaves_the_columns_to_choose_from(look):
    seen = look("Artikel,price\nArvo,10\n", "product,Meinung\nArvo,Gut\n")
    assert (seen.products.headers, seen.products.rows) == (["Artikel", "price"], [{"price": "10"}])
    assert seen.products.problem.remedies == (Remedy("map", ["Artikel", "price"], "name"),)
    assert seen.reviews.headers == ["product", "Meinung"]
    assert seen.reviews.problem.remedies == (Remedy("map", ["product", "Meinung"], "review.text"),)


def test_a_wrong_mapping_and_an_unreadable_file_are_problems(look):
    seen = look("name\nArvo\n", map={"price": "Cost"})
    assert (seen.products.headers, seen.reviews) == (["name"], None)
    assert "no column 'Cost'" in str(seen.products.problem)
    assert str(look(b"").products.problem) == "products is empty."


def test_a_problem_carries_its_place_and_remedy_as_data(look):
    problem = look("name,weight\nA,0.4\nB,0.6\n").products.problem
    assert (problem.file, problem.row, problem.column) == ("products", 2, "weight")
    assert problem.remedies == (Remedy("units", ["kg", "lb"], "weight"),)
    assert "--" not in str(problem)


def test_nested_reviews_and_no_domain(look):
    seen = look([{"name": "Brisk", "price": "$5", "reviews": [{"text": "Fine"}]}], domain=None)
    assert seen.products.rows == [{"name": "Brisk", "price": "$5"}]
    assert seen.reviews.mapping == {"review.text": "text"}
    assert seen.reviews.rows[0]["review.text"] == "Fine"


def test_a_draft_reads_the_table_that_it_was_made_from(tmp_path):
    features = draft_features(saved(tmp_path / "kettles.csv", KETTLES))
    assert {key: (feature.direction, feature.unit) for key, feature in features.items()} == {
        "price": ("less", ""),
        "brand": ("choice", ""),
        "capacity": ("more", "l"),
        "power": ("more", "W"),
        "weight": ("less", "kg"),
        "keeps_warm": ("yes_no", ""),
        "material": ("choice", ""),
    }
    imported = read(KETTLES, domain=Domain(name="kettles", noun="kettle", features=features))
    assert list(imported.products[1].values.values()) == [49, "Belmar", 1, 1500, 0.8, 0, "glass"]
    assert imported.entries == []


def test_headers_in_another_script_get_keys(tmp_path):
    features = draft_features(saved(tmp_path / "a.csv", "name,Вес,Объём\nA,1 кг,2\nB,2 кг,3\n"))
    assert {key: feature.label for key, feature in features.items()} == {
        "feature_2": "вес",
        "feature_3": "объём",
    }
