"""What the real catalogs are held to, for the tests and the benchmark alike."""

import re
from collections import Counter

import numpy as np
from scipy.stats import rankdata

from critiquing.critiques import improvement
from critiquing.facets import level, merits
from critiquing.preferences import Bound, Preferences
from explain.actions import Critique, Start
from explain.conversation import advance
from explain.settings import Settings
from tests.explain.generated import random_preferences
from tests.explain.promises import check_page, meets

LARGE_SENSOR = r"\bD?SLR\b|interchangeable|mirrorless|APS|full.frame|four.thirds|\b[DFC]X.format"


def check_random_pages(snapshot, rule, count=200):
    """Fails on an untrue title or a broken limit. Gives the number of claims checked."""
    settings, claims, random = Settings(rule=rule), 0, np.random.default_rng(0)
    for _ in range(count):
        start = Start(preferences=random_preferences(random, snapshot.products))
        turn = advance(snapshot, settings, None, start)
        check_page(snapshot.products, settings, turn)
        claims += sum(len(each.tradeoffs) * len(each.products) for each in turn.page.categories)
    return claims


def shoppers(products, seed, count=200):
    """Each ticks one to three priorities, and two in three have a budget."""
    random, prices = np.random.default_rng(seed), level(products, "price", "value")
    for _ in range(count):
        ticked = random.permutation(products.domain.keys)[: random.integers(1, 4)].tolist()
        budget = Bound(feature="price", high=np.nanquantile(prices, random.uniform(0.25, 0.95)))
        limits = [budget] if random.random() < 2 / 3 else []
        yield Preferences(weights=dict.fromkeys(ticked, 5), limits=limits)


def first_turns(snapshot, settings, seed=0, count=200):
    return [
        advance(snapshot, settings, None, Start(preferences=preferences))
        for preferences in shoppers(snapshot.products, seed, count)
    ]


def percentiles(products):
    """(P, F) the mean of a value's and an opinion's percentile. The unknown is in the middle."""
    merit = merits(products)
    known = (~np.isnan(merit)).sum(axis=2, keepdims=True)
    ranks = (rankdata(merit, axis=2, nan_policy="omit") - 0.5) / np.maximum(known, 1)
    values, opinions = np.nan_to_num(ranks, nan=0.5)
    return np.where(products.has_values[:, None], (values + opinions) / 2, opinions).T


def listening(products, turns):
    """The share of tops among the five best on the priorities, distinct tops, and the commonest."""
    standing, good = percentiles(products), []
    for turn in turns:
        stated = turn.state.preferences
        judged = standing[:, [products.domain.column(key) for key in stated.weights]].mean(axis=1)
        matching = [meets(products, product, stated) for product in products.ids]
        good.append((judged[matching] > judged[products.row(turn.page.top)]).sum() < 5)
    tops = Counter(turn.page.top for turn in turns)
    return np.mean(good), len(tops), max(tops.values()) / len(turns)


def directions(turns):
    """Of pages with 25 matches: four new gains, a better opinion, and a category of one."""

    def figures(page):
        gains = [{t.feature for t in each.tradeoffs if t.better} for each in page.categories]
        new = sum(bool(own - set().union(*gains[:place])) for place, own in enumerate(gains))
        named = [tradeoff for each in page.categories for tradeoff in each.tradeoffs]
        return (
            new == 4,
            any(each.better and each.on == "opinion" for each in named),
            any(len(each.products) == 1 for each in page.categories),
        )

    return np.mean([figures(turn.page) for turn in turns if turn.page.matches >= 25], axis=0)


def same_under_random(snapshot, settings, turns):
    """Of pages with 75 matches, the share that stays when the recommender draws lots."""
    by_lot, shares = settings.model_copy(update={"recommender": "random"}), []
    for turn in (turn for turn in turns if turn.page.matches >= 75):
        other = advance(snapshot, by_lot, None, Start(preferences=turn.state.preferences))
        shares.append(len(set(turn.page.shown) & set(other.page.shown)) / len(turn.page.shown))
    return np.mean(shares)


def cheaper_than(snapshot, settings, product):
    turn = advance(snapshot, settings, None, Start(product=product))
    cheaper = Critique(product=product, wishes=[improvement("price", "value")])
    return advance(snapshot, settings, turn, cheaper).page


def distinct_cheaper_answers(snapshot, settings):
    """For each start above the median price."""
    products = snapshot.products
    prices = level(products, "price", "value")
    dearer = [products.ids[row] for row in np.flatnonzero(prices > np.nanmedian(prices))]
    return len({cheaper_than(snapshot, settings, each).top for each in dearer}) / len(dearer)


def of_the_kind(products, listings):
    """Laptops with a graphics card, or cameras whose listing, given by id, has a large sensor."""
    if "graphics" in products.domain.keys:
        return {
            products.ids[row] for row in np.flatnonzero(level(products, "graphics", "value") > 0)
        }
    return {each for each, text in listings.items() if re.search(LARGE_SENSOR, text, re.I)}


def kind_kept(snapshot, settings, kind):
    """Of the products of a kind with a cheaper one of it, those that "cheaper" leads to one."""
    products = snapshot.products
    price = {each: level(products, "price", "value")[products.row(each)] for each in kind}
    starts = [each for each in kind if any(other <= 0.95 * price[each] for other in price.values())]
    return sum(cheaper_than(snapshot, settings, each).top in kind for each in starts), len(starts)
