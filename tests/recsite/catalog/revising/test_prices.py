"""Updates of prices, sales and currencies."""

import datetime

import pytest
from django.core.management import CommandError

from recsite.catalog import evidence
from recsite.catalog.publishing import building, history
from tests.recsite.catalog.owner import run

pytestmark = pytest.mark.django_db


def less_price(table):
    return {key: row | {"price": ""} for key, row in table.items()}


@pytest.mark.parametrize(
    "prices",
    [
        "SKU,Price\nA1,120\nB,190\n",
        "id,name,price\nA1,Arvo Z1,120\nB,Belmar Q7 12MP Digital Camera,190\n",
        "name,price\nArvo Z1,120\nbelmar q7 12mp digital camera,190\n",
    ],
)
def test_a_list_of_prices_changes_only_prices(any_owner, prices):
    table, reviews = any_owner.table(), any_owner.reviews()
    assert any_owner.upload(prices)["changes"].keys() == {"prices"}
    assert any_owner.column("price") == {"A1": "120", "B": "190", "C": "300", "D": "400"}
    assert (less_price(any_owner.table()), any_owner.reviews()) == (less_price(table), reviews)
    assert (any_owner.snapshot.date, any_owner.snapshot.currency) == (datetime.date.today(), "USD")


@pytest.mark.parametrize(
    "first",
    [
        "id,name,price\na,Arvo One,100\nb,Belmar Two,200\n",
        "id,name,regular price,sale price\na,Arvo One,100,\nb,Belmar Two,200,\n",
        "id,name,final price,sale price\na,Arvo One,100,\nb,Belmar Two,200,\n",
    ],
)
def test_a_list_of_sale_prices_leaves_what_is_not_on_sale(blank, first):
    blank.begin(first, None)
    for sale in "90", "80":
        blank.upload(f"id,sale price\na,{sale}\nb,\n")
        assert blank.column("price") == {"a": sale, "b": "200"}
    blank.upload("id,sale price\na,0.00\nb,\n")
    assert blank.column("price") == {"a": "100", "b": "200"}
    assert blank.upload("id,sale price\na,0.00\nb,\n")["unchanged"]


@pytest.mark.parametrize(
    ("update", "price"),
    [
        ("id,sale price\na,85\n", "100"),
        ("id,price\na,110\n", "110"),
        ("id,price,sale price\na,120,85\n", "120"),
        ("id,selling price,sale price\na,120,85\n", "120"),
        ("id,price,sale price\na,#N/A,85\n", "100"),
        ("id,sale price\na,€85\n", ""),
    ],
)
def test_when_a_sale_ends_the_latest_usual_price_is_back(blank, update, price):
    blank.begin("id,name,price,sale price\na,Arvo One,$100,$90\n", None)
    for table in update, "id,sale price\na,\n":
        blank.upload(table, None, "--yes")
    assert blank.column("price") == {"a": price}


@pytest.mark.parametrize("currency", ["CAD", "EUR"])
@pytest.mark.parametrize("price", ["$105", "105"])
def test_the_owners_currency_stays(any_owner, currency, price):
    history.redescribe(any_owner.catalog.pk, currency=currency)
    any_owner.upload(f"SKU,Price\nA1,{price}\n")
    assert (any_owner.snapshot.currency, any_owner.column("price")["A1"]) == (currency, "105")


def test_new_prices_read_no_review_again(owner, monkeypatch):
    monkeypatch.setattr(building, "mine_reviews", None)
    owner.upload("SKU,Price\nA1,120\n")
    assert evidence.quotations(owner.snapshot, "A1", ["zoom"])["zoom"]


def test_an_old_price_is_not_kept_in_another_currency(blank):
    blank.begin("id,name,price\na,Arvo One,$100\nb,Arvo Two,$200\n", None)
    with pytest.raises(CommandError, match=r"row 3.*no price in EUR"):
        blank.upload("id,price\na,€90\nb,call us\n", None, "--yes")


@pytest.mark.parametrize("sign", ["", "$"])
def test_the_owners_currency_stays_through_each_step_back(blank, sign):
    blank.begin(f"id,name,price\na,Arvo One,{sign}100\n", None)
    blank.upload("id,price\na,110\n")
    history.redescribe(blank.catalog.pk, currency="CAD")
    blank.upload("id,price\na,120\n")
    for price in "110", "110", "100":
        printed = run("revert_catalog", "cams")
        assert (blank.snapshot.currency, blank.column("price")) == ("CAD", {"a": price})
    assert "Prices stay in CAD" in printed


@pytest.mark.parametrize(("sign", "currency"), [("", ""), ("$", "USD")])
def test_a_files_currency_is_undone_with_its_prices(blank, sign, currency):
    blank.begin(f"id,name,price\na,Arvo One,{sign}100\n", None)
    blank.upload("id,price\na,€90\n", None, "--yes")
    run("revert_catalog", "cams")
    assert blank.snapshot.currency == currency
