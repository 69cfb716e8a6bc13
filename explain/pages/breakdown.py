"""Where a product's score comes from."""

from dataclasses import dataclass

import numpy as np

from critiquing.cache import cached
from critiquing.facets import ASPECTS, levels
from critiquing.preferences import Aspect
from critiquing.products import Products
from critiquing.ranking.utility import aspect_shares, facet_worth
from critiquing.types import Floats
from explain.ranking import Ranking

POINTS = 100


@dataclass(frozen=True)
class Contribution:
    """What one feature's value and opinion add to a score."""

    feature: str
    points: float
    most: float  # what a perfect product would get
    typical: float  # what the catalog's average product gets
    edge: float  # points over that, from what is known: a stand-in is no ground for a claim
    known: dict[Aspect, bool]  # for each aspect that counts


@dataclass(frozen=True)
class Breakdown:
    """A score out of 100. The features' points, `resemblance` and `undisclosed` add up to it."""

    total: float
    features: list[Contribution]  # from the one that lifts it most to the one that holds it back
    resemblance: float
    undisclosed: float  # where opinions may not be seen, all that comes from them
    most_undisclosed: float


def breakdown(ranking: Ranking, row: int) -> Breakdown:
    products, settings = ranking.products, ranking.settings
    most = aspect_shares(products, settings.alpha, settings.rank_with_reviews) * ranking.shares
    most *= POINTS * (1 - ranking.resemblance_share)
    points, typical = most * facet_worth(products)[:, :, row], most * _typical_worth(products)
    known = ~np.isnan(levels(products)[:, :, row])
    seen = slice(1 + settings.shows_opinions)
    sums = np.array([points, most, typical, (points - typical) * known])[:, seen].sum(axis=1)
    features = [
        Contribution(
            key,
            *sums[:, column].tolist(),  # type: ignore[call-arg]
            {on: bool(known[a, column]) for a, on in enumerate(ASPECTS[seen]) if most[a, column]},
        )
        for column, key in enumerate(products.domain.keys)
        if most[seen, column].any()
    ]
    total = POINTS * float(ranking.scores[row])
    return Breakdown(
        total,
        sorted(features, key=lambda each: -each.edge),
        resemblance=max(0.0, round(total - points.sum(), 6)),
        undisclosed=float(points.sum() - points[seen].sum()),
        most_undisclosed=float(most.sum() - most[seen].sum()),
    )


@cached()
def _typical_worth(products: Products) -> Floats:
    return facet_worth(products).mean(axis=2)
