"""The parts of a participant's pages that need a real browser."""

import zipfile

import pytest
import tomli_w
from playwright.sync_api import expect

from tests.browser.test_studies import press
from tests.recsite.studies.helpers import CONTACT, EVERY_TYPE, PROLIFIC, table


@pytest.fixture
def study(sample_site):
    scenario = {"catalog": "sample-cameras", "text": "Choose one."}
    back = f"{sample_site.url}/privacy/?cc={{code}}"
    design = {
        "title": "Every type",
        "contact": CONTACT,
        "consent": "May we?",
        "recruiting": PROLIFIC | {"completion_url": back},
        "conditions": [{"name": "Only"}],
        "scenarios": [scenario],
        "background": EVERY_TYPE,
    }
    (file := sample_site.data_dir / "every-type.toml").write_text(tomli_w.dumps(design))
    return sample_site.json("create_study", file, "--launch")


def test_answers_outlast_the_browser_and_the_end_leads_back_to_the_recruiter(
    sample_site, study, new_page, assert_accessible
):
    link = f"{sample_site.url}{study['path']}?PROLIFIC_PID=member&SESSION_ID=session"
    page = new_page()
    page.goto(link)
    press(page, "I agree to take part")
    expect(page.get_by_label("For how many years?")).to_be_hidden()
    page.get_by_label("Yes").check()
    page.get_by_label("For how many years?").fill("three")
    page.get_by_label("Trips").check()
    with page.expect_response(lambda response: "=50&" in (response.request.post_data or "")):
        page.get_by_role("slider").click()  # at its resting place
    page.close()

    page = new_page(390)
    page.goto(link)
    expect(page.get_by_label("Trips")).to_be_checked()
    expect(page.get_by_label("How sure are you?", exact=True)).to_have_value("50")
    for place, option in enumerate(("Age", "Price", "Size"), 1):
        page.get_by_label(option, exact=True).select_option(str(place))
    page.get_by_label("5, Dull").check()
    press(page, "Continue")
    expect(page.get_by_text("Please write just a number")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("For how many years?").fill("30")
    press(page, "Continue")
    assert_accessible(page)
    page.go_back()
    page.get_by_label("For how many years?").fill("3")
    press(page, "Continue")
    press(page, "Confirm and go on")

    press(page, "Start the task")
    press(page, "Show my best match")
    press(page, "Choose this camera")
    product = page.locator("tbody label").nth(7)
    name = product.inner_text().strip()
    product.click()
    expect(page.get_by_role("button", name="Switch to")).to_contain_text(name)
    page.get_by_label("Search by name").fill("nothing of the kind")
    page.get_by_label("Search by name").press("Enter")
    expect(page.get_by_text("0 products")).to_be_visible()
    page.get_by_role("button", name=f"Switch to the one I selected {name}").click()
    page.wait_for_url("**/privacy/?cc=DONE42")

    sample_site.run("export_logs", "--study", study["slug"], "--out", "every-type.zip")
    export = zipfile.ZipFile(sample_site.data_dir / "every-type.zip")
    answers = [row["answer"] for row in table(export, "answers")]
    assert answers == ["Yes", "3", "Trips", "Age | Price | Size", "50", "5"]
    assert [(row["before"], row["after"]) for row in table(export, "corrections")] == [("30", "3")]
