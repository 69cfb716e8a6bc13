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
    assert {page["top"], *grouped, *page["others"]} == {
        each for row, each in enumerate(products.ids) if price[row] <= 400 and zoom[row] >= 5
    }
    category = page["categories"][0]
    assert category["title"].startswith("Better ")
    assert set(category["tradeoffs"][0]) == {"feature", "on", "better"}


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
    ]
    assert all(0 <= row["cycles"] <= 10 for row in rows)
    assert len(run("simulate cams --shoppers 4").splitlines()) == 7
