"""Limits on how often one source may do something, without storing its address."""

from contextlib import suppress
from datetime import timedelta
from functools import wraps
from ipaddress import IPv6Address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recsite.accounts.access import View
from recsite.accounts.models import Attempt

WINDOW = timedelta(minutes=10)
SIGN_INS_PER_ACCOUNT = 10
VISITS_PER_ADDRESS = 1000  # a full lecture hall behind one address, starting over a few times


def bucket(request: HttpRequest, purpose: str) -> str:
    """Where the request is counted. So many addresses share each bucket that it names none."""
    address = request.META.get("REMOTE_ADDR", "")
    if settings.PUBLIC_URL.startswith("https:"):
        # The last entry is the one that our own proxy added.
        address = request.headers.get("X-Forwarded-For", address).rsplit(",", 1)[-1].strip()
    with suppress(ValueError):  # one household has a whole /64 to choose from
        if not IPv6Address(address).ipv4_mapped:
            address = str(ip_network(f"{address}/64", strict=False))
    source = salted_hmac("address", address).hexdigest()[:4]
    return salted_hmac("throttle", f"{purpose} {source}").hexdigest()


def admit(bucket: str, limit: int) -> bool:
    """Count one more attempt, unless the bucket is full."""
    now = timezone.now()
    if Attempt.objects.filter(bucket=bucket, expires__gt=now).count() >= limit:
        return False
    if (expired := Attempt.objects.filter(expires__lte=now)).exists():
        expired.delete()
    Attempt.objects.create(bucket=bucket, expires=now + WINDOW)
    return True


def forgive(bucket: str) -> None:
    Attempt.objects.filter(bucket=bucket).delete()


def refuse(request: HttpRequest) -> HttpResponse:
    response = render(request, "429.html", {"minutes": WINDOW.seconds // 60}, status=429)
    response["Retry-After"] = WINDOW.seconds
    return response


def creates_visitors(view: View) -> View:
    """On a public site, throttle POSTs to a view that lets a stranger start a visit."""

    @wraps(view)
    def throttled(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        counts = settings.PUBLIC_URL and request.method == "POST"
        if counts and not admit(bucket(request, "visit"), VISITS_PER_ADDRESS):
            return refuse(request)
        return view(request, *args, **kwargs)

    return throttled
