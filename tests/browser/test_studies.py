import zipfile

from playwright.sync_api import expect

from tests.recsite.studies.helpers import CONTACT, table

PHONE = 390


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=role == "link").first.click()


def answer(page):
    """Picks the second answer to everything, unless the question asks for agreement."""
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").nth(3 if "“Agree”" in question.inner_text() else 1).check()
    press(page, "Continue")
    press(page, "Confirm and go on")


def take_part(page, link, check):
    """Returns the text of the page of results."""
    page.goto(link)
    expect(page.get_by_text("are fictional")).to_be_visible()
    check(page)
    press(page, "I agree to take part")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("still need your attention")
    check(page)
    answer(page)
    press(page, "Start the task")
    press(page, "Show my best match")
    expect(page.get_by_role("button", name="Choose this camera").first).to_be_visible()
    results = page.locator("main").inner_text()
    press(page, "Choose this camera")
    expect(page.get_by_role("heading", name="How did it go?")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="How did it go?")).to_be_visible()
    answer(page)
    page.locator("[name=product]").nth(7).check()
    check(page)
    press(page, "Switch to the one I selected")
    page.get_by_label("Is there anything else").fill("=1+1")
    press(page, "Continue")
    page.get_by_role("button", name="Confirm and go on").dblclick()
    expect(page.get_by_text("DONE42")).to_be_visible()
    check(page)
    return results


def test_a_study_is_designed_launched_taken_analysed_and_exported(
    sample_site, researcher_page, new_page, assert_accessible
):
    console = researcher_page(sample_site)
    press(console, "Studies", "link")
    press(console, "Start from this design")
    expect(console.get_by_role("button", name="Launch the study")).to_be_disabled()
    press(console, "Put that right", "link")
    console.get_by_label("Contact").fill(CONTACT)
    press(console, "Save")
    expect(console.get_by_text("They differ in: Interface.")).to_be_visible()
    assert_accessible(console)

    press(console, "Edit: Sample and assignment", "link")
    console.get_by_label("Places for each cell in a block").fill("1")
    press(console, "Save")
    press(console, "Edit: Recruiting", "link")
    console.get_by_label("Completion address").fill(f"{sample_site.url}/privacy/?cc={{code}}")
    console.get_by_label("Code for finishing").fill("DONE42")
    press(console, "Save")
    console.locator("#background").get_by_role("link", name="Add a question").click()
    console.get_by_label("Question or statement").fill("Do you own a {product}?")
    expect(console.get_by_label("Options", exact=True)).to_be_hidden()
    console.get_by_label("One of several options").check()
    console.get_by_label("Options", exact=True).fill("Yes\nNo")
    assert_accessible(console)
    press(console, "Save")
    with console.expect_popup() as preview:
        press(console, "Preview: ORG")
    expect(preview.value.get_by_text("This is a preview")).to_be_visible()
    preview.value.close()
    press(console, "Run", "link")
    press(console, "Launch the study")
    link = console.locator("#link").inner_text()
    assert_accessible(console)

    plain = new_page(java_script_enabled=False)
    results = [take_part(new_page(PHONE), link, assert_accessible), take_part(plain, link, id)]
    assert sorted("opinion at" in text for text in results) == [False, True]
    press(plain, "Return to the recruiting site", "link")
    plain.wait_for_url("**/privacy/?cc=DONE42")

    press(console, "Monitor", "link")
    expect(console.get_by_role("heading", name="of 200 finished")).to_be_visible()
    expect(console.get_by_role("cell", name="Finished", exact=True)).to_have_count(2)
    assert_accessible(console)
    press(console, "P001", "link")
    press(console, "Replay page by page", "link")
    press(console, "Next", "link")
    expect(console.get_by_role("button", name="Choose this camera").first).to_be_disabled()
    press(console, "Results", "link")
    press(console, "Record a look and show the results")
    press(console, "Without exclusions", "link")
    expect(console.get_by_text("2 participants analysed")).to_be_visible()
    expect(console.locator("#H1")).to_contain_text("Too little data")
    assert_accessible(console)

    press(console, "Export", "link")
    with console.expect_download() as download:
        press(console, "Download the zip")
    export = zipfile.ZipFile(download.value.path())
    tasks = table(export, "tasks")
    assert sorted(task["condition"] for task in tasks) == ["ORG", "Senti-ORG"]
    assert {(task["status"], task["switched"]) for task in tasks} == {("finished", "TRUE")}
    assert {row["failed_checks"] for row in table(export, "participants")} == {"0"}
    assert [row["kind"] for row in table(export, "steps")] == ["start", "choose"] * 2
    said = [(row["question"], row["answer"]) for row in table(export, "answers")]
    assert said.count(("comments", "'=1+1")) == said.count(("question_1", "No")) == 2
