"""The front under the real Granian, with an application that only notes what it is given."""

import asyncio
import socket
import threading
import time
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPResponse, IncompleteRead

import pytest
from granian.server.embed.asyncio import Server

from recsite.accounts.access import ASKING
from recsite.ops.serving import front, spool, threads
from tests.sites import free_port

MEGABYTE = bytes(1 << 20)


class Application:
    def __init__(self):
        self.bodies, self.threads, self.downloads_over = [], set(), 0

    def __call__(self, environ, start):
        self.environ, path = environ, environ["PATH_INFO"]
        self.threads.add(threading.current_thread())
        if ASKING in environ:
            is_welcome = int(environ["CONTENT_LENGTH"]) <= int(environ.get("HTTP_ALLOWED", 0))
            start("100 Continue" if is_welcome else "413 Too large", [])
            return
        start("200 OK", [])
        if environ["REQUEST_METHOD"] == "POST":
            self.bodies.append(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
        try:
            yield from [MEGABYTE] * 12 * (path in ("/download", "/failing"))
            while path == "/endless":
                time.sleep(0.01)
                yield bytes(front.PIECE)
            if path == "/failing":
                time.sleep(2 * front.POLL_SECONDS)
                raise RuntimeError
        finally:
            self.downloads_over += path != "/"


@pytest.fixture(scope="module")
def served():
    port, loop, site = free_port(), asyncio.new_event_loop(), front.Front(None)
    options = {"interface": "asginl", "http": "1", "websockets": False, "log_enabled": False}
    server = Server(site, port=port, **options)
    thread = threading.Thread(target=loop.run_until_complete, args=[server.serve()], daemon=True)
    thread.start()
    until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
    yield site, port
    loop.call_soon_threadsafe(server.stop)
    thread.join(10)


@pytest.fixture
def app(served, monkeypatch):
    monkeypatch.setattr(front, "POLL_SECONDS", 0.05)
    served[0].application = Application()
    return served[0].application


@pytest.fixture
def begin(served, app):
    """Sends these bytes on a new connection."""
    with ExitStack() as stack:

        def begin(data):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", served[1]), 10))
            link.sendall(data)
            return link

        yield begin


@pytest.fixture
def ask(served, app):
    def ask(method="GET", path="/", body=None, **headers):
        link = HTTPConnection("127.0.0.1", served[1], timeout=10)
        link.request(method, path, body, headers)
        with link.getresponse() as response:
            return response.status, response.read()

    return ask


def until(condition):
    for _ in range(1000):
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.01)
    raise AssertionError("It never happened.")


def post(framing, body=b""):
    return b"POST / HTTP/1.1\r\nHost: a\r\n" + framing + b"\r\n\r\n" + body


def answer(link):
    (response := HTTPResponse(link)).begin()
    return response


UNFINISHED = [
    post(b"Content-Length: 7", b"price=3"[:-1]),
    post(b"Content-Length: 7"),
    post(b"Transfer-Encoding: chunked", b"7\r\nprice="),
    post(b"Transfer-Encoding: chunked", b"7\r\nprice=3\r\n"),
    post(b"Allowed: 9000000\r\nContent-Length: 9000000", MEGABYTE * 5),
]


@pytest.mark.parametrize("start", UNFINISHED, ids=range(len(UNFINISHED)))
def test_a_body_that_is_cut_short_never_arrives(app, begin, ask, start):
    link = begin(start)
    link.shutdown(socket.SHUT_WR)
    assert not link.recv(100).startswith(b"HTTP/1.1 200")
    assert ask("POST", body=b"whole")[0] == 200
    assert app.bodies == [b"whole"]


@pytest.mark.parametrize("pieces", [[b"price=", b"300"], [MEGABYTE] * 6], ids=["short", "long"])
@pytest.mark.parametrize("framed", [b"".join, iter], ids=["length", "chunked"])
def test_a_whole_body_arrives_whole(app, ask, pieces, framed):
    assert ask("POST", body=framed(pieces), Allowed=10**7)[0] == 200
    assert app.bodies == [b"".join(pieces)]


def test_dozens_of_stalled_connections_delay_nobody(app, begin, ask):
    for start in [b"GET / HTTP/1.1\r\nHo", *UNFINISHED[:4]] * 20:
        begin(start)
    downloads = [begin(b"GET /download HTTP/1.1\r\nHost: a\r\n\r\n") for _ in range(6)]
    until(lambda: app.downloads_over == 6)  # unread, so no transaction waits for a reader either
    assert ask()[0] == 200
    assert answer(downloads[0]).read() == MEGABYTE * 12
    assert len(app.threads) <= threads.THREADS and all(each.is_alive() for each in app.threads)


def test_a_stalled_request_is_given_up(app, begin, monkeypatch):
    monkeypatch.setattr(front, "STALL_SECONDS", 0.1)
    assert answer(begin(UNFINISHED[0])).status == 408
    assert not app.bodies


@pytest.mark.parametrize("hangs_up", [True, False])
def test_a_download_that_nobody_reads_is_given_up(app, begin, monkeypatch, hangs_up):
    link = begin(b"GET /endless HTTP/1.1\r\nHost: a\r\n\r\n")
    link.recv(1)
    link.close() if hangs_up else monkeypatch.setattr(front, "STALL_SECONDS", 0.1)
    until(lambda: app.downloads_over)


def test_a_download_that_fails_does_not_look_whole(ask):
    with pytest.raises((IncompleteRead, ConnectionError)):
        ask(path="/failing")


@pytest.mark.parametrize("framed", [b"".join, iter], ids=["length", "chunked"])
def test_a_refused_body_never_reaches_the_disk(app, ask, framed, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "missing"
    assert ask("POST", body=framed([MEGABYTE] * 30))[0] == 413
    assert not app.bodies
    status, reason = ask("POST", body=framed([MEGABYTE] * 30), Allowed=10**8)
    assert status == 503 and b"no room" in reason
    assert 2 * len(MEGABYTE) < settings.DATA_UPLOAD_MAX_MEMORY_SIZE < spool.IN_MEMORY


def test_a_body_of_unstated_length_is_stopped_at_its_limit(app, ask, monkeypatch):
    monkeypatch.setattr(front, "ASK_AGAIN_AFTER", 1 << 20)
    assert ask("POST", body=iter([MEGABYTE] * 9), Allowed=5 << 20)[0] == 413
    assert not app.bodies


def test_unfinished_bodies_cannot_fill_the_memory(served, begin, ask, monkeypatch):
    monkeypatch.setattr(front, "MOST_HELD", 3 << 19)
    begin(post(b"Content-Length: 2000000", MEGABYTE))
    until(lambda: sum(body.tell() for body in list(served[0].held)) >= len(MEGABYTE))
    assert ask("POST", body=MEGABYTE)[0] == 503
    assert ask("POST", body=b"price=300")[0] == 200


def test_the_application_gets_the_request_as_wsgi_gives_it(app, begin):
    headers = b"Cookie: a=1\r\nCookie: b=2\r\nX-Forwarded-For: 1\r\nX_Forwarded_For: 2"
    answer(begin(b"GET /%C3%BC?q=%C3%BC HTTP/1.1\r\nHost: a\r\n" + headers + b"\r\n\r\n"))
    names = "PATH_INFO", "QUERY_STRING", "HTTP_COOKIE", "HTTP_X_FORWARDED_FOR", "REMOTE_ADDR"
    assert [app.environ[name] for name in names] == ["/Ã¼", "q=%C3%BC", "a=1;b=2", "1", "127.0.0.1"]
