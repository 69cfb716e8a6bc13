"""A catalog's history, bringing a publication back, and publishing without files."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import summary
from recsite.catalog.console.catalogs import form_view, heading, own_published
from recsite.catalog.jobs import orders
from recsite.catalog.publishing.history import bring_back, staying_currency
from recsite.catalog.revising.revisions import differences


@console_view
@form_view
def history(request: ConsoleRequest, slug: str) -> HttpResponse:
    """The publications. With `?to=`, what bringing one back would change, or doing it."""
    catalog, _ = own_published(request, slug)
    kept = {str(each.pk): each for each in catalog.history()}
    snapshot = kept.get(request.GET.get("to", ""))
    if not snapshot or snapshot.pk == catalog.published_id:
        rows = [(each, summary.changes(each.summary.get("changes", {}))) for each in kept.values()]
        return render(request, "catalog/history.html", heading(catalog) | {"rows": rows})
    if request.method != "POST":
        context = {"catalog": catalog, "before": catalog.published, "snapshot": snapshot}
        staying = staying_currency(catalog, snapshot)
        changes = summary.changes(differences(catalog, snapshot))
        return render(
            request,
            "catalog/bring_back.html",
            context | {"changes": changes, "staying_currency": staying},
        )
    try:
        bring_back(snapshot)
        messages.success(request, "It is back. What it replaced stays in the history.")
    except InputError as error:
        messages.warning(request, str(error))
    return redirect("catalog:history", slug)


@console_view
@require_POST
def refresh(request: ConsoleRequest, slug: str) -> HttpResponse:
    """Publish the waiting corrections. A catalog that was never mined is mined only if asked."""
    catalog, snapshot = own_published(request, slug)
    try:
        orders.refresh(catalog, mine=snapshot.mined or "mine" in request.POST)
    except InputError as error:
        messages.warning(request, str(error))
    return redirect("catalog:progress", slug)
