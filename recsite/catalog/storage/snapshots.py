"""Published catalogs, loaded once in each process."""

import datetime
import math
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from django.templatetags.static import static

from critiquing import reviewers
from critiquing.domain import Domain
from critiquing.products import Opinions, Products
from critiquing.reviewers import Recommender
from critiquing.reviews import Reviews
from critiquing.types import Floats, InputError
from explain.needs.index import ReviewIndex
from explain.settings import PRESETS, Settings
from explain.snapshot import Snapshot, Wording
from recsite.catalog.importers.cells.units import Units
from recsite.catalog.models import FORMAT, Catalog, Product, StoredSnapshot
from recsite.catalog.stems import index_of
from recsite.catalog.storage import files
from recsite.catalog.themes import themes_of

MOST_SNAPSHOTS = 32
MOST_PRODUCTS = 120_000  # over all the snapshots in memory
REMOTE = ("http://", "https://")


class ProductInfo(NamedTuple):
    """What a page needs to show a product, beside its arrays."""

    id: str
    name: str
    labels: dict[str, str]
    url: str
    picture: str

    def picture_address(self, remote: bool) -> str:
        """Empty if there is no picture, or if it is on another host and that is not allowed."""
        if self.picture.lower().startswith(REMOTE):
            return self.picture if remote else ""
        return self.picture and static(self.picture)


@dataclass(frozen=True, eq=False)
class CatalogSnapshot(Snapshot):
    """A snapshot with what only the site knows of it: names, reviews and a description."""

    id: int
    catalog_id: int
    dataset_id: int
    info: dict[str, ProductInfo]  # in the order of the product axis
    settings: Settings  # what an ordinary visit starts with
    fingerprint: str
    review_count: int
    source: str
    date: datetime.date | None
    currency: str
    fictional: bool

    @property
    def domain(self) -> Domain:
        return self.products.domain

    @property
    def mined(self) -> bool:
        """Whether it has opinions, be they only its reviewers' marks."""
        return bool(self.fingerprint or self.products.opinions.count.any())

    @cached_property
    def reviews(self) -> Reviews:
        """Each review once, on its family. They are large: pages should not keep them."""
        return read_reviews(self.dataset_id)

    @cached_property
    def index(self) -> ReviewIndex:
        return index_of(self.catalog_id, self.dataset_id, self.products)

    @cached_property
    def wording(self) -> Wording:
        units = {key: Units(feature).factors for key, feature in self.domain.features.items()}
        return Wording([each.name for each in self.info.values()], self.currency, units)

    @cached_property
    def themes(self) -> Floats:
        return themes_of(self.catalog_id, self.dataset_id, self.products)


def _places(snapshot: CatalogSnapshot) -> int:
    """A large snapshot takes several of the cache's places, and a huge one takes them all."""
    return min(MOST_SNAPSHOTS, math.ceil(MOST_SNAPSHOTS * len(snapshot.info) / MOST_PRODUCTS))


_cache: LRUCache[object, CatalogSnapshot] = LRUCache(MOST_SNAPSHOTS, _places)


@cached(_cache, condition=threading.Condition())
def load(snapshot_id: int) -> CatalogSnapshot:
    """A snapshot, with no query if it is in memory. Reading one holds up no other."""
    return _read(StoredSnapshot.objects.get(pk=snapshot_id))


def of_dataset(dataset_id: int) -> CatalogSnapshot:
    """Its snapshots differ only in their descriptions."""
    return load(StoredSnapshot.objects.filter(dataset_id=dataset_id).latest("created").pk)


def published(slug: str) -> CatalogSnapshot:
    """What a catalog shows now."""
    catalogs = Catalog.objects.filter(published__isnull=False)
    if snapshot_id := catalogs.filter(slug=slug).values_list("published", flat=True).first():
        return load(snapshot_id)
    others = ", ".join(catalogs.order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"The catalogs are: {others}." if others else "Make one with import_catalog."
    raise InputError(f"There is no catalog {slug!r}. {hint}")


def specifications(
    snapshot: CatalogSnapshot, product_ids: Iterable[str]
) -> dict[str, dict[str, str]]:
    """For each product, its listing's columns that are no feature, by label. One query."""
    rows = [snapshot.products.row(key) for key in product_ids]
    products = Product.objects.filter(dataset_id=snapshot.dataset_id, row__in=rows)
    return {key: dict(pairs) for key, pairs in products.values_list("key", "specifications")}


def dump_domain(domain: Domain) -> str:
    return domain.model_dump_json(exclude_defaults=True)


def read_reviews(dataset_id: int) -> Reviews:
    arrays = dict(files.load_arrays(dataset_id, "reviews"))
    arrays["mentions"] = arrays["mentions"].astype(np.int32)
    return Reviews(**arrays)


def save_reviews(dataset_id: int, reviews: Reviews) -> None:
    arrays = vars(reviews) | {"mentions": reviews.mentions.astype(np.uint8)}
    files.save_arrays(dataset_id, "reviews", arrays)


def save_products(dataset_id: int, products: Products) -> None:
    arrays = {"values": products.values, "family": products.family, "in_stock": products.in_stock}
    for name in Opinions.__dataclass_fields__:
        arrays[f"opinions.{name}"] = getattr(products.opinions, name)
    for key, values in products.choices.items():
        distinct = {value: code for code, value in enumerate(dict.fromkeys(values))}
        arrays[f"choices.{key}"] = np.array(list(distinct), str)
        arrays[f"chosen.{key}"] = np.array([distinct[value] for value in values])
    files.save_arrays(dataset_id, "products", arrays)


def _read(stored: StoredSnapshot) -> CatalogSnapshot:
    if stored.format > FORMAT:
        raise InputError("This catalog was published by a later release of Recsite. Upgrade.")
    rows = Product.objects.filter(dataset_id=stored.dataset_id).order_by("row")
    info = {
        fields[0]: ProductInfo(*fields)
        for fields in rows.values_list("key", "name", "labels", "url", "picture")
    }
    domain = Domain.model_validate_json(stored.domain)
    arrays = files.load_arrays(stored.dataset_id, "products")
    products = Products(
        domain=domain,
        ids=tuple(info),
        values=arrays["values"],
        choices={
            key: tuple(arrays[f"choices.{key}"].astype(object)[arrays[f"chosen.{key}"]])
            for key in domain.choice_keys
        },
        opinions=_read_opinions(stored.dataset_id, arrays),
        family=arrays["family"],
        in_stock=arrays.get("in_stock", np.ones(len(info), bool)),
    )
    return CatalogSnapshot(
        id=stored.id,
        catalog_id=stored.catalog_id,
        dataset_id=stored.dataset_id,
        products=products,
        recommender=_Recommenders(stored.dataset_id, products),
        info=info,
        settings=PRESETS[stored.preset],
        fingerprint=stored.fingerprint,
        review_count=stored.review_count,
        source=stored.source,
        date=stored.date,
        currency=stored.currency,
        fictional=stored.fictional,
    )


def _read_opinions(dataset_id: int, arrays: files.Arrays) -> Opinions:
    stored = {
        name.removeprefix("opinions."): arrays[name]
        for name in arrays
        if name.startswith("opinions.")
    }
    if "satisfied" not in stored:  # format 1 has only the reviews of each family to count from
        family, most = arrays["family"], stored["reviews"]
        counted = Opinions.of(read_reviews(dataset_id), len(family))
        stored["satisfied"] = np.minimum(counted.satisfied[family], most)
        stored["satisfied_mentions"] = np.minimum(counted.satisfied_mentions[family], most[:, None])
    stored.setdefault("average", stored["mean"])  # which format 1's published rule compared
    return Opinions(**stored)


def fit_and_save(dataset_id: int, method: str, products: Products, reviews: Reviews) -> None:
    fitted = reviewers.fit(method, products, reviews)
    files.save_arrays(dataset_id, f"model.{method}", fitted.arrays())


class _Recommenders:
    """A snapshot's methods. Every process uses the first fit of each that was stored."""

    def __init__(self, dataset_id: int, products: Products) -> None:
        self._dataset_id, self._products = dataset_id, products
        self._restored: dict[str, Recommender] = {}
        self._lock = threading.Lock()

    def __call__(self, method: str) -> Recommender:
        if method not in self._restored:
            with self._lock:
                if method not in self._restored:
                    self._restored[method] = self._restore(method)
        return self._restored[method]

    def _restore(self, method: str) -> Recommender:
        dataset_id, role = self._dataset_id, f"model.{method}"
        if not files.find(role, dataset_id=dataset_id):
            fit_and_save(dataset_id, method, self._products, read_reviews(dataset_id))
        return reviewers.restore(method, self._products, dict(files.load_arrays(dataset_id, role)))
