"""What every request to the API passes first. It imports no ninja, so commands do not either."""

import threading
import time
from collections import Counter

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import Resolver404, resolve
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from recsite.accounts import throttle
from recsite.accounts.access import length_of
from recsite.embedding.models import Origin
from recsite.embedding.sitemaps import site_address
from recsite.shop import access

PREFIX = "/api/v1/"
MOST_BYTES = 16 << 10
UPLOADS = ("upload_files", "upload_prices")  # with limits of their own, and read only for an owner
REQUESTS_PER_MINUTE = 1200
FOR_BROWSERS = {
    "Access-Control-Allow-Methods": "GET, POST, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key",
    "Access-Control-Expose-Headers": "Retry-After",
    "Access-Control-Max-Age": "600",
}


def problem(status: int, *faults: tuple[str | None, str]) -> HttpResponse:
    errors = [{"field": field, "message": message} for field, message in faults]
    return JsonResponse({"errors": errors}, status=status)


class Meter:
    """Counts in one process's memory, since a row for each request would double its cost."""

    def __init__(self) -> None:
        self._minute, self._counts, self._lock = 0, Counter[str](), threading.Lock()

    def admit(self, bucket: str) -> bool:
        with self._lock:
            if self._minute != (minute := int(time.monotonic() // 60)):
                self._minute, self._counts = minute, Counter()
            self._counts[bucket] += 1
            return self._counts[bucket] <= REQUESTS_PER_MINUTE


meter = Meter()


def serves(request: HttpRequest) -> bool:
    return request.path.startswith(PREFIX) and request.path != PREFIX


def foreign_origin(request: HttpRequest) -> str | None:
    """The site whose page is calling, unless it is this one or the caller is no browser."""
    origin = request.headers.get("Origin")
    own = site_address(request), f"{request.scheme}://{request.get_host()}"
    return None if origin in own else origin


@csrf_exempt  # no cookie gives a right here
def serve(request: HttpRequest, rest: str) -> HttpResponseBase:
    try:
        match = resolve(f"/{rest}", "recsite.api.endpoints")
    except Resolver404:
        return problem(404, (None, f"There is nothing here. See {PREFIX}openapi.json."))
    request.resolver_match = match
    if (origin := foreign_origin(request)) and not _is_listed(origin, match.kwargs.get("slug")):
        return problem(403, ("Origin", "This site is not among those that the owner has listed."))
    if origin and request.method == "OPTIONS":
        response = HttpResponse(status=204)
    else:
        response = _refusal(request, match.url_name) or match.func(request, **match.kwargs)
    if response.status_code == 405:
        allowed = response["Allow"]
        response = problem(405, (None, f"This address takes only {allowed}."))
        response["Allow"] = allowed
    if origin:
        for name, value in (FOR_BROWSERS | {"Access-Control-Allow-Origin": origin}).items():
            response[name] = value
    add_never_cache_headers(response)
    return response


def _is_listed(origin: str, slug: str | None) -> bool:
    origins = Origin.objects.filter(address=origin, catalog__deleted=False)
    return (origins.filter(catalog__slug=slug) if slug else origins).exists()


def _refusal(request: HttpRequest, name: str | None) -> HttpResponse | None:
    if settings.PUBLIC_URL and not meter.admit(throttle.bucket(request, "api")):
        response = problem(429, (None, f"That is over {REQUESTS_PER_MINUTE} requests a minute."))
        response["Retry-After"] = 60
        return response
    if access.refusal(request):
        return problem(403, (None, "This browser is part of the way through a task."))
    if name in UPLOADS and request.method == "POST":
        return None
    if length_of(request) > MOST_BYTES:
        return problem(413, ("body", f"A request may hold {MOST_BYTES:,} bytes."))
    if b"\\u0000" in request.body or "%00" in request.get_full_path():
        return problem(400, (None, "Text cannot hold the character NUL."))
    return None
