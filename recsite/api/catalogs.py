"""What anyone may read of a listed catalog."""

import datetime
import math
from typing import Annotated, Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from critiquing.domain import PRICE
from recsite.api.gate import foreign_origin
from recsite.api.replies import Paged, Paging, Refused, answers, blaming
from recsite.catalog import evidence
from recsite.catalog.models import Catalog
from recsite.embedding.skus import product_with, sku_of
from recsite.shop.context import ShopContext
from recsite.shop.formatting import Card, formatter_of
from recsite.shop.forms.fields import LONGEST_SEARCH
from recsite.shop.presenters.parts.opinions import opinions_of
from recsite.shop.presenters.parts.verdict import verdict

MOST_FOUND = 500

router = Router(tags=["catalogs"])


class Listed(BaseModel):
    slug: str
    name: str
    source: str
    date: datetime.date | None
    currency: str
    fictional: bool


class Feature(BaseModel):
    key: str
    label: str
    help: str
    unit: str
    direction: str | None = Field(description="Which values are better; null if it has none")
    lowest: float | None
    highest: float | None
    choices: dict[str, int] = Field(description="For one such as brand: products with each value")


class Described(Listed):
    noun: str
    products: int
    reviews: int
    features: list[Feature]
    kinds: list[str] = Field(description="Of buyer. `preferences.kind` is a place in this list.")


class Summary(BaseModel):
    id: str = Field(description="What actions call it")
    sku: str = Field(description="The owner's own or, if the file has none, the id")
    name: str
    url: str = Field(description="At the seller")
    picture: str
    price: float | None
    in_stock: bool
    stars: float | None
    reviews: int
    values: dict[str, float | str] = Field(description="The known ones, by feature. Yes is 1.")
    texts: dict[str, str] = Field(description="The same as pages print them")


class Opinion(BaseModel):
    feature: str
    label: str
    score: float | None = Field(description="From 1 to 5; null with too few reviews")
    typical: float
    positive: int
    negative: int


class Claim(BaseModel):
    key: str = Field(description="The `feature` whose reviews back it")
    label: str
    positive: int
    negative: int
    value: str = Field(description="Where the claim is a poor value, and no opinion")
    quotation: str


class Rival(BaseModel):
    kind: str
    product: Summary
    gains: str
    losses: str


class Verdict(BaseModel):
    praised: list[Claim]
    faulted: list[Claim]
    uses: list[Claim]
    elsewhere: list[Claim] = Field(description="Whoever cares about these should look elsewhere")
    rivals: list[Rival]


class Product(Summary):
    opinions: list[Opinion]
    verdict: Verdict | None = Field(description="Null where the reviews say too little")
    bullets: list[str]


class Search(Paging):
    q: Annotated[str, Field(max_length=LONGEST_SEARCH, description="Words of a name")] = ""


def listed(slug: str) -> ShopContext:
    if not (catalog := Catalog.objects.visible_to(AnonymousUser()).filter(slug=slug).first()):
        raise Refused(404, "slug", "There is no such catalog, or it is private.")
    formatter = formatter_of(catalog.published_id or 0)
    return ShopContext(catalog, formatter, formatter.snapshot.settings, None)


def summary_of(shop: ShopContext, product: str) -> dict[str, Any]:
    card, products = shop.formatter.card(product), shop.formatter.products
    numbers = zip(products.domain.keys, products.values[card.row].tolist(), strict=True)
    values: dict[str, Any] = {key: value for key, value in numbers if not math.isnan(value)}
    chosen = {key: names[card.row] for key, names in products.choices.items() if names[card.row]}
    return {
        "id": product,
        "sku": sku_of(shop.formatter.snapshot, product),
        "in_stock": card.in_stock,
        "name": card.name,
        "url": card.url,
        "picture": shop.picture_of(product),
        "price": values.get(PRICE),
        "stars": float(card.stars) if card.stars else None,
        "reviews": int(products.opinions.reviews[card.row]),
        "values": values | chosen,
        "texts": card.values,
    }


@router.get("/catalogs", response=answers({200: Paged[Listed]}))
def list_catalogs(request: HttpRequest, paging: Query[Paging]) -> Any:
    catalogs = Catalog.objects.visible_to(AnonymousUser()).order_by("slug")
    if origin := foreign_origin(request):
        catalogs = catalogs.filter(origins__address=origin)
    return paging.of(list(catalogs.values(*Listed.model_fields)[paging.part]), catalogs.count())


@router.get("/catalogs/{slug}", response=answers({200: Described}))
def describe_a_catalog(request: HttpRequest, slug: str) -> Described:
    shop = listed(slug)
    formatter = shop.formatter
    features = [
        Feature(
            **feature.model_dump(include={"label", "help", "unit", "direction"}),
            key=key,
            lowest=formatter.quartiles.get(key, [None])[0],
            highest=formatter.quartiles.get(key, [None])[-1],
            choices=formatter.choices.get(key, {}),
        )
        for key, feature in formatter.domain.features.items()
    ]
    return Described(
        **{name: getattr(shop.catalog, name) for name in Listed.model_fields},
        noun=formatter.domain.noun,
        products=len(formatter.products),
        reviews=formatter.snapshot.review_count,
        features=features,
        kinds=[kind.name for kind in shop.kinds],
    )


@router.get("/catalogs/{slug}/products", response=answers({200: Paged[Summary]}))
def list_products(request: HttpRequest, slug: str, search: Query[Search]) -> Any:
    shop = listed(slug)
    ids = shop.formatter.products.ids
    if search.q.strip():
        ids = [ids[row] for row in shop.formatter.names.find(search.q, MOST_FOUND)]
    return search.of([summary_of(shop, each) for each in ids[search.part]], len(ids))


@router.get("/catalogs/{slug}/products/{path:sku}", response=answers({200: Product}))
def describe_a_product(request: HttpRequest, slug: str, sku: str) -> Product:
    """By its id or SKU, or by that of any variant or listing that was merged into it."""
    shop = listed(slug)
    snapshot = shop.formatter.snapshot
    with blaming("sku", 404):
        card = shop.formatter.card(product_with(snapshot, sku))
    opinions = [
        Opinion(
            feature=key,
            label=heard.label,
            score=float(heard.score) if heard.known else None,
            typical=float(heard.usual),
            positive=heard.positive,
            negative=heard.negative,
        )
        for key, heard in opinions_of(shop, card, snapshot.domain.keys).items()
    ]
    bullets = evidence.bullets(snapshot, card.id)
    return Product(
        **summary_of(shop, card.id),
        opinions=opinions,
        bullets=bullets,
        verdict=_verdict(shop, card),
    )


def _verdict(shop: ShopContext, card: Card) -> Verdict | None:
    if not (parts := verdict(shop, card)):
        return None
    rivals = [each | {"product": summary_of(shop, each["card"].id)} for each in parts["rivals"]]
    return Verdict.model_validate(parts | {"rivals": rivals}, from_attributes=True)
