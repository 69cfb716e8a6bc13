import re

from playwright.sync_api import expect

POLL = 8000  # milliseconds, with some to spare


def test_the_monitor_stays_fresh_and_in_place_until_the_sign_in_lapses(
    sample_site, researcher_page
):
    page = researcher_page(sample_site, width=390)
    page.goto(f"{sample_site.url}/console/studies/")
    page.locator("[name=ready_made][value=senti-org]").click()
    slug = page.url.split("/")[-2]
    page.goto(f"{page.url}monitor/?who=pilot")
    scroller = page.get_by_role("group", name="Attrition by condition")
    scroller.evaluate("box => box.scrollLeft = 120")
    sample_site.run("pilot_study", slug, "--participants=1")
    expect(page.get_by_role("link", name="pilot-001")).to_be_visible(timeout=POLL)
    assert scroller.evaluate("box => box.scrollLeft") == 120

    page.context.clear_cookies()
    page.wait_for_url(re.compile("sign-in/.next=.*monitor"), timeout=POLL)
    expect(page.get_by_label("Password")).to_have_count(1)


def test_invite_prints_the_address_that_is_served(sample_site):
    assert sample_site.json("invite")["link"].startswith(f"{sample_site.url}/")
