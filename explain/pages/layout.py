"""Which products a page shows, and under which headings."""

import numpy as np

from critiquing.products import FEWEST_REVIEWS, Products
from critiquing.ranking.order import best, fit_to_lead
from critiquing.types import Bools, Ints
from explain.categories import RULES
from explain.categories.titles import title
from explain.categories.tradeoffs import Alternatives, all_tradeoffs
from explain.pages.obstacles import closest, obstacles
from explain.ranking import Ranking
from explain.turns import Category, Page
from explain.weights import nearest_kind

RUNNERS_UP = 3  # are on the page whatever else is
PANNED = 3  # stars, under which a product is no alternative while others fill the page


def lay_out(ranking: Ranking) -> Page:
    products, settings, state = ranking.products, ranking.settings, ranking.state
    matches = int(np.count_nonzero(ranking.meets))
    near_misses = None if matches else closest(ranking, min(settings.k, 1 + settings.z))
    rows = _leaders(ranking) if near_misses is None else near_misses
    size = min(settings.k, len(rows))
    if anchored := state.anchor is not None and state.anchor not in state.dismissed:
        anchor = products.row(state.anchor or "")
        rows = np.append(anchor, rows[rows != anchor])
        size = min(settings.k, len(rows))
    ids = [products.ids[row] for row in rows]

    categories: tuple[Category, ...] = ()
    chose: list[str] = []
    rivals_first = anchored and state.reference.product == state.anchor
    if matches and settings.layout == "categories":
        rivals = min(RUNNERS_UP * rivals_first, size - 1)
        categories = _categories(ranking, rows[0], rows[1 + rivals :], size - 1 - rivals)
    grouped = {ids[0], *(p for each in categories for p in each.products)} if ids else set()
    places = size - len(grouped)
    if matches and settings.layout == "categories" and settings.reviewers_chose:
        kept = grouped.union(ids[: 1 + RUNNERS_UP])
        chose = _reviewers_picks(ranking, rows, kept, size - len(kept))
    others = [each for each in ids if each not in grouped and each not in chose]
    return Page(
        weights=dict(zip(products.domain.keys, ranking.weights.tolist(), strict=True)),
        kind=nearest_kind(ranking.snapshot, settings, state, ranking.weights),
        matches=matches,
        obstacles=() if near_misses is None else obstacles(ranking, near_misses),
        top=ids[0] if ids else None,
        categories=categories,
        reviewers_chose=tuple(chose),
        others=tuple(others[: places - len(chose)]),
        others_first=rivals_first,
    )


def _leaders(ranking: Ranking) -> Ints:
    """The top candidate's row, then those of the best other matches."""
    products, settings, among = ranking.products, ranking.settings, ranking.meets
    if settings.candidates == "recommender" and settings.rank_with_reviews:
        liked = _best_liked(ranking, among, settings.k)
        among = np.isin(np.arange(len(products)), liked)
    priorities = ranking.priorities if settings.priorities_lead else []
    may_lead = fit_to_lead(products, among, settings.rank_with_reviews, priorities)
    top = best(products, ranking.scores, may_lead, 1)
    if settings.priorities_lead and settings.rank_with_reviews:
        decent = among & ~_panned(products)
        among = decent if np.count_nonzero(decent) >= settings.k else among
    rows = best(products, ranking.scores, among, ranking.considered)
    return np.append(top, rows[rows != top])


def _panned(products: Products) -> Bools:
    return products.opinions.stars < PANNED


def _best_liked(ranking: Ranking, among: Bools, count: int) -> Ints:
    """The recommender's best rows. Its ties, as within a family, go to the better score."""
    rows, liking = np.flatnonzero(among), ranking.liking
    if len(rows) > count:
        rows = rows[liking[rows] >= np.partition(liking[rows], -count)[-count]]
    return rows[np.lexsort((-ranking.scores[rows], -liking[rows]))][:count]


def _categories(ranking: Ranking, top: int, rows: Ints, places: int) -> tuple[Category, ...]:
    products, settings = ranking.products, ranking.settings
    alternatives = Alternatives(
        *(products, top, rows, ranking.utility[rows], ranking.weights),
        *(settings.shows_opinions, places, settings.m, settings.z),
    )
    found = []
    for columns, members in RULES[settings.rule].select(alternatives):
        tradeoffs = tuple(all_tradeoffs(products)[column] for column in columns)
        ids = tuple(products.ids[row] for row in rows[members])
        found.append(
            Category(title=title(products.domain, tradeoffs), tradeoffs=tradeoffs, products=ids)
        )
    return tuple(found)


def _reviewers_picks(ranking: Ranking, leaders: Ints, shown: set[str], count: int) -> list[str]:
    """One match from each of the best liked families that the page does not have yet."""
    products = ranking.products
    if count <= 0 or not ranking.settings.rank_with_reviews:
        return []
    among = ranking.meets & (products.opinions.satisfied >= FEWEST_REVIEWS) & ~_panned(products)
    if ranking.state.reference.product:
        among &= np.isin(np.arange(len(products)), leaders[: 2 * ranking.settings.k])
    among &= ~np.isin(products.family, products.family[[products.row(each) for each in shown]])
    rows = _best_liked(ranking, among, ranking.considered + count)
    _, firsts = np.unique(products.family[rows], return_index=True)
    return [products.ids[row] for row in rows[np.sort(firsts)[:count]]]
