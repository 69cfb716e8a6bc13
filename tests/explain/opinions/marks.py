"""Hotel guests' own stars per aspect, as a check on the sides that are read from their words."""

import csv
from statistics import fmean

REPORTED_CITY = "Barcelona"  # the other two are for tuning
COLUMNS = {
    "price": "value_rating",
    "rooms": "rooms_rating",
    "location": "location_rating",
    "cleanliness": "cleanliness_rating",
    "service": "service_rating",
}


def hotel_reviews(folder, part):
    def rows(name):
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    reported = {row["id"] for row in rows("products.csv") if row["city"] == REPORTED_CITY}
    return [
        row for row in rows("reviews.csv") if (row["product_id"] in reported) == (part == "report")
    ]


def against_marks(engine, reviews):
    """The share of "against" from guests who marked 4 or 5, and of marks of 1 or 2 found."""
    pairs = []
    for review, found in zip(reviews, engine.mine([row["text"] for row in reviews]), strict=True):
        scores = engine.summarise(found, float(review["rating"]))
        pairs += [
            (key in scores and scores[key][0] < 3, int(review[column]))
            for key, column in COLUMNS.items()
            if review[column]
        ]
    wrong = fmean(mark >= 4 for is_against, mark in pairs if is_against)
    return wrong, fmean(is_against for is_against, mark in pairs if mark <= 2)
