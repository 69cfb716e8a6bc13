"""What search engines are pointed to: the public pages of real products."""

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import InvalidPage, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recsite.catalog.models import Catalog, Product
from recsite.shop import access

PER_SITEMAP = 10_000  # the protocol allows 50,000


def site_address(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


@require_safe
@access.public
def sitemap(request: HttpRequest) -> HttpResponse:
    """The addresses themselves or, where they are too many, an index of pages of them."""
    catalogs = Catalog.objects.visible_to(AnonymousUser()).filter(fictional=False)
    slugs = dict(catalogs.values_list("published__dataset", "slug"))
    products = Product.objects.filter(dataset__in=slugs).order_by("dataset", "row")
    pages = Paginator(products.values_list("dataset", "key"), PER_SITEMAP)
    context: dict[str, object] = {"site": site_address(request)}
    if pages.num_pages > 1 and "page" not in request.GET:
        context["pages"] = pages.page_range
    else:
        try:
            page = pages.page(request.GET.get("page", 1))
        except InvalidPage:
            raise Http404 from None
        context["catalogs"] = slugs.values() if page.number == 1 else ()
        context["products"] = [(slugs[dataset], key) for dataset, key in page if key.isprintable()]
    return render(request, "embedding/sitemap.xml", context, "application/xml")


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "embedding/robots.txt", {"site": site_address(request)}, "text/plain")
