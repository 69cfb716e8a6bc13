"""A shop owner brings in a kind of product that Recsite has never seen."""

import re

import pytest
from playwright.sync_api import expect

from tests.recsite.catalog.kettles import write_kettles
from tests.recsite.catalog.owner import CAMERAS, REVIEWS

WORKER_MS = 120_000


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def upload(page, site, files):
    page.goto(f"{site.url}/console/catalogs/")
    click(page, "New catalog", "link")
    page.get_by_label("What are the products?").fill("Kettles")
    page.get_by_label("Product file").set_input_files(files[0])
    page.get_by_label("Review file").set_input_files(files[1])


def test_from_two_files_to_a_purchase(
    sample_site, researcher_page, new_page, assert_accessible, tmp_path
):
    page = researcher_page(sample_site)
    upload(page, sample_site, write_kettles(tmp_path))
    assert_accessible(page)
    click(page, "Upload")

    page.wait_for_url("**/features/", timeout=WORKER_MS)
    expect(page.get_by_role("group", name="noise").get_by_label("How it is")).to_have_value("less")
    page.get_by_label("Use spout").uncheck()
    page.get_by_role("group", name="lid").get_by_label("Reviewers' words").fill("lid, cover")
    assert_accessible(page)
    click(page, "Continue")

    power = page.get_by_label("Power", exact=True)
    examples = page.locator(".mapping", has=power).get_by_role("list", include_hidden=True)
    power.select_option("Do not read")
    expect(examples).to_be_empty()
    power.select_option(":Power")
    expect(examples).to_contain_text("00 W")
    assert_accessible(page)
    click(page, "Import")

    expect(page.get_by_text("30 products · 300 reviews")).to_be_visible(timeout=WORKER_MS)
    expect(page.get_by_role("row", name="Power 100%")).to_be_visible()
    expect(page.get_by_role("row", name="Most popular")).to_be_visible(timeout=WORKER_MS)
    page.get_by_label("Feature to check").select_option("lid")
    expect(page.locator("#sentences .tag", has_not_text="Lid")).to_have_count(0)
    expect(page.locator("#sentences mark").first).to_contain_text("lid")
    assert_accessible(page)

    shopper = new_page()
    shopper.goto(sample_site.url)
    expect(shopper.get_by_role("link", name="Kettles")).to_have_count(0)
    click(page, "List it in the shop")
    expect(page.get_by_text("It is now in the shop")).to_be_visible()
    shopper.reload()
    shopper.get_by_role("link", name="Kettles").click()
    shopper.locator("[name='max.price']").fill("60")
    click(shopper, "Show my best match")
    expect(shopper.get_by_role("main")).to_contain_text(
        re.compile(r"better reviews on (lid|handle)", re.I)
    )
    expect(shopper.get_by_role("main")).not_to_contain_text("reviews on spout")
    shopper.locator("button[value^='choose:']").first.click()
    expect(shopper.get_by_role("main")).to_contain_text("Your choice")


def test_on_a_phone_without_javascript(sample_site, researcher_page, tmp_path):
    page = researcher_page(sample_site, width=390, java_script_enabled=False)
    upload(page, sample_site, write_kettles(tmp_path, text_column="Zzz"))
    click(page, "Upload")
    page.get_by_role("link", name="Correct it").click(timeout=WORKER_MS)
    page.get_by_label("Text", exact=True).select_option(":Zzz")
    click(page, "Suggest features")
    page.get_by_role("button", name="Continue").click(timeout=WORKER_MS)
    click(page, "Import")
    expect(page.get_by_text("30 products · 300 reviews")).to_be_visible(timeout=WORKER_MS)


@pytest.mark.parametrize("width", [1280, 390])
def test_an_owner_updates_corrects_and_undoes(
    sample_site, researcher_page, assert_accessible, tmp_path, width
):
    page = researcher_page(sample_site, width=width)
    (first := tmp_path / "range.csv").write_text(CAMERAS)
    (reviews := tmp_path / "reviews.csv").write_text(REVIEWS)
    (prices := tmp_path / "prices.csv").write_text("SKU,Price\nB,20000\nC,30000\nD,40000\n")
    upload(page, sample_site, [first, reviews])
    page.get_by_label("features for cameras").check()
    click(page, "Upload")
    page.get_by_text("Numbers, dates, units").click()
    with page.expect_navigation():
        page.get_by_label("Currency", exact=True).last.press("Enter")
    expect(page.get_by_role("heading", name="Are your files read correctly?")).to_be_visible()
    click(page, "Import")

    page.get_by_role("link", name="Upload new files").click(timeout=WORKER_MS)
    page.get_by_label("Product file").set_input_files(prices)
    click(page, "Upload")
    click(page, "See what would change")
    page.get_by_label("Yes, I have checked").check(timeout=WORKER_MS)
    assert_accessible(page)
    click(page, "Publish")
    click(page, "History", "link")
    assert_accessible(page)
    click(page, "Bring back…", "link")
    click(page, "Bring it back")

    click(page, "Products", "link")
    expect(page.get_by_role("listitem").filter(has_text="Belmar")).to_contain_text("200 USD")
    assert_accessible(page)
    page.get_by_role("link", name="Belmar").click()
    page.get_by_label("Price").fill("189.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert_accessible(page)
    click(page, "Its 1 review", "link")
    click(page, "It is against")
    expect(page.get_by_text("Screen: against")).to_be_visible()
    assert_accessible(page)
    click(page, "Publish them")
    page.get_by_role("link", name="Corrections", exact=True).click(timeout=WORKER_MS)
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(2)
    assert_accessible(page)
