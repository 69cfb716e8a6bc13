import numpy as np
import pytest

from recsite.shop.search import NameIndex

NAMES = {"a": "Arvo SX-50", "b": "Arvo SX500", "c": "Élan 7", "d": "Toy Camera"}


def found(text):
    rows = NameIndex(NAMES.values(), np.array([0, 1, 0, 0])).find(text, limit=10)
    return "".join(list(NAMES)[row] for row in rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("arvo", "ba"), ("sx50 ARVO", "ab"), ("SX 500", "b"), ("elan", "c"), ("%", ""), ("nikon", "")],
)
def test_search_finds_every_word_whatever_the_case_accents_and_punctuation(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("arvo sx50 camera", "a"), ("the new sx500", "b"), ("arvo camera", "ba"), ("elan sx50", "a")],
)
def test_words_that_a_name_lacks_do_not_hide_it(text, expected):
    assert found(text) == expected
