"""Names and reviews that come again in other words, with no id to know them by."""

import pytest
from django.core.management import CommandError

from tests.recsite.catalog.owner import CAMERAS, Owner

pytestmark = pytest.mark.django_db

FIRST = "The zoom is sharp and the battery lasts me a whole week of walking."
OTHER = "We bought it for our daughter, who has not put it down since."
DATED, UNDATED = "product,date,text\nB,2024-01-05,{}\n", 'product,text\nB,"{}"\nB,Fine\n'


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        (DATED.format(FIRST), DATED.format(FIRST.replace("week", "day")), 1),
        (UNDATED.format(FIRST), UNDATED.format(f"{FIRST} Update: it broke. {OTHER}"), 2),
        (UNDATED.format(FIRST), UNDATED.format(OTHER), 3),
        (DATED.format(FIRST), DATED.format(f"{FIRST} Yes.").replace("01-05", "01-06"), 2),
        (DATED.format("A very good camera"), DATED.format("A very good camera indeed"), 2),
    ],
    ids=["edited", "added to", "unlike", "of another day", "too short to tell"],
)
def test_a_review_is_known_again_by_its_words(tmp_path, before, after, count):
    owner = Owner(tmp_path).begin(CAMERAS, before, "--no-mining")
    assert owner.upload(None, after, "--no-mining")["reviews"] == count


def test_a_shortened_name_adds_no_product(tmp_path):
    owner = Owner(tmp_path).begin(CAMERAS, None)
    owner.upload("name,price\nBelmar Q7 12MP Digi...,190\n")
    assert owner.column("price") == {"A1": "100", "B": "190", "C": "300", "D": "400"}
    with pytest.raises(CommandError, match=r"short for another.*row 2"):
        owner.upload("name,price\nCorvid X9 Camera,290\n")
    assert owner.upload("name,price,zoom\nCorvid X9 Camera,290,8x\n")["new_products"] == 1
