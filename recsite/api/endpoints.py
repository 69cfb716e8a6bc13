"""The API put together. `gate` resolves addresses here, and so imports this on first use."""

import logging
from functools import cache
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.urls import path
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from critiquing.types import InputError
from recsite.accounts.throttle import WINDOW
from recsite.api import catalogs, opinions, updates, visits
from recsite.api.gate import PREFIX, problem
from recsite.api.replies import Answered, Refused

MOST_FAULTS = 10

log = logging.getLogger(__name__)
api = NinjaAPI(
    title="Recsite",
    version="1",
    description="Find a product by stating preferences and critiquing examples.",
    openapi_url=None,
    docs_url=None,
)
for router in (catalogs.router, opinions.router, visits.router, updates.router):
    api.add_router("", router)


def explain(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case Answered():
            return error.response
        case Refused():
            response = problem(error.status, (error.field, error.message))
            if error.status == 429:
                response["Retry-After"] = WINDOW.seconds
            return response
        case ValidationError():
            return problem(400, *((_field(e), e["msg"]) for e in error.errors[:MOST_FAULTS]))
        case AuthenticationError():
            response = problem(401, ("Authorization", "Send a valid token, as `Bearer TOKEN`."))
            response["WWW-Authenticate"] = "Bearer"
            return response
        case RequestDataTooBig() | HttpError(__cause__=RequestDataTooBig()):
            return problem(413, ("body", "That is too large. Send it as a file."))
        case HttpError() | MultiPartParserError() | SuspiciousOperation():
            return problem(400, ("body", "The request's body cannot be read."))
        case InputError():
            return problem(400, (None, str(error)))
        case Http404():
            return problem(404, (None, "There is nothing here."))
    log.error("The API failed", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError):
        return problem(503, (None, "Nothing was stored. Try again in a moment."))
    return problem(500, (None, "Something went wrong on our side."))


def _field(fault: dict[str, Any]) -> str:
    """As the caller wrote it: without the view's name for the body, or the action's type."""
    source, *parts = fault["loc"]
    if source == "body":
        parts = parts[1:]
        if parts[:1] == ["action"] and len(parts) > 2 and parts[1] in visits.ACTION_TYPES:
            del parts[1]
    return ".".join(map(str, parts)) or source


for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, explain)


@cache
def description() -> dict[str, Any]:
    return api.get_openapi_schema(path_prefix=PREFIX)


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(description())


urlpatterns = [path("openapi.json", openapi), *api.urls[0]]
