"""What the real catalogs are held to, for the tests and the benchmark alike."""

import numpy as np

from critiquing.preferences import Preferences
from explain.actions import Start
from explain.conversation import advance
from explain.settings import Settings
from tests.explain.generated import random_preferences
from tests.explain.promises import check_page


def first_turns(snapshot, settings, count=200, limits=True, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        preferences = random_preferences(random, snapshot.products)
        if not limits:
            preferences = Preferences(weights=preferences.weights)
        yield advance(snapshot, settings, None, Start(preferences=preferences))


def check_random_pages(snapshot, rule, count=200):
    """Fails on an untrue title or a broken limit. Gives the number of claims checked."""
    settings, claims = Settings(rule=rule), 0
    for turn in first_turns(snapshot, settings, count):
        check_page(snapshot.products, settings, turn)
        claims += sum(len(each.tradeoffs) * len(each.products) for each in turn.page.categories)
    return claims


def category_figures(snapshot, rule, count=200):
    """With no limit set: products in categories, features in a title, pages with an opinion."""
    pages = [turn.page for turn in first_turns(snapshot, Settings(rule=rule), count, limits=False)]
    titles = [[category.tradeoffs for category in page.categories] for page in pages]
    return (
        np.mean([len(page.shown) - 1 - len(page.others) for page in pages]),
        np.mean([len({each.feature for each in title}) for page in titles for title in page]),
        np.mean([any(each.on == "opinion" for title in page for each in title) for page in titles]),
    )
