import pytest

from explain.opinions import Rivals

CATALOG = {
    "Arvo Snapper QX-10": "Arvo",
    "Arvo Snapper T3i": "Arvo",
    "Belmar D50 Core i5": "Belmar",
    "Corvid Ranger X100": "Corvid",
    "Corvid Ranger": "Corvid",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My Arvo, the QX10, or qx10hs", ""),
        ("Better than my belmar's D70 and the QX-20", "belmar d70 qx-20"),
        ("The Ranger is no Snapper, nor is the T2", "ranger t2"),
        ("A park ranger shot it in 3D", ""),
        ("A 10x zoom, ISO800, f2, 1080p, 16GB, an i7, x2", ""),
        ("The X100", "x100"),
    ],
)
def test_other_brands_ranges_and_models_are_rivals(text, expected):
    rivals = Rivals(list(CATALOG), list(CATALOG.values()))
    assert rivals.passage(text, [0]).rivals == set(expected.split())


def test_a_shared_review_has_none_of_its_products_as_a_rival():
    rivals = Rivals(list(CATALOG), list(CATALOG.values()))
    assert rivals.passage("The QX10, T3i and D50", [0, 1]).rivals == {"d50"}


def test_without_brands_a_word_that_opens_several_names_counts_with_a_capital():
    rivals = Rivals(["Brook kettle", "Brook jug", "Tern kettle", "Tern jug", "Park jug"], [""] * 5)
    assert rivals.passage("Unlike the Tern, this Brook from Park Road", [0]).rivals == {"tern"}
    assert not rivals.passage("A tern flew by", [0]).rivals
