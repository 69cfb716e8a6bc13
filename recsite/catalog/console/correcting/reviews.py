"""A product's reviews, to remove one or to correct how a sentence was read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from critiquing.types import Ints
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import evidence
from recsite.catalog.console.catalogs import form_view, heading
from recsite.catalog.console.correcting.desk import Desk
from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.models import Review
from recsite.catalog.publishing.index import UNMENTIONED
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.storage.writing import batches

PER_PAGE = 20
CHOICES = {"for": "It is for", "against": "It is against", "none": "Drop it"}
WITHDRAW = "mined"


@console_view
@form_view
def of_a_product(request: ConsoleRequest, slug: str) -> HttpResponse:
    desk = Desk.of(request, slug)
    snapshot, product = desk.snapshot, desk.snapshot.info.get(request.GET.get("id", ""))
    if not product:
        return redirect("catalog:products", slug)
    ledger = Ledger.load(snapshot.dataset_id)
    identities = ledger.facts["identity"][
        ledger.review[ledger.product == snapshot.products.row(product.id)]
    ]
    if request.method == "POST":
        identity = _correct(desk, set(map(str, identities.tolist())), request.POST)
        return redirect(f"{request.get_full_path()}#review-{identity}")
    labels = {key: snapshot.domain.features[key].label for key in snapshot.domain.keys}
    feature = request.GET.get("feature", "")
    index = evidence._index(snapshot, product.id)
    wanted = _having(desk, index.entries["number"], request.GET.get("q", ""))
    if feature in labels:
        wanted &= index.entries["side"][:, snapshot.domain.column(feature)] != UNMENTIONED
    page = Paginator(np.flatnonzero(wanted).tolist(), PER_PAGE).get_page(request.GET.get("page"))
    entries = evidence._read(snapshot, [(index, place) for place in page])
    reviews = [
        _review(desk, str(identities[place]), entry)
        for place, entry in zip(page, entries, strict=True)
    ]
    context = {"product": product, "labels": labels, "feature": feature, "page": page}
    context |= heading(desk.catalog) | {"reviews": reviews}
    return render(request, "catalog/reviews.html", context)


def _having(desk: Desk, numbers: Ints, text: str) -> Any:
    """Which of these reviews hold the text."""
    if not (text := text.replace("\0", "").strip()[:200]):
        return np.ones(len(numbers), bool)
    holds = Q(text__icontains=text) | Q(title__icontains=text)
    rows = Review.objects.filter(holds, catalog=desk.catalog).values_list("number", flat=True)
    found = [n for batch in batches(numbers.tolist(), 900) for n in rows.filter(number__in=batch)]
    return np.isin(numbers, found)


def _correct(desk: Desk, identities: set[str], data: QueryDict) -> str:
    """Do what the pressed button asks, and say to which review."""
    identity = data.get("remove") or data.get("keep", "")
    if identity in identities:
        desk.correct({Subject("review", identity): "remove" in data or None})
        return identity
    match data.get("sentence", "").split():
        case [identity, key, side] if identity in identities and key in desk.snapshot.domain.keys:
            desk.correct({Subject("sentence", identity, key): side if side in CHOICES else None})
            return identity
    return ""


def _review(desk: Desk, identity: str, entry: evidence._Entry) -> dict[str, Any]:
    return entry.review._asdict() | {
        "identity": identity,
        "removed": Subject("review", identity) in desk.corrections,
        "readings": list(_readings(desk, identity, entry)),
    }


def _readings(desk: Desk, identity: str, entry: evidence._Entry) -> Iterator[dict[str, Any]]:
    """A side that the reviewer's own stars decided is no misreading."""
    for key in entry.sides:
        quotation = evidence._quote(desk.snapshot, entry, key)
        corrected = desk.corrections.get(Subject("sentence", identity, key))
        side = corrected or quotation.side
        choices = [(other, words) for other, words in CHOICES.items() if other != side]
        yield {
            "key": key,
            "label": desk.snapshot.domain.features[key].label,
            "side": side,
            "quotation": quotation,
            "corrected": corrected,
            "choices": [] if quotation.mark else [(WITHDRAW, "Undo")] if corrected else choices,
        }
