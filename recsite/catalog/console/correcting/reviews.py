"""A product's reviews, to remove one or to correct how a sentence was read."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import evidence
from recsite.catalog.console.catalogs import form_view, heading
from recsite.catalog.console.correcting.desk import Desk
from recsite.catalog.evidence import JudgedReview
from recsite.catalog.importers.formats.rows import one_line
from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.publishing.ledger import Ledger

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
    facts = ledger.facts[ledger.review[ledger.product == snapshot.products.row(product.id)]]
    identities = {
        number: str(identity) for number, identity in facts[["number", "identity"]].tolist()
    }
    if request.method == "POST":
        identity = _correct(desk, set(identities.values()), request.POST)
        return redirect(f"{request.get_full_path()}#review-{identity}")
    labels = {key: snapshot.domain.features[key].label for key in snapshot.domain.keys}
    feature = request.GET.get("feature") if request.GET.get("feature") in labels else None
    words = one_line(request.GET.get("q", "")[:200])
    page = evidence.judged(
        snapshot, product.id, feature=feature, words=words, page=request.GET.get("page")
    )
    reviews = [_review(desk, identities[each.number], each) for each in page]
    context = heading(desk.catalog) | {"reviews": reviews}
    context |= {"product": product, "labels": labels, "feature": feature, "page": page}
    return render(request, "catalog/reviews.html", context)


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


def _review(desk: Desk, identity: str, review: JudgedReview) -> dict[str, Any]:
    return review.whole._asdict() | {
        "text": "".join(part.text for part in review.whole.parts),
        "identity": identity,
        "removed": Subject("review", identity) in desk.corrections,
        "readings": list(_readings(desk, identity, review)),
    }


def _readings(desk: Desk, identity: str, review: JudgedReview) -> Iterator[dict[str, Any]]:
    """A side that the reviewer's own stars decided is no misreading."""
    for key, quotation in review.quotations.items():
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
