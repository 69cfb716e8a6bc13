"""A few cameras, with reviews written out in full."""

import numpy as np

from critiquing.domain import load_domain
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from explain.needs.index import ReviewIndex
from explain.needs.others import OtherProducts
from explain.snapshot import Snapshot, Wording

CAMERAS, LAPTOPS = load_domain("cameras"), load_domain("laptops")
PLAIN = [(5, "I like it a lot, and it takes pictures.")] * 12
BIRDS, NO_BIRDS = (5, "Wonderful for birds."), (2, "Useless for birds.")
DIM, NOT_DIM = (5, "Excellent in low light."), (5, "Lovely, but terrible in low light.")
UNITS = {
    "resolution": {"mp": 1, "megapixels": 1},
    "zoom": {"x": 1},
    "screen": {"in": 1, "inch": 1, '"': 1},
    "memory": {"gb": 1},
    "storage": {"gb": 1, "tb": 1024},
}


def worded(domain, currency, weights, rows):
    """Each row is a name, values by key, and reviews as stars and text."""
    names, facts, written = zip(*rows, strict=True)
    said = [(row, *review) for row, each in enumerate(written) for review in each]
    product, stars, texts = map(np.array, zip(*said, strict=True))
    silent = np.zeros((len(said), len(domain.keys)), int)
    reviews = Reviews(product, stars * 1.0, silent * 1.0, silent, np.arange(len(said)))
    facts = [each | {"brand": name.split()[0]} for name, each in zip(names, facts, strict=True)]
    products = Products(
        domain,
        [name.split()[-1] for name in names],
        np.array([[each.get(key, np.nan) for key in domain.keys] for each in facts], float),
        {key: [each.get(key, "") for each in facts] for key in domain.choice_keys},
        Opinions.of(reviews, len(names)),
        np.arange(len(names)),
    )
    own = OtherProducts(products, names).left_out(texts.tolist(), product)
    index = ReviewIndex.of(own, product, reviews.stars, np.arange(len(said)))
    wording = Wording(names, currency, UNITS | {"weight": weights})
    return Snapshot.of(products, reviews).worded(index, wording)


def cameras():
    def camera(name, price, zoom, weight, kind, reviews):
        values = {"price": price, "zoom": zoom, "weight": weight, "screen": 3}
        values["resolution"] = 24 if kind == "SLR" else 16
        return name, values | {"waterproof": kind == "tough", "camera_type": kind}, PLAIN + reviews

    return worded(
        CAMERAS,
        "USD",
        {"g": 1, "kg": 1000},
        [
            camera("Sony Snapper W100", 100, 5, 120, "compact", [NO_BIRDS] * 4 + [NOT_DIM] * 9),
            camera("Sony Snapper W200", 180, 8, 160, "compact", [NO_BIRDS] * 4 + [NOT_DIM] * 9),
            camera("Canon Diver T30", 250, 4, 220, "tough", [NOT_DIM] * 9),
            camera("Canon Reach SX50", 400, 50, 600, "superzoom", [BIRDS] * 45 + [NOT_DIM] * 9),
            camera("Nikon D700", 900, 3, 800, "SLR", [DIM] * 20 + [BIRDS] * 3),
            camera("Nikon D800", 1800, 3, 900, "SLR", [DIM] * 20 + [BIRDS] * 3),
        ],
    )


def laptops():
    def laptop(name, price, memory, storage, kind):
        values = {"price": price, "memory": memory, "storage": storage, "processor": 6}
        return name, values | {"screen": 14, "weight": 1.5, "laptop_type": kind}, PLAIN

    rows = [
        laptop("HP A1", 25_000, 8, 256, "Notebook"),
        laptop("Dell B2", 150_000, 16, 1024, "gaming"),
    ]
    return worded(LAPTOPS, "INR", {"kg": 1, "g": 0.001}, rows)


def reviewed(domain, texts):
    """Two products, each with all of these reviews."""
    reviews = [(5, text) for text in texts]
    rows = [(f"Arvo {city}1", {"city": city}, reviews) for city in ("Seattle", "Amsterdam")]
    return worded(load_domain(domain), "USD", {}, rows)
