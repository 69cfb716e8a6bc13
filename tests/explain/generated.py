"""Random catalogs, preferences and actions, as arrays and records."""

from functools import cache

import numpy as np

from critiquing.critiques import Wish
from critiquing.domain import load_domain
from critiquing.preferences import Bound, Preferences
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from explain.actions import ChooseCategory, Critique, Dismiss, Relax, Restate, Shortlist, Widen
from explain.pages.options import options
from explain.ranking import Ranking
from explain.snapshot import Snapshot

BRANDS = ("Alder", "Birch", "Cedar", "")
TASTES = 4
built_in_domain = cache(load_domain)


def random_catalog(
    seed, products=60, reviews_each=20, domain="cameras", unknown=0.15, identical=False
):
    """Products and their reviews. `domain` is a built-in name or a Domain."""
    random = np.random.default_rng(seed)
    domain = built_in_domain(domain) if isinstance(domain, str) else domain
    features = [domain.features[key] for key in domain.keys]
    values = np.column_stack([_values(random, feature, products) for feature in features])
    values[random.random(values.shape) < unknown] = np.nan
    reviews = _reviews(random, 1 if identical else products, reviews_each, len(features))
    opinions = Opinions.of(reviews, products)
    family = np.arange(products)
    if identical:
        family = np.zeros(products, dtype=int)
        values = values[family]
        shared = {
            name: array[family] for name, array in vars(opinions).items() if name != "typical"
        }
        opinions = Opinions(typical=opinions.typical, **shared)
    choices = {key: random.choice(BRANDS, products).tolist() for key in domain.choice_keys}
    ids = [f"p{row}" for row in range(products)]
    return Products(domain, ids, values, choices, opinions, family), reviews


def random_snapshot(seed, **shape):
    """A snapshot of `random_catalog`, whose recommenders are fitted when first asked for."""
    return Snapshot.of(*random_catalog(seed, **shape))


def ranking_of(snapshot, settings, turn):
    return Ranking(snapshot, settings, turn.state, turn.page.weights)


def all_options(ranking, product):
    row = ranking.products.row(product)
    return [each for key in ranking.products.domain.keys for each in options(ranking, row, key)]


def random_preferences(random, products):
    """Up to four weights and two limits, and now and then a brand."""
    keys = products.domain.keys
    stated = random.permutation(keys)[: random.integers(5)].tolist()
    limits = []
    for column in random.permutation(np.flatnonzero(products.has_values))[: random.integers(3)]:
        known = products.values[:, column][~np.isnan(products.values[:, column])]
        end = "high" if products.domain.features[keys[column]].direction == "less" else "low"
        limits.append(Bound(feature=keys[column], **{end: float(random.choice(known))}))
    brands = {"required": {}, "ruled_out": {}}
    for key in products.domain.choice_keys:
        if (name := str(random.choice(products.choices[key]))) and random.random() < 0.2:
            brands[random.choice(list(brands))][key] = (name,)
    weights = {key: int(random.integers(1, 6)) for key in stated}
    return Preferences(weights=weights, limits=limits, **brands)


def random_action(random, snapshot, settings, turn):
    """Something that a shopper could do on this page."""
    page, draw = turn.page, random.random()
    if page.obstacles and draw < 0.6:
        return page.obstacles[0].remedy
    if page.top is None or draw < 0.1:
        return Restate(preferences=random_preferences(random, snapshot.products))
    product = str(random.choice(page.shown))
    if draw < 0.2:
        return (Dismiss if draw < 0.16 else Shortlist)(product=product)
    if draw < 0.25 and turn.state.bounds:
        return Relax(feature=turn.state.bounds[0].feature, on=turn.state.bounds[0].on)
    if draw < 0.28 and turn.state.reference.product:
        return Widen()
    if draw < 0.5 and page.categories:
        return ChooseCategory(index=int(random.integers(len(page.categories))))
    offered = all_options(ranking_of(snapshot, settings, turn), product)
    picked: dict[str, Wish] = {}
    for place in random.integers(len(offered), size=random.integers(1, 3)):
        picked[offered[place].wish.feature] = offered[place].wish
    return Critique(product=product, wishes=tuple(picked.values()))


def _values(random, feature, count):
    if feature.direction is None:
        return np.full(count, np.nan)
    if feature.direction == "yes_no":
        return (random.random(count) < 0.3).astype(float)
    low, high = feature.range or (1, 100)
    low = max(low, high / 1000) if high < 1e5 else 50
    return np.exp(random.uniform(np.log(low), np.log(min(high, 40 * low)), count)).round(1)


def _reviews(random, products, each, features):
    popularity = random.lognormal(size=products)
    count = products * each
    product = random.choice(products, count, p=popularity / popularity.sum())
    quality = random.normal(3.6, 0.7, (products, features))
    attention = 3 * random.dirichlet(np.full(features, 0.5), TASTES)
    mentions = random.poisson(attention[random.integers(TASTES, size=count)])
    said = random.normal(quality[product], 1).clip(1, 5)
    opinions = np.where(mentions > 0, said, 0)
    leaning = np.where(mentions > 0, said - 3, 0).sum(axis=1)
    stars = random.normal(3.5 + 0.5 * leaning, 0.6).round().clip(1, 5)
    return Reviews(product, stars, opinions, mentions, np.arange(count))
