"""When nothing matches: what comes closest, and which wishes are in the way."""

from collections.abc import Callable

import numpy as np

from critiquing.preferences import Facet
from critiquing.ranking.matching import every, within
from critiquing.ranking.order import best
from critiquing.types import Bools, Ints
from explain.ranking import Ranking
from explain.turns import Obstacle

SCORE_AS_TIE_BREAK = 1e-3


def closest(ranking: Ranking, count: int) -> Ints:
    """Miss a critique rather than a stated limit, and miss it by little."""
    sieve = ranking.sieve
    among = sieve.allowed if sieve.allowed.any() else sieve.in_play
    nearness = sieve.nearness(ranking.state.bounds) + SCORE_AS_TIE_BREAK * ranking.scores
    return best(ranking.products, nearness, among, count)


def obstacles(ranking: Ranking, nearest: Ints) -> tuple[Obstacle, ...]:
    """Each wish that alone is in the way or, failing that, all that the closest product misses."""
    sieve, bounds = ranking.sieve, ranking.state.bounds
    tests = sieve.tests(bounds)
    critiques: dict[Facet, Bools] = {}
    for bound in bounds:
        critiques[bound.facet] = within(ranking.products, bound) & critiques.get(bound.facet, True)
    by_critique, by_any = _freed(sieve.allowed, critiques), _freed(sieve.in_play, tests)

    def obstacle(facet: Facet) -> Obstacle:
        key, on = facet
        if frees := by_critique(facet):
            return Obstacle(feature=key, on=on, frees=frees, keep_stated=True)
        return Obstacle(feature=key, on=on, frees=by_any(facet))

    hidden = every(ranking.products.in_stock & ~sieve.in_play, tests.values())
    dismissals = Obstacle(feature=None, on="value", frees=int(hidden.sum()))
    if freeing := [each for each in (*map(obstacle, tests), dismissals) if each.frees]:
        return tuple(sorted(freeing, key=lambda each: (not each.keep_stated, -each.frees)))
    if not len(nearest):
        return (dismissals,)
    unmet = [facet for facet, passes in sieve.tests().items() if not passes[nearest[0]]]
    return tuple(
        Obstacle(feature=key, on=on, frees=0, keep_stated=(key, on) not in unmet)
        for key, on in ranking.unmet(nearest[0])
    )


def _freed(among: Bools, tests: dict[Facet, Bools]) -> Callable[[Facet], int]:
    """Counts the products that pass every test but that of one facet."""
    failures = np.zeros(len(among), int)
    for passes in tests.values():
        failures += ~passes
    return lambda facet: int((among & (failures == ~tests.get(facet, np.True_))).sum())
