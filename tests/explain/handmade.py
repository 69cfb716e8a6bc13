"""Tiny catalogs written out in full, for tests with exact answers."""

import numpy as np

from critiquing.critiques import Wish
from critiquing.domain import parse_domain
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from explain.actions import Critique, Start
from explain.conversation import advance
from explain.settings import Settings
from explain.snapshot import Snapshot

KETTLES = parse_domain("""
name = "kettles"
noun = "kettle"
[features]
price = { label = "price", direction = "less", step = 5, less = "cheaper", more = "pricier" }
power = { label = "power", direction = "more", step = 0.2, step_share = 0.05 }
volume = { label = "volume", direction = "target", target = 1.5, unit = "l", step = 0.1 }
cordless = { label = "cordless base", direction = "yes_no" }
noise = { label = "noise" }
brand = { label = "brand", direction = "choice" }
""")


def kettles(**described):
    """Each product is a dict of values, `brand`, and `said`: {feature: a score per review}."""
    keys = KETTLES.keys
    values = np.array([[each.get(key, np.nan) for key in keys] for each in described.values()])
    said = [
        (row, keys.index(key), score)
        for row, each in enumerate(described.values())
        for key, scores in each.get("said", {}).items()
        for score in scores
    ]
    product, column, score = np.array(said, dtype=int).reshape(-1, 3).T
    mentions = np.eye(len(keys), dtype=int)[column]
    opinions = mentions * score[:, None].astype(float)
    reviews = Reviews(product, score.astype(float), opinions, mentions, np.arange(len(said)))
    products = Products(
        KETTLES,
        list(described),
        values.astype(float),
        {"brand": [each.get("brand", "") for each in described.values()]},
        Opinions.of(reviews, len(values)),
        np.arange(len(values)),
    )
    return Snapshot.of(products, reviews)


def shelf():
    """Power costs money. Only `quiet` and `loud` have enough reviews."""
    return kettles(
        cheap={"price": 20, "power": 1.0, "volume": 1.0, "cordless": 0, "brand": "Alder"},
        quiet={
            "price": 40,
            "power": 2.0,
            "volume": 1.5,
            "cordless": 1,
            "said": {"noise": [5] * 12},
        },
        loud={"price": 60, "power": 2.5, "volume": 1.8, "cordless": 1, "said": {"noise": [1] * 12}},
        strong={"price": 90, "power": 3.0, "volume": 2.2, "cordless": 0, "brand": "Birch"},
        vague={"said": {"noise": [5, 5]}, "brand": "Birch"},
    )


def talk(snapshot, *actions, **settings):
    """The turn after these actions. The first need not be a `Start`."""
    turn = None
    for action in actions if actions and isinstance(actions[0], Start) else (Start(), *actions):
        turn = advance(snapshot, Settings(**settings), turn, action)
    return turn


def critique(product, amount=None, **moves):
    wishes = [Wish(feature=key, move=move, amount=amount) for key, move in moves.items()]
    return Critique(product=product, wishes=wishes)
