import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.sites import Site

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. An error in any page's console fails the test."""
    contexts, errors = [], []

    def open_page(width=1280, expect_errors=False, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        if not expect_errors:
            contexts[-1].on("weberror", lambda error: errors.append(error.error))
            contexts[-1].on("console", lambda line: line.type == "error" and errors.append(line))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def assert_accessible():
    def check(page):
        results = Axe().run(page, options={"runOnly": WCAG_AA, "resultTypes": ["violations"]})
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    """A running site as it first starts, with the sample catalogs."""
    with Site(tmp_path_factory.mktemp("samples")).serving("--workers", "1") as site:
        yield site


@pytest.fixture(scope="session")
def real_site(tmp_path_factory, real_data):
    """A running site with the real cameras, as `cameras`."""
    site = Site(tmp_path_factory.mktemp("real"))
    site.run("import_catalog", "cameras", "--domain=cameras", "--products", real_data / "cameras")
    with site.serving("--workers", "1"):
        yield site


@pytest.fixture
def researcher_page(new_page):
    """Opens a site's console as a new researcher."""

    def sign_up(site, **options):
        page = new_page(**options)
        link = site.invitation()
        page.goto(link)
        page.get_by_label("Username").fill(f"researcher-{link[-7:-1]}")
        for field in page.locator("input[type=password]").all():
            field.fill("a long test passphrase")
        page.get_by_role("button", name="Make account").click()
        page.wait_for_url("**/console/")
        return page

    return sign_up
