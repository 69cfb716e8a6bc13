"""What the site says about its own condition."""

import sys

from django.db import DatabaseError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from recsite import __version__
from recsite.accounts.models import SiteKey


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        SiteKey.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "no database", "version": __version__}, status=503)
    return JsonResponse({"status": "ok", "version": __version__})


def server_error(request: HttpRequest) -> HttpResponse:
    """Say that the action was not stored. Rendered without the request, so without a query."""
    passing = isinstance(sys.exception(), OperationalError | InterfaceError)
    page = render_to_string("500.html", {"was_action": request.method == "POST"})
    return HttpResponse(page, status=503 if passing else 500)
