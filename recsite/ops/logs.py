"""Server logs that hold no personal data."""

import logging

from django.http import HttpRequest


class RouteOnly(logging.Filter):
    """Name a failed request by its route: its path may hold a private link."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
            record.msg = "%s %s answered %s"
            record.args = (request.method, route, getattr(record, "status_code", "?"))
        return True
