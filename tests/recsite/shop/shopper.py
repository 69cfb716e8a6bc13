"""A shopper who uses the real pages and forms, over HTTP or through Django's test client."""

import gzip
import html
import re
import select
from collections import Counter
from dataclasses import dataclass
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin, urlsplit

FORM_TYPE = "application/x-www-form-urlencoded"
IN_PLACE = {"HX-Request": "true", "HX-Target": "stage"}


@dataclass(frozen=True)
class Page:
    path: str
    status: int
    html: str

    def find(self, pattern):
        return [html.unescape(found) for found in re.findall(pattern, self.html)]

    @property
    def text(self):
        words = re.sub(r"<[^>]*>", " ", re.sub(r"</?(?:b|mark|span)\b[^>]*>", "", self.html))
        return " ".join(html.unescape(words).split())

    @property
    def links(self):
        return [urljoin(self.path, link) for link in self.find(r'<a href="([^"]*)"')]

    def buttons(self, beginning=""):
        """The values of the page's actions, such as `category:0`, in order."""
        values = self.find(r'<button name="do"[^>]*? value="([^"]*)"')
        return [value for value in values if value.startswith(beginning)]

    def form(self, do, **fields):
        """Where pressing a button posts to, and what. Write `max.price` as `max_price`."""
        hidden = re.findall(r'<input type="hidden" name="([^"]*)" value="([^"]*)"', self.html)
        sent = {name: html.unescape(value) for name, value in hidden}
        sent |= {name.replace("_", ".", 1): value for name, value in fields.items()}
        [address, *_] = self.find(r'method="post" action="([^"]*)"') or [self.path]
        return address, sent | {"do": do}


class Shopper:
    """`send(method, path, body, headers)` gives a status, headers and text.

    With `in_place`, actions are sent as the page's script sends them, in one request each.
    """

    def __init__(self, send, in_place=False):
        self.send, self.in_place, self.page = send, in_place, None

    def open(self, path):
        return self._follow("GET", path, "", {})

    def start(self, slug, do="start", **fields):
        self.open(f"/shop/{slug}/")
        return self.press(do, **fields)

    def press(self, do, **fields):
        return self.post(*self.page.form(do, **fields))

    def post(self, address, fields):
        """Posting the same again is a retry, and makes no second step."""
        headers = IN_PLACE if self.in_place and re.match(r"/visit/[^/]+/\d", address) else {}
        return self._follow("POST", address, urlencode(fields, doseq=True), headers)

    def _follow(self, method, path, body, headers):
        status, answer, text = self.send(method, path, body, headers)
        if address := answer.get("HX-Redirect"):
            return self.open(address)
        if status in (302, 303):
            return self._follow("GET", answer["Location"], "", headers)
        path = answer.get("HX-Push-Url") or answer.get("HX-Replace-Url") or path
        self.page = Page(path, status, text)
        return self.page


def through(client):
    """A transport that goes through Django's test client."""

    def send(method, path, body, headers):
        response = client.generic(method, path, body, FORM_TYPE, headers=headers)
        return response.status_code, response.headers, response.text

    return send


class Connection:
    """A transport over one kept-alive connection. Change `url` to move, cookies and all."""

    def __init__(self, url):
        self.url, self.cookies, self.received = url, SimpleCookie(), 0
        self._open = {}

    def __call__(self, method, path, body, headers):
        host = urlsplit(self.url).netloc
        link = self._open.setdefault(host, HTTPConnection(host, timeout=60))
        if link.sock and select.select([link.sock], [], [], 0)[0]:
            link.close()  # the server has hung up on an idle connection; a browser reconnects too
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())
        headers = {
            "Cookie": cookies,
            "Content-Type": FORM_TYPE,
            "Accept-Encoding": "gzip",
            **headers,
        }
        try:
            link.request(method, path, body or None, headers)
            response = link.getresponse()
            content = response.read()
        except Exception:
            link.close()  # so that a retry connects afresh
            raise
        self.received += len(content)
        for cookie in response.headers.get_all("Set-Cookie", ()):
            self.cookies.load(cookie)
        if response.headers["Content-Encoding"] == "gzip":
            content = gzip.decompress(content)
        return response.status, response.headers, content.decode()

    def close(self):
        for link in self._open.values():
            link.close()


def crawl(shopper, most=2):
    """The current page and those that its links lead to within the visit, `most` of each kind."""
    within = re.match(r"/visit/[^/]+/", shopper.page.path)[0]
    pages, asked, kinds = [shopper.page], set(), Counter()
    for page in pages:
        for link in page.links:
            kind = re.sub(r"\d+", "", link)
            if link.startswith(within) and link not in asked and kinds[kind] < most:
                asked.add(link)
                kinds[kind] += 1
                pages.append(shopper.open(link))
    shopper.page = pages[0]
    return pages
