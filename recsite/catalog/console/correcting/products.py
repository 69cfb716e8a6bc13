"""The list of products, and one product's values and listings."""

from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from critiquing.domain import PRICE
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.console.catalogs import form_view, heading
from recsite.catalog.console.correcting.desk import Desk
from recsite.catalog.console.correcting.values_form import ValuesForm, origin_of
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import Corrections, Subject, of_kind
from recsite.catalog.importers.updates.inventory import StoredListing

PER_PAGE = 50
MOST_TO_JOIN = 10
TAGS = ("Hidden", "Out of stock", "Corrected", "Merged", "No price")


@console_view
@require_safe
def index(request: ConsoleRequest, slug: str) -> HttpResponse:
    desk = Desk.of(request, slug)
    hidden, corrected = (of_kind(desk.corrections, kind) for kind in ("hide", "value"))
    has_prices = any(PRICE in each.values for each in desk.inventory.products)

    def tags(each: ProductRecord) -> list[str]:
        marks = (each.id in hidden, each.in_stock is False, each.id in corrected)
        more = (len(each.listings) > 1, has_prices and PRICE not in each.values)
        return [tag for tag, applies in zip(TAGS, marks + more, strict=True) if applies]

    found, only = desk.search(request.GET.get("q", "")), request.GET.get("only")
    found = [each for each in found if only not in TAGS or only in tags(each)]
    found.sort(key=lambda each: each.name.casefold())
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    rows = [{"product": each, "tags": tags(each)} for each in page]
    context = heading(desk.catalog) | {"page": page, "rows": rows, "tags": TAGS}
    return render(request, "catalog/products.html", context)


@console_view
@form_view
def product(request: ConsoleRequest, slug: str) -> HttpResponse:
    desk = Desk.of(request, slug)
    if not (record := desk.products.get(request.GET.get("id", ""))):
        return redirect("catalog:products", slug)
    corrected = of_kind(desk.corrections, "value").get(record.id, {})
    changes = _pressed(desk, record, request.POST)
    posted = request.POST if request.method == "POST" and changes is None else None
    form = ValuesForm(desk.snapshot.domain, desk.snapshot.currency, record, corrected, posted)
    if form.is_valid():
        changes = {Subject("value", record.id, key): new for key, new in form.changes().items()}
        messages.success(request, "Saved." if changes else "Nothing was changed.")
    if changes is not None:
        desk.correct(changes)
        return redirect(f"{request.path}?{urlencode({'id': record.id})}")
    context = heading(desk.catalog) | _details(desk, record, form, corrected)
    if text := request.GET.get("q"):
        context["others"] = [each for each in desk.search(text) if each != record][:MOST_TO_JOIN]
    return render(request, "catalog/product.html", context)


def _pressed(desk: Desk, record: ProductRecord, data: QueryDict) -> Corrections | None:
    """What a button other than Save asks for."""
    if "hide" in data:
        return {Subject("hide", record.id): data["hide"] == "yes" or None}
    if "withdraw" in data:
        subject = Subject("value", record.id, data.get("withdraw", ""))
        return {subject: None} if subject in desk.corrections else {}
    if "split" in data:
        return _split(desk, record, data.get("split", ""))
    if "join" in data:
        return _join(desk, record, data.get("join", ""))
    return None


def _split(desk: Desk, record: ProductRecord, listing: str) -> Corrections:
    if listing not in record.listings or listing == record.id:
        return {}
    if Subject("join", listing) in desk.corrections:
        return {Subject("join", listing): None}
    return {Subject("split", listing): True}


def _join(desk: Desk, record: ProductRecord, other: str) -> Corrections:
    if other not in desk.products or other == record.id:
        return {}
    if Subject("split", other) in desk.corrections and desk.inventory.homes[other] == record.id:
        return {Subject("split", other): None}
    return {Subject("join", other): record.id}


def _details(
    desk: Desk, record: ProductRecord, form: ValuesForm, corrected: dict[str, Any]
) -> dict[str, Any]:
    products, first = desk.snapshot.products, record.listings[0]
    speaker = next(each for each in desk.inventory.listings if each.id == first)
    known = {"name", *record.values} - corrected.keys() | ({"url"} if record.url else set())
    joining = (
        key.target for key, to in desk.waiting.items() if key.kind == "join" and to == record.id
    )
    is_shown = record.id in desk.snapshot.info
    return {
        "product": record,
        "form": form,
        "hidden": Subject("hide", record.id) in desk.corrections,
        "review_count": is_shown and int(products.opinions.reviews[products.row(record.id)]),
        "values": [
            (
                field,
                _origin(desk, speaker, field.name, field.name in known, field.name in corrected),
                field.name in corrected,
            )
            for field in form
        ],
        "listings": list(_listings(desk, record)),
        "joining": [desk.products[key] for key in joining if key in desk.products],
    }


def _origin(desk: Desk, speaker: StoredListing, key: str, is_known: bool, corrected: bool) -> str:
    if Subject("value", speaker.id, key) in desk.waiting and not corrected:
        return "Goes back to the files' value when you publish"
    if corrected and key not in speaker.origins:
        return ""
    return origin_of(desk.inventory, speaker, key, is_known)


def _listings(desk: Desk, record: ProductRecord) -> Iterator[dict[str, Any]]:
    stored = {each.id: each for each in reversed(desk.inventory.listings)}
    for listing in map(stored.__getitem__, record.listings):
        price = None if listing.final else listing.fields.get(PRICE)
        details = [f"Id: {listing.id}", price and f"{price:,.10g} {desk.snapshot.currency}"]
        details.append(listing.fields.get("in_stock") is False and "out of stock")
        is_unjoined = desk.waiting.get(Subject("join", listing.id), True) is None
        yield {
            "id": listing.id,
            "name": listing.name,
            "details": " · ".join(filter(None, details)),
            "leaving": is_unjoined or desk.waiting.get(Subject("split", listing.id)),
        }
