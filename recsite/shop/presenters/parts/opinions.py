"""What reviewers think of a product. All of it is empty where opinions are hidden."""

from collections.abc import Iterable
from typing import NamedTuple

from recsite.shop.context import ShopContext
from recsite.shop.formatting import Card

LIKED, DISLIKED = 3.5, 3.0
SOLID = 10  # reviews; fewer are thin evidence


class OpinionSummary(NamedTuple):
    """The reviews of one product on one feature. Its score is the one measure that pages give."""

    key: str
    label: str
    known: bool  # whether there are enough reviews to go by
    score: str  # of 5; the fewer the reviews, the nearer to `usual`
    usual: str
    positive: int
    negative: int
    total: int
    tone: str
    thin: bool


def opinions_of(shop: ShopContext, card: Card, keys: Iterable[str]) -> dict[str, OpinionSummary]:
    if not shop.shows_opinions:
        return {}
    formatter, found = shop.formatter, {}
    opinions = formatter.products.opinions
    for key in keys:
        place = card.row, formatter.domain.column(key)
        score, total = round(float(opinions.mean[place]), 1), int(opinions.count[place])
        found[key] = OpinionSummary(
            key=key,
            label=formatter.subjects[key],
            known=bool(opinions.known[place]),
            score=f"{score:.1f}",
            usual=f"{opinions.typical[place[1]]:.1f}",
            positive=int(opinions.positive[place]),
            negative=int(opinions.negative[place]),
            total=total,
            tone="liked" if score >= LIKED else "disliked" if score < DISLIKED else "mixed",
            thin=total < SOLID,
        )
    return found
