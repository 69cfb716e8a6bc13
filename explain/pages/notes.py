"""What a page says of its products. A turn stores it, so that the page can be drawn as it was."""

from collections.abc import Sequence

import numpy as np

from critiquing.facets import levels
from critiquing.types import Ints
from explain.categories.tradeoffs import differences
from explain.pages.breakdown import breakdown
from explain.pages.complaints import complaints
from explain.pages.options import quick_options
from explain.ranking import Ranking
from explain.turns import Comparison, Endorsement, Notes, Page

MOST_STANDOUTS = 3
NOTABLE = 0.1  # of a feature's points, over or under a typical product's
LEAST_POINTS = 1


def annotate(ranking: Ranking, page: Page) -> Page:
    """Add the notes to a page that is laid out."""
    if page.top is None:
        return page
    products, reference = ranking.products, ranking.state.reference.product
    others = page.shown[1:]
    notes = {page.top: headline(ranking, page.top, None if reference == page.top else reference)}
    notes |= zip(others, notes_on(ranking, others, page.top), strict=True)
    endorsements = {
        each: _endorsement(ranking, products.row(each)) for each in page.reviewers_chose
    }
    quick = quick_options(ranking, products.row(page.top)) if page.matches else ()
    return page.model_copy(update={"notes": notes, "endorsements": endorsements, "quick": quick})


def outcome(ranking: Ranking, page: Page, chosen: str) -> Notes:
    """The choice beside the first top candidate or, if it is that, beside the runner-up."""
    rivals = (ranking.state.first_top, *page.shown)
    return headline(ranking, chosen, next((p for p in rivals if p not in (None, chosen)), None))


def notes_on(ranking: Ranking, ids: Sequence[str], against: str | None = None) -> list[Notes]:
    products, with_opinions = ranking.products, ranking.settings.shows_opinions
    rows = np.array([products.row(product) for product in ids], dtype=int)
    comparisons = [None] * len(ids) if against is None else _comparisons(ranking, rows, against)
    flagged = complaints(products, rows) if with_opinions else [()] * len(ids)
    return [
        Notes(comparison=comparison, misses=ranking.unmet(row), complaints=found)
        for row, comparison, found in zip(rows.tolist(), comparisons, flagged, strict=True)
    ]


def headline(ranking: Ranking, product: str, against: str | None = None) -> Notes:
    """The notes on a product that heads a page."""
    row = ranking.products.row(product)
    features = breakdown(ranking, row).features
    notable = [
        each for each in features if abs(each.edge) >= max(LEAST_POINTS, NOTABLE * each.most)
    ]
    more = {
        "strengths": tuple(each.feature for each in notable if each.edge > 0)[:MOST_STANDOUTS],
        "weaknesses": tuple(e.feature for e in notable[::-1] if e.edge < 0)[:MOST_STANDOUTS],
        "unknown": _unknown_priorities(ranking, row),
    }
    return notes_on(ranking, [product], against)[0].model_copy(update=more)


def _comparisons(ranking: Ranking, rows: Ints, against: str) -> list[Comparison]:
    products, with_opinions = ranking.products, ranking.settings.shows_opinions
    other, keys = products.row(against), np.array(products.domain.keys)
    lacks = np.isnan(levels(products)[:, :, rows]) & ~np.isnan(levels(products)[:, :, [other]])
    return [
        Comparison(
            against=against,
            tradeoffs=tradeoffs,
            unstated=keys[lacks[0, :, place] & products.has_values].tolist(),
            unreviewed=keys[lacks[1, :, place] & with_opinions].tolist(),
        )
        for place, tradeoffs in enumerate(differences(products, other, rows, with_opinions))
    ]


def _unknown_priorities(ranking: Ranking, row: int) -> dict[str, int]:
    domain, with_opinions = ranking.products.domain, ranking.settings.shows_opinions
    found = {}
    for column in ranking.priorities:
        key = domain.keys[column]
        known = np.logical_or.reduce(
            ~np.isnan(levels(ranking.products)[: 1 + with_opinions, column])
        )
        if not known[row] and (with_opinions or domain.features[key].direction):
            found[key] = int(np.count_nonzero(known & ranking.meets))
    return found


def _endorsement(ranking: Ranking, row: int) -> Endorsement:
    """Where opinions may be seen, by the priority that most of its satisfied reviewers share."""
    opinions, columns = ranking.products.opinions, ranking.priorities
    counts = opinions.satisfied_mentions[row, columns]
    if not ranking.settings.shows_opinions or not counts.any():
        return Endorsement(int(opinions.satisfied[row]), None)
    return Endorsement(int(counts.max()), ranking.products.domain.keys[columns[counts.argmax()]])
