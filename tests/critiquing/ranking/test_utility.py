import gc
import weakref

import numpy as np
import pytest

from critiquing.facets import betters
from critiquing.ranking import resemblance as near
from critiquing.ranking.order import fit_to_lead
from critiquing.ranking.utility import facet_worth, worth
from critiquing.themes import find_themes
from tests.explain.generated import random_catalog
from tests.explain.handmade import KETTLES, kettles
from tests.explain.promises import dominates

PRICE, POWER, VOLUME, _, NOISE = range(5)


def catalog(*described):
    return kettles(**{f"k{row}": each for row, each in enumerate(described)}).products


def test_utility_is_the_papers_formula():
    products, _ = random_catalog(0)
    values, opinions = facet_worth(products)
    for column, has_values in enumerate(products.has_values):
        mixed = 0.3 * values[column] + 0.7 * opinions[column]
        expected = mixed if has_values else opinions[column]
        assert worth(products, 0.3)[:, column] == pytest.approx(expected)


def test_an_outlier_does_not_flatten_the_other_products():
    usual = [{"price": price} for price in range(20, 101, 10)]
    before = facet_worth(catalog(*usual, {"price": 110}))[0, PRICE, :-1]
    after = facet_worth(catalog(*usual, {"price": 9_999_999}))[0, PRICE, :-1]
    assert after == pytest.approx(before) and before[0] - before[-1] > 0.7


def test_a_difference_that_hardly_matters_stays_small():
    cheap, dear = facet_worth(catalog({"price": 100}, {"price": 101}))[0, PRICE]
    assert 0 < cheap - dear < 0.06


def test_a_target_is_best_and_either_side_of_it_is_alike():
    low, ideal, high = facet_worth(catalog(*({"volume": v} for v in (1, 1.5, 2))))[0, VOLUME]
    assert ideal > low == high


def test_an_unknown_value_is_neither_zero_nor_an_advantage():
    known = [{"price": 10 * step, "power": step} for step in range(1, 10)]
    for *others, unknown in facet_worth(catalog(*known, {}))[0, [PRICE, POWER]]:
        assert min(others) < unknown < np.median(others)


def test_two_reviews_are_neutral_and_opinions_count_by_size():
    said = ([5, 5], [1, 1], [], [5] * 30, [5] * 29 + [4], [1] * 30)
    products = catalog(*({"said": {"noise": scores}} for scores in said))
    *too_few, best, nearly, worst = facet_worth(products)[1, NOISE]
    assert too_few == [0.5] * 3
    assert 0 < best - nearly < 0.02 and nearly - worst > 0.4


def test_betters_equal_a_naive_search():
    products, _ = random_catalog(0, products=60, domain=KETTLES, reviews_each=1)
    found = {
        (products.ids[better], worse)
        for row, worse in enumerate(products.ids)
        for better in betters(products, row)
    }
    ids = products.ids
    assert found and found == {(a, b) for a in ids for b in ids if dominates(products, a, b)}


@pytest.mark.parametrize("with_themes", [False, True])
def test_distances_equal_a_naive_sum(with_themes):
    products, _ = random_catalog(2, products=12)
    themes = np.linalg.qr(np.random.default_rng(0).random((12, 3)))[0]
    themes /= np.linalg.norm(themes, axis=1, keepdims=True)
    worths, keys, brands = facet_worth(products), products.domain.keys, products.choices["brand"]
    valued = products.has_values.sum() - 1

    def naive(row):
        total = near.BRAND * (brands[row] != brands[0])
        total += sum(
            near.OTHER_CHOICE * (v[row] != v[0])
            for k, v in products.choices.items()
            if k != "brand"
        )
        for column, key in enumerate(keys):
            counts = {"zoom": 0.4, "screen": 0}.get(key, 1)
            values, (of_value, of_opinion) = (
                products.values[[0, row], column],
                worths[:, column, [0, row]],
            )
            gap = np.diff(np.log2(values) if key == "price" else of_value)[0]
            gap = [gap, near.UNKNOWN_GAP, 0][np.isnan(values).sum()]
            weight = near.DOUBLE_PRICE if key == "price" else near.VALUES / valued
            total += counts * products.has_values[column] * weight * gap**2
            total += with_themes * counts * near.OPINIONS / len(keys) * np.diff(of_opinion)[0] ** 2
        return total + with_themes * near.THEMES * (1 - themes[0] @ themes[row])

    found = near.distances(products, 0, {"zoom": 0.4, "screen": 0}, themes if with_themes else None)
    assert found == pytest.approx([naive(row) for row in range(12)], abs=1e-5)


def test_themes_tell_kinds_apart_by_their_reviews_or_else_their_listings():
    listings = [f"Arvo {kind} kettle" for kind in ("travel", "family") for _ in range(4)]
    said = ["Folds flat in my suitcase, abroad.", "Enough tea for six people."]
    reviews = [[text] * 20 * bool(n) for text in said for n in range(4)]
    themes = find_themes(listings, reviews, ["Arvo"])
    assert ((themes @ themes.T > 0) == np.kron(np.eye(2), np.ones((4, 4)))).all()
    assert not find_themes(["a", "b"], [[], []]).any()


def test_a_product_of_which_little_is_known_leads_only_if_nothing_else_can():
    full = {"price": 50, "power": 2, "volume": 1, "said": {"noise": [4, 4, 4]}}
    products = catalog(full, full, full, full | {"said": {}}, {"price": 5}, {})
    for first, leaders in [(0, [0, 1, 2]), (3, [3]), (4, [4]), (5, [5])]:
        among = np.arange(6) >= first
        assert np.flatnonzero(fit_to_lead(products, among, with_reviews=True)).tolist() == leaders


def test_what_is_remembered_of_a_catalog_does_not_keep_it_alive():
    products, _ = random_catalog(0)
    assert worth(products) is worth(products)
    alive = weakref.ref(products)
    del products
    gc.collect()
    assert alive() is None
