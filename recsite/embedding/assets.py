"""The files that other pages load: the embed's script, and an owner's stylesheet and logo."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from recsite.catalog.models import Catalog
from recsite.embedding.colours import SCHEMES, palette
from recsite.embedding.models import Appearance

HOUR, YEAR = 3600, 365 * 24 * 3600


@require_safe
@cache_control(public=True, max_age=HOUR)
def script(request: HttpRequest) -> HttpResponse:
    """Owners paste its address once, so it cannot hold a version as other static files' do."""
    text = (settings.BASE_DIR / "static/js/embed.js").read_bytes()
    return HttpResponse(text, content_type="text/javascript; charset=utf-8")


@require_safe
@cache_control(private=True, max_age=YEAR)
def stylesheet(request: HttpRequest, slug: str) -> HttpResponse:
    accent = _appearance(request, slug).accent
    palettes = {scheme: palette(accent, scheme) for scheme in SCHEMES if accent}
    return render(request, "embedding/appearance.css", {"palettes": palettes}, "text/css")


@require_safe
@cache_control(private=True, max_age=YEAR)
def logo(request: HttpRequest, slug: str) -> HttpResponse:
    if not (picture := _appearance(request, slug).logo):
        raise Http404
    return HttpResponse(bytes(picture), content_type="image/png")


def _appearance(request: HttpRequest, slug: str) -> Appearance:
    catalog = get_object_or_404(Catalog.objects.visible_to(request.user), slug=slug)
    return Appearance.objects.filter(catalog=catalog).first() or Appearance()
