"""One product with no visit: its public page, and its verdict on its owner's own page."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotFound
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import RFC3986_SUBDELIMS
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator, get_text_list
from django.views.decorators.http import require_safe

from critiquing.domain import PRICE
from critiquing.types import InputError
from explain.actions import Critique, Start
from explain.conversation import advance
from recsite.accounts.throttle import creates_visitors
from recsite.catalog import topics
from recsite.catalog.models import Catalog
from recsite.embedding.sitemaps import site_address
from recsite.embedding.skus import product_with, sku_of
from recsite.shop import access, visits
from recsite.shop.context import ShopContext
from recsite.shop.formatting import BRAND, Card, formatter_of
from recsite.shop.forms.buttons import read_action, token_of
from recsite.shop.forms.fields import UNREADABLE
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.offers import buttons
from recsite.shop.presenters.parts.opinions import opinions_of
from recsite.shop.presenters.parts.verdict import verdict
from recsite.shop.views.responses import explains_refusals, respond, see_other
from recsite.shop.views.steps import reads_or_posts

QUOTATIONS = 3  # on each feature
LONGEST_DESCRIPTION = 160
# So that no text can close the script element that holds it.
JSON_ESCAPES = {ord(sign): f"\\u{ord(sign):04X}" for sign in "<>&"}


@require_safe
@access.public
def public_page(request: HttpRequest, slug: str, sku: str) -> HttpResponse:
    catalog = get_object_or_404(Catalog.objects.visible_to(AnonymousUser()), slug=slug)
    shop, card = _find(catalog, sku)
    if card.id != sku:
        return redirect("embedding:product", slug, card.id)
    formatter, site = shop.formatter, site_address(request)
    judged, picture = _verdict(shop, card), shop.picture_of(card.id)
    uses = [each.key for part in ("uses", "elsewhere") for each in judged.get(part, ())]
    topical = replace(shop, formatter=formatter.with_topics(uses))
    heard = opinions_of(topical, card, topical.formatter.domain.keys).values()
    known = sorted((each for each in heard if each.known), key=lambda each: -each.total)
    said = topics.quotations(formatter.snapshot, card.id, [e.key for e in known], QUOTATIONS)
    description, address = _description(card, judged), site + _address(shop, card)
    picture_address = site + picture if picture.startswith("/") else picture
    values = {
        "card": card,
        "offer": {"picture": picture},
        "verdict": judged,
        "facts": [(formatter.labels[k], text) for k, text in card.values.items() if k != PRICE],
        "evidence": [(each, said[each.key]) for each in known],
        "description": description,
        "canonical": address,
        "linked_data": _linked_data(shop, card, address, description, picture_address),
    }
    response = render(request, "embedding/product.html", shop.values() | values)
    if catalog.fictional:
        response["X-Robots-Tag"] = "noindex"
    if shop.remote_pictures:
        response._csp_update = {"img-src": ["https:", "http:"]}  # type: ignore[attr-defined]
    return response


@reads_or_posts
@creates_visitors
@explains_refusals
def in_a_frame(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    """A critique of the product begins a visit, as if the shopper had started from it."""
    try:
        shop, card = _find(catalog, request.GET["sku"])
    except Http404:  # with no script to give its size, the frame takes no room on the page
        return HttpResponseNotFound("The catalog has no such SKU.", content_type="text/plain")
    snapshot, start = shop.formatter.snapshot, Start(product=card.id)
    if request.method == "POST":
        action = read_action(request.POST, shop.formatter)
        if not isinstance(action, Critique):
            raise InputError(UNREADABLE)
        exportable = not request.session.get("opted_out")
        token = token_of(request, action, card.id)
        first = visits.begin(snapshot.id, shop.settings, start, token, exportable)
        access.grant(request, first.visit)
        step, _ = visits.act(first.visit, first, action, visits.digest(token))
        return see_other(step.get_absolute_url())
    at = shop.at(advance(snapshot, shop.settings, None, start), None, ())
    values = {
        "card": card,
        "verdict": _verdict(shop, card, links_to_sellers=True),
        "quick": buttons(at, card, at.turn.page.quick),
    }
    return respond(request, shop, Presentation("embedding/one_product.html", values, Event()))


def _find(catalog: Catalog, sku: str) -> tuple[ShopContext, Card]:
    formatter = formatter_of(catalog.published_id or 0)
    try:
        card = formatter.card(product_with(formatter.snapshot, sku))
    except InputError:
        raise Http404 from None
    return ShopContext(catalog, formatter, formatter.snapshot.settings, None), card


def _address(shop: ShopContext, card: Card) -> str:
    """Not reversed: in a frame, that would put the visit's token in it."""
    return f"/shop/{shop.catalog.slug}/products/{quote(card.id, RFC3986_SUBDELIMS + '/~:@')}/"


def _verdict(shop: ShopContext, card: Card, links_to_sellers: bool = False) -> dict[str, Any]:
    """The shop's verdict, with addresses for its links that need no visit."""
    if not (found := verdict(shop, card)):
        return {}
    for rival in found["rivals"]:
        other = rival["card"]
        rival["address"] = (links_to_sellers and other.url) or _address(shop, other)
    return found | {"address": _address(shop, card)}


def _description(card: Card, judged: dict[str, Any]) -> str:
    gist = [
        f"Owners {verb} {get_text_list([each.label.lower() for each in judged[part]], 'and')}."
        for verb, part in (("praise", "praised"), ("fault", "faulted"))
        if judged.get(part)
    ]
    name = Truncator(card.name).chars(LONGEST_DESCRIPTION // 3)
    return Truncator(f"{name}: {' '.join(gist) or card.specs}").chars(LONGEST_DESCRIPTION)


def _linked_data(
    shop: ShopContext, card: Card, address: str, description: str, picture: str
) -> SafeString:
    """The product in schema.org's terms, with only what is known of it."""
    products, currency = shop.formatter.products, shop.formatter.snapshot.currency
    data: dict[str, Any] = {"@context": "https://schema.org", "@type": "Product"}
    data |= {"name": card.name, "url": address, "description": description}
    data["sku"] = sku_of(shop.formatter.snapshot, card.id)
    if picture:
        data["image"] = picture
    if brand := card.values.get(BRAND):
        data["brand"] = {"@type": "Brand", "name": brand}
    if card.price and currency:
        price = round(float(products.values[card.row, products.domain.column(PRICE)]), 2)
        data["offers"] = {"@type": "Offer", "price": price, "priceCurrency": currency}
        data["offers"]["url"] = card.url or address
        if not card.in_stock:  # in stock is only assumed, where a file does not say
            data["offers"]["availability"] = "https://schema.org/OutOfStock"
    if card.stars:
        rating = {"ratingValue": float(card.stars), "bestRating": 5}
        count = int(products.opinions.reviews[card.row])
        data["aggregateRating"] = {"@type": "AggregateRating", **rating, "reviewCount": count}
    return mark_safe(json.dumps(data).translate(JSON_ESCAPES))
