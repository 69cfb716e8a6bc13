import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recsite.catalog.publishing.families import TELLING_CHARACTERS, count_once, find_families
from recsite.catalog.publishing.ledger import FACTS, Ledger

SHORT = range(900, 1000)
LENGTH = np.where(np.isin(np.arange(1000), SHORT), len("Nice product"), TELLING_CHARACTERS)


def links(*reviews):
    pairs = [(row, review) for row, own in enumerate(reviews) for review in own]
    return np.array(pairs, int).reshape(-1, 2).T


def families(*reviews):
    return find_families(*links(*reviews), LENGTH, len(reviews)).tolist()


def test_products_that_share_most_reviews_point_at_the_first_of_them():
    assert families([50], range(5), range(20), [0, 51, 52], []) == [0, 1, 1, 3, 4]


def test_common_words_join_nothing():
    assert families(SHORT, SHORT, [*SHORT, 1]) == [0, 1, 2]


def test_families_do_not_chain():
    assert families(range(10), range(4, 13), range(9, 15)) == [0, 0, 2]


def test_a_sentence_counts_once_and_common_words_once_in_each_family():
    family, review = links([1, 900], [1, 2, 900, 900])
    once = count_once(family, review, LENGTH)
    assert list(zip(family[once], review[once], strict=True)) == [
        (0, 900),
        (1, 1),
        (1, 2),
        (1, 900),
    ]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 5))), st.randoms())
def test_a_ledger_holds_each_link_once_and_newest_first(pairs, rng):
    facts = np.zeros(11, FACTS)
    facts["identity"] = rng.sample(range(-5, 6), 11)
    facts["day"] = rng.sample(range(100), 11)
    day = dict(zip(facts["identity"].tolist(), facts["day"].tolist(), strict=True))
    ledger = Ledger.of(facts, *np.array(pairs, int).reshape(-1, 2).T)
    found = zip(ledger.product, ledger.facts["identity"][ledger.review], strict=True)
    assert list(found) == sorted(set(pairs), key=lambda pair: (pair[0], -day[pair[1]]))
