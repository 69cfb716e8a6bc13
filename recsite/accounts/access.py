"""Who may use the console."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from recsite.accounts.models import User


class ConsoleRequest(HttpRequest):
    """A request that has passed `console_view`."""

    user: User


def console_view(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For the signed-in only, and never kept by a cache."""
    return never_cache(login_required(view))
