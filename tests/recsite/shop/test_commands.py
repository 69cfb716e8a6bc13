import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import make_catalog


@pytest.fixture
def products(db):
    make_catalog("cams", products=12)
    return snapshots.published("cams").products


def run(line):
    out = StringIO()
    call_command(*line.split(), stdout=out)
    return json.loads(out.getvalue()) if "--json" in line else out.getvalue()


@pytest.mark.parametrize("rule", ["default", "published"])
def test_recommend_prints_the_page(products, rule):
    page = run(f"recommend cams --weight zoom=5 --max price=400 --min zoom=5 --rule {rule} --json")
    assert page["weights"]["zoom"] == 5 and set(page["weights"]) == set(products.domain.keys)
    grouped = [each for category in page["categories"] for each in category["products"]]
    price, _, zoom, *_ = products.values.T
    assert {page["top"], *grouped, *page["reviewers_chose"], *page["others"]} == {
        each for row, each in enumerate(products.ids) if price[row] <= 400 and zoom[row] >= 5
    }
    category = page["categories"][0]
    assert category["title"].startswith("Better ")
    assert set(category["tradeoffs"][0]) == {"feature", "on", "better"}


def test_recommend_starts_from_a_product_and_improves_it(products):
    dearest = products.ids[products.values[:, 0].argmax()]
    page = run(f"recommend cams --like {dearest} --max price=300 --json")
    assert (page["top"], page["top_misses"]) == (dearest, [["price", "value"]])
    top = run(f"recommend cams --like {dearest} --improve price --json")["top"]
    assert products.values[products.row(top), 0] < products.values[:, 0].max()


def test_recommend_takes_a_preset_and_a_recommender(products):
    assert run("recommend cams --weight zoom=5 --json")["reviewers_chose"]
    assert not run("recommend cams --weight zoom=5 --preset published --json")["reviewers_chose"]
    assert set(run("recommend cams --recommender popular --json")["weights"].values()) == {3}


def test_recommend_names_products_for_a_person(products):
    text = run("recommend cams --min waterproof=yes")
    assert "Top candidate of 3:" in text and "c4  Belmar Model 4" in text


def test_recommend_never_passes_a_near_miss_off_as_a_match(products):
    page = run("recommend cams --max price=1 --json")
    assert (page["top"], page["categories"], page["others"]) == (None, [], [])
    assert products.values[products.row(page["closest"][0]), 0] == products.values[:, 0].min()
    assert "in the way: price" in run("recommend cams --max price=1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("recommend nope", "no catalog 'nope'"),
        ("recommend cams --weight zoom=9", "less than or equal to 5"),
        ("recommend cams --weight colour=3", "'colour' is not one of the features"),
        ("recommend cams --max price", "is not KEY=NUMBER"),
        ("recommend cams --max price=nan", "is not KEY=NUMBER"),
        ("recommend cams --min video=4", "no value to limit"),
        ("recommend cams --max price=-351", "cannot be negative"),
        ("recommend cams --like nope", "no product 'nope'"),
        ("recommend cams --improve wings", "'wings' is not one of the features"),
        ("recommend cams --preset best", "not one of the presets"),
        ("recommend cams --recommender oracle", "not one of the methods"),
        ("simulate cams --shoppers 0", "2 or more shoppers"),
        ("simulate cams --seed -1", "a seed of 0 or more"),
    ],
)
def test_bad_input_is_named(products, line, message):
    with pytest.raises(CommandError, match=message):
        run(line)


def test_simulate_prints_a_row_for_each_learner_and_shopper(products):
    rows = run("simulate cams --shoppers 4 --seed 1 --json")
    assert [(row["shopper"], row["learner"]) for row in rows] == [
        (shopper, learner)
        for shopper in ("additive", "threshold")
        for learner in ("bayes", "published", "none")
    ] + [("target", "bayes"), ("target", "published")]
    assert [row["preset"] for row in rows[-2:]] == ["default", "published"]
    assert all(0 <= row["cycles"] <= 10 for row in rows)
    assert len(run("simulate cams --shoppers 4").splitlines()) == 9
