"""All of a catalog's corrections, each of which can be withdrawn."""

import json
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.console.catalogs import form_view, heading
from recsite.catalog.console.correcting.desk import Desk
from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.jobs import orders
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import texts
from recsite.catalog.revising.changes import value_in_words

PER_PAGE = 50
OF_REVIEWS = ("review", "sentence")
OWN_LABELS = {"name": "name", "url": "link", "in_stock": "in stock"}
SIDES = {"for": "counts for", "against": "counts against", "none": "says nothing of"}


@console_view
@form_view
def index(request: ConsoleRequest, slug: str) -> HttpResponse:
    desk = Desk.of(request, slug)
    subjects = {json.dumps(each): each for each in [*desk.waiting, *desk.inventory.corrections]}
    if request.method == "POST":
        if subject := subjects.get(request.POST.get("cancel", "")):
            orders.cancel(desk.catalog, [subject])
        elif subject := subjects.get(request.POST.get("withdraw", "")):
            desk.correct({subject: None})
        return redirect(request.get_full_path())
    page = Paginator(list(subjects.items()), PER_PAGE).get_page(request.GET.get("page"))
    reviews = _texts(desk, [each.target for _, each in page if each.kind in OF_REVIEWS])
    rows = [_row(desk, subject, reviews) | {"key": key} for key, subject in page]
    context = heading(desk.catalog) | {"page": page, "rows": rows}
    return render(request, "catalog/corrections.html", context)


def _texts(desk: Desk, identities: list[str]) -> dict[str, str]:
    if not identities:
        return {}
    facts = Ledger.given(desk.snapshot.dataset_id).facts
    facts = facts[np.isin(facts["identity"], np.array(list(map(int, identities)), np.int64))]
    found = texts(desk.catalog.pk, facts["number"])
    return dict(zip(map(str, facts["identity"].tolist()), found, strict=True))


def _row(desk: Desk, subject: Subject, reviews: dict[str, str]) -> dict[str, Any]:
    value = desk.corrections.get(subject, desk.inventory.corrections.get(subject))
    listing = next((each for each in desk.inventory.listings if each.id == subject.target), None)
    product = None if subject.kind in OF_REVIEWS else desk.products.get(subject.target)
    named = product or listing
    about = reviews.get(subject.target) if subject.kind in OF_REVIEWS else named and named.name
    return {
        "what": _in_words(desk, subject, value),
        "about": "No longer in the catalog" if about is None else about,
        "product": product and product.id,
        "waits": subject in desk.waiting,
        "withdrawn": subject not in desk.corrections,
    }


def _in_words(desk: Desk, subject: Subject, value: Any) -> str:
    feature = desk.snapshot.domain.features.get(subject.field)
    label = feature.label if feature else OWN_LABELS.get(subject.field, subject.field)
    match subject.kind:
        case "value" if feature:
            return f"{label}: {value_in_words(feature, value)}"
        case "value":
            words = {True: "yes", False: "no", "": "none"}
            return f"{label}: {words.get(value, value)}"
        case "join":
            return f"joined to {desk.products[value].name if value in desk.products else value}"
        case "sentence":
            return f"a review {SIDES.get(value, '')} the {label}"
    return {"hide": "hidden", "split": "split off", "review": "a review is removed"}[subject.kind]
