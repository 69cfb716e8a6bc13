"""The nginx example of docs/deployment.md, with only its addresses and files changed."""

import re
import shutil
import ssl
import subprocess
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest
from django.urls import reverse

from tests.owner import MULTIPART, make_token, multipart, sign_up
from tests.recsite.shop.shopper import Connection
from tests.sites import Site, free_port

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
LONG = multipart({"products": "id,price\n" + "c001,100\n" * 600_000})

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


class Proxy:
    def __init__(self, folder):
        self.folder, self.http, self.https = folder, free_port(), free_port()
        self.url = f"https://localhost:{self.https}"
        self.site = Site(folder / "data", RECSITE_PUBLIC_URL=self.url)
        make = "openssl req -x509 -nodes -subj /CN=localhost -out a.pem -keyout a.key -newkey rsa"
        subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "a.pem")

    def configuration(self):
        [example] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        for printed, ours in {
            "listen 80;": f"listen 127.0.0.1:{self.http};",
            "listen 443": f"listen 127.0.0.1:{self.https}",
            "http://127.0.0.1:8000": self.site.url,
            "https://example.org": self.url,
            "/etc/ssl/example.org": str(self.folder / "a"),
            "example.org": "localhost",
        }.items():
            assert printed in example
            example = example.replace(printed, ours)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        files = "".join(f"{kind}_temp_path {kind};" for kind in kinds) + "access_log access.log;"
        return f"daemon off; master_process off; pid pid; events {{}} http {{ {files} {example} }}"

    def link(self):
        return HTTPSConnection("localhost", self.https, context=self.trust, timeout=60)

    def browser(self):
        connection = Connection(self.url)
        connection._open[f"localhost:{self.https}"] = self.link()
        return lambda *request: connection(*request[:3], {"Origin": self.url} | request[3])


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, stocked):
    proxy = Proxy(folder := tmp_path_factory.mktemp("proxy"))
    stocked(proxy.site.data_dir)
    (folder / "nginx.conf").write_text(proxy.configuration())
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
        try:
            with proxy.site.serving("--workers=1"):
                assert nginx.poll() is None, (folder / "error.log").read_text()
                yield proxy
        finally:
            nginx.kill()


@pytest.fixture(scope="module")
def owner(proxy):
    return sign_up(proxy.site, proxy.browser())


def test_plain_http_is_redirected(proxy):
    link = HTTPConnection("127.0.0.1", proxy.http)
    link.request("GET", "/shop/?a=1")
    response = link.getresponse()
    assert (response.status, response.headers["Location"]) == (301, f"{proxy.url}/shop/?a=1")


def test_a_shopper_shops_and_nothing_is_logged(proxy, owner):
    page = owner.start("cams", max_price=300)
    assert owner.press(page.buttons("critique")[0]).buttons("choose")
    assert owner.open("/private-link").status == 404
    assert not any(log.read_text() for log in proxy.folder.glob("*.log"))


def test_a_download_comes_through(owner):
    assert "c001" in owner.open("/console/catalogs/cams/products.csv").html


def announce(proxy, path, framing=("Content-Length", 1 << 30), start=None):
    """The answer to a request that has only begun."""
    link = proxy.link()
    link.request("POST", path, start, dict([framing]))
    with link.getresponse() as response:
        return response.status, response.read().decode()


@pytest.mark.parametrize("path", ["/console/sign-in/", "/console/join/a/", "/console/", "/"])
def test_nginx_refuses_a_long_body_where_none_is_wanted(proxy, path):
    status, text = announce(proxy, path)
    assert status == 413 and "nginx" in text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("catalog:new", []), ("catalog:update", ["a"]), ("studies:own_methods", ["a"])],
)
def test_a_strangers_upload_is_refused_before_nginx_has_stored_it(proxy, name, arguments):
    status, text = announce(proxy, reverse(name, args=arguments))
    assert status == 413 and "sign in first" in text


def test_so_is_one_that_does_not_state_its_length(proxy):
    """Without `proxy_http_version 1.1`, nginx would wait for all of it."""
    chunk = b"%x\r\n%b\r\n" % (len(LONG), LONG)
    path = "/api/v1/catalogs/cams/update"
    assert announce(proxy, path, ("Transfer-Encoding", "chunked"), chunk)[0] == 401


def test_an_owners_upload_gets_through(owner):
    headers = {"Authorization": f"Bearer {make_token(owner, 'cams')}", "Content-Type": MULTIPART}
    path = "/api/v1/catalogs/cams/update"
    status, _, text = owner.send("POST", path, iter([LONG]), headers)
    assert status == 202, text
