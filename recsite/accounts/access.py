"""Who may use the console, and upload to it."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from recsite.accounts.models import User

View = Callable[..., Any]
# In `META` when the server sends only the head of a long request, to ask if it may go on.
ASKING = "recsite.asking"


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


def length_of(request: HttpRequest) -> int:
    """Of its body, as Django takes it."""
    length = str(request.META.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


def go_on_if_asking(request: HttpRequest) -> HttpResponse | None:
    """Let a long body in. The server then receives it, and makes the request again."""
    return HttpResponse(status=HTTPStatus.CONTINUE) if ASKING in request.META else None
