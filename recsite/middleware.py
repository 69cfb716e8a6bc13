from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def no_uploads_from_strangers(get_response: Handler) -> Handler:
    """Django's own size limit spares files, and its CSRF check would spool them all to disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        too_long = length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if too_long and not request.user.is_authenticated:
            message = "That is too large. To upload a file, sign in first."
            return HttpResponse(message, content_type="text/plain", status=413)
        return get_response(request)

    return middleware
