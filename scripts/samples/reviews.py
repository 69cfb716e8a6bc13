"""Reviews in prose, from buyers who each care about a few things."""

import datetime
import re
from collections.abc import Iterator
from random import Random

from critiquing.domain import Domain
from scripts.samples.products import Product, Recipe

LAST_DAY = datetime.date(2026, 12, 1)
CHOICE = re.compile(r"\{([^{}]*)\}")
JOINS = {True: [". ", ". ", ". Also, ", ", and "], False: [". ", ", but ", ". Then again, "]}


def invent_reviews(
    products: list[Product], recipe: Recipe, prose: Recipe, domain: Domain, chance: Random
) -> Iterator[dict[str, object]]:
    phrases = prose["features"] | recipe["features"]
    for product in products:
        for _ in range(min(70, round(chance.lognormvariate(2.85, 0.55)))):
            buyer = recipe["buyers"][chance.choice(product.series["buyers"])]
            mood = chance.gauss(0.45, 0.25)
            likes = {
                key: product.quality[key] + mood + chance.gauss(0, 0.5) > 0
                for key in chance.sample(domain.keys, len(domain.keys))
                if product.specifications.get(key) != "no"
            }
            remarks = [
                (key, liked)
                for key, liked in likes.items()
                for odds in ((0.85, 0.35) if key in buyer["cares"] else (0.2,))
                if chance.random() < odds
            ]
            votes = [
                (1 if liked else -1.2) * (1 if key in buyer["cares"] else 0.5)
                for key, liked in remarks
            ]
            verdict = 3.2 + 2.8 * sum(votes) / (len(votes) + 1) + chance.gauss(0, 0.45)
            stars = max(1, min(5, round(verdict)))
            tone = "good" if stars > 3 else "bad" if stars < 3 else "mixed"
            parts = [
                chance.choice(buyer["openings"] + prose["openings"]) * (chance.random() < 0.7),
                _body(remarks, phrases, chance),
                chance.choice(prose["closings"][tone]) * (not remarks or chance.random() < 0.6),
            ]
            yield {
                "product": product.id,
                "rating": stars,
                "title": _spell(chance.choice(prose["titles"][tone]), domain, chance),
                "text": _spell(" ".join(filter(None, parts)), domain, chance),
                "date": LAST_DAY - datetime.timedelta(chance.randrange(700)),
            }


def _body(remarks: list[tuple[str, bool]], phrases: Recipe, chance: Random) -> str:
    text, used, was_liked, join = "", set(), True, ". "
    for key, liked in remarks:
        options = phrases[key]["good" if liked else "bad"]
        phrase = chance.choice([option for option in options if option not in used])
        used.add(phrase)
        if text:
            join = chance.choice(JOINS[liked == was_liked]) if join == ". " else ". "
            text += join
        text, was_liked = text + phrase, liked
    return text and f"{text}."


def _spell(pattern: str, domain: Domain, chance: Random) -> str:
    """Settle each {this|that}, innermost first, and capitalise the sentences."""
    text = pattern.replace("NOUN", domain.noun)
    while CHOICE.search(text):
        text = CHOICE.sub(lambda match: chance.choice(match[1].split("|")), text)
    return re.sub(r"(^|[.!] )[a-z]", lambda match: match[0].upper(), text)
