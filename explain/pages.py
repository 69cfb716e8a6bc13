"""What a state shows."""

import numpy as np

from critiquing.preferences import Bound, Facet
from critiquing.ranking.matching import every
from critiquing.ranking.order import best, fit_to_lead
from critiquing.types import Bools, Floats, Ints
from explain.categories import categorize
from explain.fit import Fit
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import Category, Obstacle, Page, State
from explain.weights import effective_weights, nearest_kind

SCORE_AS_TIE_BREAK = 1e-3


def compose(
    snapshot: Snapshot, settings: Settings, state: State, dropped: tuple[Bound, ...], seed: int
) -> Page:
    """Rank the products and group the best of them."""
    products = snapshot.products
    weights = effective_weights(snapshot, settings, state, seed)
    fit = Fit(snapshot, settings, state, weights)
    matches = int(np.count_nonzero(fit.meets))
    categories: tuple[Category, ...] = ()
    if matches:
        anchor = None if state.anchor is None else products.row(state.anchor)
        rows = _shown(fit, fit.scores, fit.meets, settings.k, anchor)
        if settings.interface != "list":
            others = rows[1:]
            categories = categorize(
                products, settings, rows[0], others, weights, fit.utility[others]
            )
    else:
        rows = _closest(fit, min(settings.k, 1 + settings.z))
    ids = [products.ids[row] for row in rows]
    grouped = {product for category in categories for product in category.products}
    return Page(
        weights=dict(zip(products.domain.keys, weights.tolist(), strict=True)),
        kind=nearest_kind(snapshot, settings, state, weights),
        matches=matches,
        obstacles=() if matches else _obstacles(fit, rows),
        dropped=dropped,
        top=ids[0] if ids else None,
        categories=categories,
        others=tuple(product for product in ids[1:] if product not in grouped),
    )


def _shown(fit: Fit, scores: Floats, among: Bools, count: int, top: int | None = None) -> Ints:
    """The top candidate's row, then those of the best others."""
    if top is None or not among[top]:
        leaders = fit_to_lead(fit.products, among, fit.settings.rank_with_reviews)
        top = best(fit.products, scores, leaders, 1)[0]
    rows = best(fit.products, scores, among, count)
    return np.append(top, rows[rows != top])[:count]


def _closest(fit: Fit, count: int) -> Ints:
    """With no match, miss a critique rather than a stated limit, and miss it by little."""
    sieve = fit.sieve
    among = sieve.allowed if sieve.allowed.any() else sieve.in_play
    nearness = sieve.nearness(fit.bounds) + SCORE_AS_TIE_BREAK * fit.scores
    return best(fit.products, nearness, among, count)


def _obstacles(fit: Fit, closest: Ints) -> tuple[Obstacle, ...]:
    """Each wish that alone is in the way or, failing that, all that the closest product misses."""
    sieve = fit.sieve
    tests = sieve.tests(fit.bounds)

    def obstacle(facet: Facet) -> Obstacle:
        key, on = facet
        if frees := sieve.matches([bound for bound in fit.bounds if bound.facet != facet]).sum():
            return Obstacle(feature=key, on=on, frees=int(frees), keep_stated=True)
        freed = every(sieve.in_play, (tests[other] for other in tests if other != facet))
        return Obstacle(feature=key, on=on, frees=int(freed.sum()))

    hidden = every(~sieve.in_play, tests.values())
    dismissals = Obstacle(feature=None, on="value", frees=int(hidden.sum()))
    if freeing := [each for each in (*map(obstacle, tests), dismissals) if each.frees]:
        return tuple(sorted(freeing, key=lambda each: (not each.keep_stated, -each.frees)))
    if not len(closest):
        return (dismissals,)
    product = fit.products.ids[closest[0]]
    unmet = [facet for facet, passes in sieve.tests().items() if not passes[closest[0]]]
    return tuple(
        Obstacle(feature=key, on=on, frees=0, keep_stated=(key, on) not in unmet)
        for key, on in fit.unmet(product)
    )
