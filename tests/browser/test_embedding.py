"""The finder on a plain page of another site, in a browser that blocks third-party cookies."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import QUIET

SLUG = "sample-cameras"
PAGE = """<!doctype html><title>A shop</title><link rel="icon" href="data:,">
<h1>A shop</h1><p id="cart">Empty</p>
<script src="{site}/embed.js" data-catalog="{slug}" {more} async></script>
<script>
  document.addEventListener("recsite:choose", ({{ detail }}) => cart.append(` ${{detail.sku}}`));
</script>"""


@pytest.fixture(scope="module")
def browser():
    args = [*QUIET, "--test-third-party-cookie-phaseout"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=args)


@contextmanager
def another_site(folder):
    """On `localhost`, which is another site than the finder's `127.0.0.1`."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def hosts(sample_site, tmp_path_factory):
    """Two sites with the same pages, of which only the first is listed."""
    folder = tmp_path_factory.mktemp("host")
    for name, more in (("index", ""), ("product", 'data-sku="c001"')):
        (folder / f"{name}.html").write_text(
            PAGE.format(site=sample_site.url, slug=SLUG, more=more)
        )
    with another_site(folder) as listed, another_site(folder) as unlisted:
        sample_site.run(
            "shell",
            "-c",
            f"Catalog.objects.get(slug={SLUG!r}).origins.create(address={listed!r})",
        )
        yield listed, unlisted


def height(page):
    return page.locator("iframe").evaluate("frame => frame.offsetHeight")


def test_shopping_to_a_choice_tells_the_host_page_once(new_page, hosts):
    page = new_page()
    page.goto(hosts[0])
    finder = page.frame_locator("iframe")
    finder.get_by_role("button", name="Show my best match").click()
    finder.locator(".tweaks button").first.click()
    expect(finder.locator(".fresh")).to_be_visible()
    page.wait_for_function("document.querySelector('iframe').offsetHeight > 1200")
    finder.locator(".offer .tune:visible").last.click()
    expect(finder.locator("#panel-title")).to_be_in_viewport()
    finder.get_by_role("button", name="Close").click()
    choose = finder.get_by_role("button", name="Choose this")
    sku = f"c{int(choose.get_attribute('value').split(':')[1]) + 1:03}"
    choose.click()
    expect(page.locator("#cart")).to_have_text(f"Empty {sku}")
    page.reload()
    expect(finder.get_by_text("Your choice", exact=True)).to_be_visible()
    expect(page.locator("#cart")).to_have_text("Empty")
    assert not page.context.cookies()


def test_one_product_leads_on_to_others_like_it(new_page, hosts):
    page = new_page(390)
    page.goto(f"{hosts[0]}/product.html")
    finder = page.frame_locator("iframe")
    expect(finder.get_by_role("heading", name="The verdict")).to_be_visible()
    finder.locator(".tweaks button").first.click()
    expect(finder.locator(".likeness")).to_be_visible()


def test_a_product_s_public_page_is_accessible(new_page, sample_site, assert_accessible):
    page = new_page(390)
    page.goto(f"{sample_site.url}/shop/{SLUG}/products/c001/")
    assert_accessible(page)
    page.get_by_role("link", name="Compare with").click()
    expect(page.get_by_text("Top of this search")).to_be_visible()


def test_an_origin_that_is_not_listed_gets_nothing(new_page, hosts, sample_site):
    page = new_page(expect_errors=True)
    with page.expect_console_message(lambda line: "Recsite shows nothing" in line.text):
        page.goto(hosts[1])
    assert height(page) == 0 and not page.frame_locator("iframe").locator("#stage").count()
    call = "url => fetch(url).then(reply => reply.status, () => 'blocked')"
    address = f"{sample_site.url}/api/v1/catalogs/{SLUG}"
    assert page.evaluate(call, address) == "blocked"
    page.goto(hosts[0])
    assert page.evaluate(call, address) == 200
