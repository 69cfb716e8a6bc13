"""Requests that are cut short, stall or are long, to a site without a proxy."""

import json
import socket
from contextlib import ExitStack
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.owner import MULTIPART, make_token, multipart, sign_up
from tests.recsite.shop.shopper import FORM_TYPE, Connection, Shopper

UPDATE = "/api/v1/catalogs/cams/update"
LONG = "id,price\n" + "c001,100\n" * 600_000

pytestmark = pytest.mark.parametrize("sites", ["sqlite"], indirect=True)


@pytest.fixture(scope="module")
def owner(sites):
    return sign_up(sites[0])


@pytest.fixture(scope="module")
def as_program(owner):
    return {"Authorization": f"Bearer {make_token(owner, 'cams')}", "Content-Type": MULTIPART}


def begin(site, path, body, headers, missing):
    """A POST but for its last bytes."""
    lines = [f"{name}: {value}" for name, value in headers.items()]
    head = "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *lines])
    link = socket.create_connection(("127.0.0.1", site.port), 10)
    link.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body[:-missing])
    return link


def cut_short(*request):
    with begin(*request) as link:
        link.shutdown(socket.SHUT_WR)
        link.recv(1)


def test_a_form_that_is_cut_short_is_not_stored(sites):
    shopper = Shopper(Connection(sites[0].url))
    address, fields = shopper.open("/shop/cams/").form("start")
    body = urlencode(fields | {"max.price": 3000}).encode()
    cookies = shopper.send.cookies.output([], "", ";")
    cut_short(sites[0], address, body, {"Content-Type": FORM_TYPE, "Cookie": cookies}, 1)
    count = "from recsite.shop.models import Visit; print(Visit.objects.count())"
    assert sites[0].run("shell", "--no-imports", "-c", count).stdout == "0\n"


def test_an_upload_that_is_cut_short_is_not_stored(sites, as_program):
    body = multipart({"products": "id,price\nc001,100", "reviews": "product,text\nc001,Good."})
    cut_short(sites[0], UPDATE, body, as_program, 15)
    assert Connection(sites[0].url)("GET", UPDATE, "", as_program)[0] == 404


def test_stalled_forms_delay_nobody(sites):
    with ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(begin(sites[0], "/api/v1/catalogs/cams/visits", b"{ }", {}, 1))
        for _ in range(3):  # the first may overtake them
            with urlopen(f"{sites[0].url}/shop/cams/", timeout=10) as page:
                assert page.status == 200


@pytest.mark.parametrize("framed", [bytes, lambda body: iter([body])], ids=["length", "chunked"])
def test_a_stranger_is_told_why_a_long_body_is_refused(sites, framed):
    send, body = Connection(sites[0].url), multipart({"products": LONG})
    status, _, text = send("POST", "/console/new-catalog/", framed(body), {})
    assert (status, "sign in first" in text) == (413, True)
    assert send("POST", UPDATE, framed(body), {"Authorization": "Bearer guess"})[0] == 401
    assert send("POST", "/api/v1/catalogs/cams/visits", framed(body), {})[0] == 413


def test_an_owner_may_send_a_long_body(owner, as_program):
    fields = owner.open("/console/new-catalog/").form("", name="Long", kind="cameras")[1]
    body, headers = multipart({"products": LONG}, **fields), {"Content-Type": MULTIPART}
    _, answer, _ = owner.send("POST", owner.page.path, body, headers)
    assert answer["Location"] == "/console/catalogs/long/columns/"
    status, _, text = owner.send("POST", UPDATE, iter([multipart({"products": LONG})]), as_program)
    assert (status, json.loads(text)["error"]) == (202, "")
