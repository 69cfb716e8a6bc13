"""Who may use the console, and upload to it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from recsite.accounts.models import User

View = Callable[..., Any]


class ConsoleRequest(HttpRequest):
    """A request that has passed `console_view`."""

    user: User


def console_view(view: View) -> View:
    """For the signed-in only, and never kept by a cache."""
    signed_in_only = login_required(view)

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.headers.get("HX-Request") and not request.user.is_authenticated:
            # A redirect would put the sign-in form inside the page. Reloading leads to it and back.
            return HttpResponseClientRefresh()
        return signed_in_only(request, *args, **kwargs)

    return never_cache(guarded)


def no_uploads_from_strangers(get_response: View) -> View:
    """Django's own size limit spares files, and its CSRF check would spool them all to disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        too_long = length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        # The API has its own limits, and reads no long body before it has checked a token.
        if too_long and not (request.user.is_authenticated or request.path.startswith("/api/v1/")):
            message = "That is too large. To upload a file, sign in first."
            return HttpResponse(message, content_type="text/plain", status=413)
        return get_response(request)

    return middleware
