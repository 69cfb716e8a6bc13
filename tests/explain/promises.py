"""What every page promises, checked one product at a time with no help from the code under test."""

import math
from itertools import combinations

HAIR = 1e-7


def level(products, product, key, on):
    place = products.row(product), products.domain.column(key)
    if on == "value":
        return float(products.values[place])
    return float(products.opinions.mean[place]) if products.opinions.count[place] >= 3 else math.nan


def advantage(products, product, other, key, on):
    """How much better the product is than the other. NaN if either is unknown."""
    feature = products.domain.features[key]
    ours, theirs = level(products, product, key, on), level(products, other, key, on)
    if on == "value" and feature.direction == "target":
        return abs(theirs - feature.target) - abs(ours - feature.target)
    return theirs - ours if on == "value" and feature.direction == "less" else ours - theirs


def is_true(products, rule, product, top, tradeoff):
    key, on = tradeoff.feature, tradeoff.on
    margin = advantage(products, product, top, key, on) * (1 if tradeoff.better else -1)
    if rule == "published" or not margin > 0:
        return margin > 0
    if on == "opinion":
        errors = products.opinions.error[:, products.domain.column(key)]
        return margin > 1.43 * math.hypot(errors[products.row(product)], errors[products.row(top)])
    feature = products.domain.features[key]
    return margin + HAIR >= max(feature.step, feature.step_share * level(products, top, key, on))


def meets(products, product, preferences, bounds=()):
    for bound in (*preferences.limits, *bounds):
        found = level(products, product, bound.feature, bound.on)
        if bound.low is not None and not found >= bound.low - HAIR:
            return False
        if bound.high is not None and not found <= bound.high + HAIR:
            return False
    chosen = {key: names[products.row(product)] for key, names in products.choices.items()}
    return all(chosen[key] in names for key, names in preferences.required.items()) and not any(
        chosen[key] in names for key, names in preferences.ruled_out.items()
    )


def dominates(products, product, other):
    margins = []
    for key in products.domain.keys:
        for on in ("value", "opinion"):
            if not all(math.isnan(level(products, each, key, on)) for each in (product, other)):
                margins.append(advantage(products, product, other, key, on))
                if not margins[-1] >= 0:
                    return False
    return any(margins)


def check_page(products, settings, turn):
    state, page = turn.state, turn.page
    matching = {
        product
        for product in products.ids
        if product not in state.dismissed
        and meets(products, product, state.preferences, state.bounds)
    }
    assert page.matches == len(matching)
    assert all(1 <= weight <= 5 for weight in page.weights.values())
    assert not set(page.shown) & set(state.dismissed)
    if not matching:
        assert page.obstacles and not page.categories
        assert page.shown or len(state.dismissed) == len(products)
        return
    assert set(page.shown) <= matching and len(page.shown) == min(settings.k, len(matching))
    candidates = page.shown if settings.candidates == "recommender" else matching
    if math.isnan(level(products, page.top, "price", "value")):
        assert all(math.isnan(level(products, each, "price", "value")) for each in candidates)
    assert not any(dominates(products, each, page.top) for each in candidates)
    _check_notes(products, settings, page)
    for ranked in (page.others, *(category.products for category in page.categories)):
        assert not any(dominates(products, later, each) for each, later in combinations(ranked, 2))
    _check_categories(products, settings, page)


def _check_notes(products, settings, page):
    assert set(page.notes) == set(page.shown)
    for product, notes in page.notes.items():
        for tradeoff in notes.comparison.tradeoffs if notes.comparison else ():
            assert settings.shows_opinions or tradeoff.on == "value"
            assert is_true(products, "default", product, notes.comparison.against, tradeoff)
    assert set(page.endorsements) == set(page.reviewers_chose)
    assert not page.reviewers_chose or (settings.rank_with_reviews and settings.interface != "list")
    for count, key in page.endorsements.values():
        assert count > 0 and (settings.shows_opinions or key is None)


def _check_categories(products, settings, page):
    assert len(page.categories) <= (0 if settings.interface == "list" else settings.m)
    assert len({category.title for category in page.categories}) == len(page.categories)
    for category in page.categories:
        assert 1 <= len(category.products) <= settings.z and len(category.tradeoffs) <= 4
        assert any(tradeoff.better for tradeoff in category.tradeoffs)
        for tradeoff in category.tradeoffs:
            assert settings.shows_opinions or tradeoff.on == "value"
            assert products.domain.features[tradeoff.feature].label in category.title
            for product in category.products:
                assert is_true(products, settings.rule, product, page.top, tradeoff)
    if settings.rule == "default":
        grouped = sum(len(category.products) for category in page.categories)
        assert 1 + grouped + len(page.reviewers_chose) + len(page.others) == len(page.shown)
        assert all(len(each.products) >= min(2, settings.z) for each in page.categories)
        gains = [{t.feature for t in each.tradeoffs if t.better} for each in page.categories]
        assert not any(one & other for one, other in combinations(gains, 2))
