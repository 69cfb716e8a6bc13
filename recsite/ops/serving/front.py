"""The event loop does all waiting on the network, so that Django's few threads never do.

A thread is given a request only once its whole body is here, and is free again once it has written
the response, whether or not anybody reads it. Granian's own WSGI interface does neither, and gives
a body that was cut short as if it had ended.
"""

import asyncio
import io
import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from typing import IO, Any

from django.conf import settings

from recsite.accounts.access import ASKING
from recsite.ops.serving.spool import Pipe, spool
from recsite.ops.serving.threads import Threads

STALL_SECONDS = 120
LINGER_SECONDS = 30
POLL_SECONDS = 0.5
PIECE = 256 << 10
ASK_AGAIN_AFTER = 64 << 20  # bytes of a body that did not state its length
SMALL = 64 << 10
MOST_HELD = 256 << 20  # of the bodies that are still arriving and have not been asked about

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Any], Any]

log = logging.getLogger(__name__)


class Response:
    """What a WSGI application answers, as it does."""

    def __init__(self, making: Callable[["Response"], Awaitable[None]]) -> None:
        self.status, self.headers, self.body = 0, list[tuple[bytes, bytes]](), Pipe()
        self.made = asyncio.ensure_future(making(self))

    def start(self, status: str, headers: list[tuple[str, str]]) -> None:
        self.status = int(status[:3])
        self.headers = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]

    async def next_piece(self) -> tuple[bytes, bool]:
        """And whether more follows. A page is one piece; a download starts before it is made."""
        while not self.made.done() and self.body.unread < PIECE:
            await asyncio.wait([self.made], timeout=POLL_SECONDS)
            if self.body.unread:
                break
        if made := self.made.done():
            self.made.result()
        return self.body.read(PIECE), not made or self.body.unread > 0


def refusal(status: int, reason: str) -> Response:
    async def make(response: Response) -> None:
        response.start(str(status), [("Content-Type", "text/plain")])
        response.body.write(f"{reason} Your last action was not stored.\n".encode())

    return Response(make)


class Refused(Exception):
    """Carries the response to a request whose body will not be taken."""


class Front:
    """A WSGI application as an ASGI one, for HTTP/1."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.threads = Threads()
        self.held = set[IO[bytes]]()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = environ_of(scope)
        with spool() as body:
            try:
                await self.take(body, environ, receive)
            except Refused as refused:
                body.close()
                await deliver(refused.args[0], receive, send)
                await linger(receive)
            else:
                await deliver(self.run(environ, body, length=body.tell()), receive, send)

    async def take(self, body: IO[bytes], environ: dict[str, Any], receive: Receive) -> None:
        """Receive the whole body. The application is asked before a long one is let in."""
        chunked = environ.pop("HTTP_TRANSFER_ENCODING", None)
        stated = 0 if chunked else int(environ.get("CONTENT_LENGTH", 0))
        allowed = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        self.held.add(body)
        try:
            while chunked or body.tell() < stated:
                if (length := max(stated, body.tell())) > allowed:
                    await self.ask(environ, length)
                    allowed = length + ASK_AGAIN_AFTER
                    self.held.discard(body)
                async with asyncio.timeout(STALL_SECONDS):
                    message = await receive()
                if message["type"] == "http.disconnect":
                    raise Refused(refusal(400, "The request was cut short."))
                await self.keep(body, message["body"])
                chunked = chunked and message["more_body"]
        except TimeoutError:
            raise Refused(refusal(408, "The request stopped arriving.")) from None
        except OSError as error:
            log.error("An upload could not be kept: %s", error)
            raise Refused(refusal(503, "The server has no room for this upload.")) from None
        finally:
            self.held.discard(body)

    async def keep(self, body: IO[bytes], piece: bytes) -> None:
        if body not in self.held:
            await asyncio.to_thread(body.write, piece)
        elif body.tell() > SMALL and sum(each.tell() for each in self.held) > MOST_HELD:
            raise Refused(refusal(503, "Too much is arriving at once."))
        else:
            body.write(piece)

    async def ask(self, environ: dict[str, Any], length: int) -> None:
        response = self.run(environ | {ASKING: True}, io.BytesIO(), length)
        await response.made
        if response.status != HTTPStatus.CONTINUE:
            raise Refused(response)

    def run(self, environ: dict[str, Any], body: IO[bytes], length: int) -> Response:
        body.seek(0)
        environ = environ | {"wsgi.input": body, "CONTENT_LENGTH": str(length)}

        def make(response: Response) -> None:
            with closing(self.application(environ, response.start)) as pieces:
                for piece in pieces:
                    try:
                        response.body.write(piece)
                    except BrokenPipeError:
                        return

        return Response(lambda it: asyncio.wrap_future(self.threads.submit(partial(make, it))))


async def deliver(response: Response, receive: Receive, send: Send) -> None:
    """If this ends early, Granian breaks the connection, so half a download never looks whole."""
    with closing(response.body):
        piece, more = await response.next_piece()
        head = {"status": response.status, "headers": response.headers}
        await send({"type": "http.response.start", **head})
        await send({"type": "http.response.body", "body": piece, "more_body": more})
        if not more:
            return
        gone = asyncio.ensure_future(disconnection(receive))
        try:
            while more and not gone.done():
                await asyncio.sleep(0)  # a fast reader must not keep the loop to itself
                piece, more = await response.next_piece()
                message = {"type": "http.response.body", "body": piece, "more_body": more}
                await asyncio.wait_for(send(message), STALL_SECONDS)
        except TimeoutError:
            log.warning("A download was cut off, because nobody was reading it.")
        finally:
            gone.cancel()


async def disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def linger(receive: Receive) -> None:
    """A browser reads a refusal only after it has sent everything, and not if we hang up first."""
    with suppress(TimeoutError):
        await asyncio.wait_for(disconnection(receive), LINGER_SECONDS)


def environ_of(scope: Message) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        if b"_" in name:
            continue  # it could pass for a header that the proxy sets
        key = name.decode().upper().replace("-", "_")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
        earlier = f"{environ[key]}{';' if key == 'HTTP_COOKIE' else ','}" if key in environ else ""
        environ[key] = earlier + value.decode("latin-1")
    return environ
