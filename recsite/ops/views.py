"""The operator's pages."""

from django.conf import settings
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.models import HISTORY
from recsite.ops.housekeeping import pruning, sqlite_files
from recsite.ops.housekeeping.usage import usage


@require_safe
@console_view
def storage(request: ConsoleRequest) -> HttpResponse:
    if not request.user.is_superuser:
        return render(request, "403.html", status=403)
    context = {
        "usage": usage(),
        "retention": settings.RETENTION_DAYS,
        "upload_days": pruning.UPLOAD_DAYS,
        "history": HISTORY,
        "needs_rewrite": connection.vendor == "sqlite"
        and sqlite_files.awaits_rewrite()
        and not sqlite_files.can_rewrite_unnoticed(),
    }
    return render(request, "ops/storage.html", context)
