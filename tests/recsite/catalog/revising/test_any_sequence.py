"""After any updates, corrections and reverts, a catalog is what plain dictionaries say it is."""

import copy
import random
from dataclasses import dataclass, field

import pytest

from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.storage import inventories
from tests.recsite.catalog.importers.imports import as_csv
from tests.recsite.catalog.owner import Owner, run

pytestmark = pytest.mark.django_db

STEPS = 14
# The colours of a model are one product, unless their zooms differ.
NAMES = {
    f"{n}{colour[0]}": f"Arvo Z{n}0 Camera ({colour})" for n in "123" for colour in ("Red", "Blue")
}
CELLS = {"price": ["", "100", "120", "150"], "zoom": ["5", "5", "5", "10"], "stock": ["yes", "no"]}


@dataclass
class Naive:
    listings: dict = field(default_factory=dict)  # the cells of each
    reviews: dict = field(default_factory=dict)  # by id: a listing, and a text
    corrections: dict = field(default_factory=dict)

    def products(self):
        """Sets of listings."""
        same = {}
        for key, cells in self.listings.items():
            same.setdefault((key[0], cells["zoom"]), set()).add(key)
        return list(same.values())


def random_upload(rng, naive):
    """Apply one to `naive`, and give its arguments."""
    keys = rng.sample(sorted(NAMES), rng.randint(2, 6))
    is_whole = not set(keys) <= naive.listings.keys()
    columns = ["name", *CELLS] if is_whole else rng.sample(sorted(CELLS), rng.randint(1, 2))
    rows = {
        key: {name: rng.choice(CELLS.get(name, [NAMES[key]])) for name in columns} for key in keys
    }
    options = ["--yes", "--domain=cameras", "--no-mining"]
    if rng.random() < 0.2:
        options.append("--drop-missing")
        naive.listings = {key: cells for key, cells in naive.listings.items() if key in keys}
    for key, cells in rows.items():
        naive.listings[key] = naive.listings.get(key, {}) | cells
    reviews = {f"{key} {rng.randrange(2)}": (key, f"Text {rng.random()}") for key in keys[:2]}
    naive.reviews |= reviews
    return (
        as_csv([["id", *columns], *([key, *cells.values()] for key, cells in rows.items())]),
        as_csv(
            [["review id", "product", "text"], *([key, *each] for key, each in reviews.items())]
        ),
        *options,
    )


def check(owner, naive):
    snapshot, table, reviews = owner.snapshot, owner.table(), owner.reviews()
    stored = snapshot_listings(owner)
    hidden = {key.target for key in naive.corrections if key.kind == "hide"}
    assert sorted(map(sorted, stored.values())) == sorted(map(sorted, naive.products()))
    assert table.keys() == stored.keys() - hidden
    for key, row in table.items():
        listings = {each: naive.listings[each] for each in stored[key]}
        best = min((not each["price"], each["stock"] == "no") for each in listings.values())
        prices = {
            name: each["price"]
            for name, each in listings.items()
            if (not each["price"], each["stock"] == "no") == best
        }
        corrected = naive.corrections.get(Subject("value", key, "price"))
        assert row["price"] in (
            [f"{corrected:g}"] if corrected else [prices[key]] if key in prices else prices.values()
        )
        assert {row["zoom"]} == {each["zoom"] for each in listings.values()}
        in_stock = any(each["stock"] == "yes" for each in listings.values())
        assert snapshot.products.in_stock[snapshot.products.row(key)] == in_stock
        own = {text for listing, text in naive.reviews.values() if listing in listings}
        of_the_gone = {
            text
            for listing, text in naive.reviews.values()
            if listing not in naive.listings and listing[0] == key[0]
        }
        assert own <= set(reviews.get(key, ())) <= own | of_the_gone


def snapshot_listings(owner):
    products = inventories.load(owner.catalog.published).products
    return {product.id: set(product.listings) for product in products}


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_gives_what_its_listings_and_corrections_imply(tmp_path, seed):
    rng, owner, naive = random.Random(seed), Owner(tmp_path), Naive()
    earlier, ids = {}, {}  # what each publication implies; and the last one's products
    for step in range(STEPS):
        action = rng.choice(["upload"] * 3 + ["correct", "revert"]) if step > 1 else "upload"
        if action == "revert" and owner.catalog.published.previous:
            naive = copy.deepcopy(earlier[owner.catalog.published.previous])
            run("revert_catalog", "cams")
        elif action == "correct":
            key = rng.choice([key for key in ids if key[0] != "1"] or ["none"])
            subject, value = rng.choice(
                [(Subject("value", key, "price"), 77.0), (Subject("hide", key), True)]
            )
            if subject.kind == "value" or (len(owner.table()) > 2 and not naive.corrections):
                naive.corrections[subject] = value
                owner.correct({subject: value})
        else:
            upload = random_upload(rng, naive)
            owner.upload(*upload)
            published = owner.catalog.published_id
            assert owner.upload(*upload)["unchanged"] and owner.catalog.published_id == published
            for key, listings in snapshot_listings(owner).items():
                assert listings not in ids.values() or ids.get(key) == listings
        check(owner, naive)
        earlier[owner.catalog.published_id], ids = copy.deepcopy(naive), snapshot_listings(owner)
