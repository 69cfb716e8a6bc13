"""The console's page for putting a catalog on its owner's site."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.console.catalogs import form_view, heading, own_published
from recsite.embedding import tokens
from recsite.embedding.forms import AppearanceForm, OriginsForm, TokenForm
from recsite.embedding.models import Appearance
from recsite.embedding.sitemaps import site_address
from recsite.embedding.skus import sku_of


@console_view
@form_view
def setup(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog, snapshot = own_published(request, slug)
    do = request.POST.get("do", "")

    def sent(name: str) -> tuple[Any, Any]:
        return (request.POST, request.FILES) if do == name else (None, None)

    def done(message: str) -> HttpResponse:
        messages.success(request, message)
        return redirect("embedding:setup", slug)

    listed = list(catalog.origins.order_by("pk").values_list("address", flat=True))
    origins = OriginsForm(*sent("origins"), initial={"origins": "\n".join(listed)})
    stored = Appearance.objects.filter(catalog=catalog).first() or Appearance(catalog=catalog)
    appearance = AppearanceForm(*sent("appearance"), instance=stored)
    token_form, token = TokenForm(*sent("token")), ""
    if origins.is_valid():
        origins.save(catalog)
        return done("Your sites are saved.")
    if appearance.is_valid():
        appearance.save()
        return done("The appearance is saved.")
    if "revoke" in request.POST:
        catalog.tokens.filter(pk__in=_ids(request.POST["revoke"])).delete()
        return done("The token is revoked.")
    if token_form.is_valid():
        token = tokens.make_owner_token(catalog, request.user, token_form.cleaned_data["purpose"])
        token_form = TokenForm()
    most_reviewed = int(snapshot.products.opinions.reviews.argmax())
    context = heading(catalog) | {
        "tab": "embedding",
        "site": site_address(request),
        "sku": sku_of(snapshot, snapshot.products.ids[most_reviewed]),
        "previews_product": request.GET.get("preview") == "product",
        "listed_origins": listed,
        "origins": origins,
        "appearance": appearance,
        "token_form": token_form,
        "token": token,
        "tokens": catalog.tokens.order_by("created"),
    }
    has_errors = origins.errors or appearance.errors or token_form.errors
    return render(request, "embedding/setup.html", context, status=400 if has_errors else 200)


def _ids(text: str) -> list[int]:
    return [int(text)] if text.isdecimal() and len(text) < 19 else []
