"""Products whose price follows their specifications, and whose strengths cost something."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

from critiquing.domain import Domain

Recipe = dict[str, Any]


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    brand: str
    series: Recipe
    specifications: dict[str, Any]
    quality: dict[str, float]  # what its owners will find, about -1 to 1 for each feature


def invent_products(recipe: Recipe, domain: Domain, chance: Random) -> list[Product]:
    habits = {
        brand: {key: chance.gauss(0, 0.25) for key in domain.keys} for brand in recipe["brands"]
    }
    kinds = [series for series in recipe["series"] for _ in range(series["count"])]
    numbers = chance.sample(range(10, 100), 90) * 3
    products = []
    for place, series in enumerate(kinds):
        brand = chance.choice(list(recipe["brands"]))
        levels = _levels(series, chance)
        specifications = {
            key: options[round(levels[key] * (len(options) - 1))]
            for key, options in series["options"].items()
        }
        markup = recipe["brands"][brand] * chance.lognormvariate(0, 0.07)
        worth = sum(share * levels[key] for key, share in series["price_follows"].items())
        low, high = series["price"]
        price = math.ceil(low * (high / low) ** worth * markup / 10) * 10 - 1
        earned = {key: level - 0.5 for key, level in levels.items()}
        earned |= {"weight": 0.5 - levels["weight"], "price": 3 * (1 - markup)}
        quality = {
            key: series["quality"].get(key, 0)
            + 0.6 * earned.get(key, worth - 0.5)
            + habits[brand][key]
            + chance.gauss(0, 0.4)
            for key in domain.keys
        }
        name = f"{brand} {series['name']} {series['name'][0]}{numbers[place]}0"
        specifications = {"price": f"${price}"} | specifications
        product_id = f"{domain.noun[0]}{place + 1:03}"
        products.append(Product(product_id, name, brand, series, specifications, quality))
    return products


def _levels(series: Recipe, chance: Random) -> dict[str, float]:
    """How far along its options each specification lies, from 0 to 1."""
    grade = chance.random()
    levels = {key: 0.4 * grade + 0.6 * chance.random() for key in series["options"]}
    bulk = sum(share * levels[key] for key, share in series["weight_follows"].items())
    return levels | {"weight": 0.75 * bulk + 0.25 * chance.random()}
