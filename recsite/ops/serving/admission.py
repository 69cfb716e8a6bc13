"""Who may reach the site at all, and who may send it much."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from recsite.accounts.access import View, go_on_if_asking, length_of
from recsite.api import gate
from recsite.catalog.console.forms import TOO_LARGE
from recsite.catalog.importers.limits import FORM_BYTES, UPLOAD_BYTES

NOT_THE_PROXY = (
    "This site is at {url}. If this request came through its proxy, add {peer} to RECSITE_PROXIES."
)
NOT_PUBLIC = "This site answers only its own network. To open it to others, set RECSITE_PUBLIC_URL."


def expected_peers_only(get_response: View) -> View:
    """Only the proxy's headers can be believed, and only a public site has throttles."""

    def middleware(request: HttpRequest) -> HttpResponse:
        peer = ip_address(request.META.get("REMOTE_ADDR") or "::1")  # WSGI may give none
        peer = getattr(peer, "ipv4_mapped", None) or peer
        if peer.is_loopback or request.path == "/health":
            return get_response(request)
        if not settings.PUBLIC_URL and peer.is_global:
            return _refuse(403, NOT_PUBLIC)
        if settings.PUBLIC_URL.startswith("https:") and not _may_be_the_proxy(peer):
            return _refuse(403, NOT_THE_PROXY.format(url=settings.PUBLIC_URL, peer=peer))
        return get_response(request)

    return middleware


def long_bodies_from_owners_only(get_response: View) -> View:
    """Decide by a request's head alone. The API does the same by its tokens."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = length_of(request)
        if length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE or gate.serves(request):
            return get_response(request)
        if not request.user.is_authenticated:
            return _refuse(413, "That is too large. To upload a file, sign in first.")
        if length > UPLOAD_BYTES + FORM_BYTES:
            return render(request, "catalog/too_large.html", {"reason": TOO_LARGE}, status=413)
        return go_on_if_asking(request) or get_response(request)

    return middleware


def _may_be_the_proxy(peer: IPv4Address | IPv6Address) -> bool:
    listed = settings.PROXIES
    return any(peer in network for network in listed) if listed else not peer.is_global


def _refuse(status: int, reason: str) -> HttpResponse:
    return HttpResponse(reason, content_type="text/plain", status=status)
