"""Shopping in a real browser."""

import csv
import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

FIRST_VISIT_BYTES = 150_000


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name}")).first


def link(page, name):
    return page.get_by_role("link", name=name).first


def step(page, do):
    """Do something that makes a step, and wait for its page."""
    before = page.url
    do()
    page.wait_for_url(lambda url: url != before)
    expect(page.locator("#stage")).not_to_have_attribute("aria-busy", "true")


def start(page, site, slug="sample-cameras", budget="600"):
    page.goto(f"{site.url}/shop/{slug}/")
    page.get_by_label("What is your budget?").fill(budget)
    step(page, button(page, "Show my best match").click)
    return page


def price(page):
    return float(re.sub(r"[^\d.]", "", page.locator(".heading .price").inner_text()))


def exported(site, table):
    """The newest visit's rows in one table of the export."""
    site.run("export_logs", "--out", path := site.data_dir / "export.zip")
    with zipfile.ZipFile(path) as archive:
        read = {
            name: list(csv.DictReader(io.StringIO(archive.read(f"{name}.csv").decode("utf-8-sig"))))
            for name in ("tasks", table)
        }
    path.unlink()
    return [row for row in read[table] if row["visit"] == read["tasks"][-1]["visit"]]


def test_the_export_holds_exactly_what_was_done_on_the_real_cameras(
    real_site, new_page, assert_accessible
):
    page = start(new_page(), real_site, "cameras", budget="400")
    assert_accessible(page)
    second = page.locator(".tweaks button").nth(1)
    _, _, feature, move = second.get_attribute("value").split(":")
    step(page, second.click)
    step(page, button(page, "Cheaper").click)
    step(page, button(page, "More like these").click)
    name = page.locator("#lead").inner_text()
    step(page, button(page, "Choose this camera").click)
    steps = exported(real_site, "steps")
    assert [row["kind"] for row in steps] == ["start", "critique", "critique", "category", "choose"]
    assert [row["parent"] for row in steps] == ["", *(row["number"] for row in steps[:-1])]
    actions = [json.loads(row["action"]) for row in steps]
    assert actions[0]["preferences"]["limits"] == [
        {"feature": "price", "on": "value", "low": None, "high": 400}
    ]
    wishes = [(wish["feature"], wish["move"]) for each in actions[1:3] for wish in each["wishes"]]
    assert wishes == [(feature, move), ("price", "improve_value")]
    assert actions[3]["index"] == 0
    catalog = csv.DictReader(io.StringIO(real_site.run("export_catalog", "cameras").stdout))
    assert {row["id"]: row["name"] for row in catalog}[actions[4]["product"]] == name


@pytest.mark.parametrize(
    "options",
    [{}, {"width": 390, "has_touch": True}, {"java_script_enabled": False}],
    ids=["mouse", "phone", "no scripts"],
)
def test_a_purchase_decision(sample_site, new_page, options):
    page = new_page(**options)
    page.goto(sample_site.url)
    link(page, "Sample cameras").click()
    page.get_by_label("What is your budget?").fill("600")
    page.get_by_role("checkbox", name=re.compile("^Zoom")).check()
    step(page, button(page, "Show my best match").click)
    first_price = price(page)
    step(page, button(page, "Cheaper").click)
    assert price(page) < first_price <= 600
    page.locator("a.opinion").first.click()
    expect(page.locator("blockquote mark").first).to_be_visible()
    link(page, "Back to results").or_(button(page, "Close")).click()
    link(page, "More options").click()
    page.get_by_role("group", name="Weight").get_by_label("Lighter").check()
    step(page, button(page, "Show what matches").click)
    expect(button(page, "Remove: Weight up to")).to_be_visible()
    for _ in range(2):
        step(page, page.locator("button[value^=save]").first.click)
    link(page, "Shortlist 2").click()
    link(page, "Differences only").click()
    name = page.locator("thead .name").last.inner_text()
    step(page, page.get_by_role("button", name="Choose").last.click)
    expect(page.locator("#lead")).to_have_text(name)
    expect(page.get_by_text("What you gained and gave up")).to_be_visible()


def test_a_purchase_decision_by_keyboard_alone(sample_site, new_page):
    page = new_page()

    def reach(target):
        target.wait_for()
        for _ in range(150):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    def press(target, key="Enter"):
        reach(target)
        page.keyboard.press(key)

    page.goto(sample_site.url)
    step(page, lambda: press(link(page, "Sample cameras")))
    reach(page.get_by_label("What is your budget?"))
    page.keyboard.type("600")
    step(page, lambda: page.keyboard.press("Enter"))
    press(link(page, "Why this one?"))
    expect(page.locator("#panel-title")).to_be_focused()
    page.keyboard.press("Escape")
    expect(link(page, "Why this one?")).to_be_focused()
    step(page, lambda: press(button(page, "Cheaper")))
    expect(button(page, "Cheaper")).to_be_focused()
    step(page, lambda: press(button(page, "More like these")))
    expect(page.locator("#lead")).to_be_focused()
    expect(page.locator("#lead")).to_be_in_viewport()
    step(page, lambda: press(button(page, "Choose this camera")))
    expect(page.get_by_text("Your choice", exact=True)).to_be_visible()


def test_undo_back_forward_reload_and_a_second_tab(sample_site, new_page):
    page = start(new_page(), sample_site)
    lead = page.locator("#lead")
    first = lead.inner_text()
    step(page, lambda: button(page, "Cheaper").dblclick(delay=150))
    second = lead.inner_text()
    for move, name in [
        (page.go_back, first),
        (page.go_forward, second),
        (page.reload, second),
        (link(page, "Undo").click, first),
    ]:
        move()
        expect(lead).to_have_text(name)
    other = page.context.new_page()
    other.goto(page.url)
    step(other, button(other, "More like these").click)
    step(page, page.locator(".offer .name").first.click)
    step(page, button(page, "Save").click)
    page.go_back()
    expect(link(page, "Shortlist 1")).to_be_visible()
    expect(lead).to_have_text(first)
    kinds = [row["kind"] for row in exported(sample_site, "steps")]
    assert kinds == ["start", "critique", "category", "shortlist"]


def test_focus_scroll_and_folds_survive_saving_and_what_was_seen_is_logged(sample_site, new_page):
    page = start(new_page(), sample_site)
    fold = page.locator("details.fold[id]").first
    fold.locator("summary").click()
    save = fold.locator(".save").last
    save.scroll_into_view_if_needed()
    place = save.bounding_box()["y"]
    step(page, save.click)
    expect(save).to_have_text("Saved")
    expect(save).to_be_focused()
    assert save.bounding_box()["y"] == pytest.approx(place, abs=3)
    with page.expect_response(lambda response: "away" in (response.request.post_data or "")):
        for hidden in (True, False):
            page.evaluate(
                """hidden => {
                    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
                    document.dispatchEvent(new Event("visibilitychange"));
                }""",
                hidden,
            )
    kinds = [row["kind"] for row in exported(sample_site, "events")]
    assert (kinds.count("unfold"), kinds.count("away")) == (1, 1)
    assert 2 <= kinds.count("seen") <= 14


def test_a_failed_request_says_so_and_its_retry_makes_one_step(sample_site, new_page):
    page = start(new_page(expect_errors=True), sample_site)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route(page.url, lose_the_answer, times=1)
    button(page, "Cheaper").click()
    expect(page.get_by_role("alert")).to_contain_text("That did not go through")
    step(page, button(page, "Try again").click)
    link(page, "Priorities and limits").click()
    page.get_by_label("Lowest price").fill("900")
    button(page, "Update results").click()
    expect(page.get_by_label("Lowest price")).to_have_js_property(
        "validationMessage", "The lowest price asked for is above the highest."
    )
    expect(page.get_by_label("Lowest price")).to_have_value("900")
    assert [row["kind"] for row in exported(sample_site, "steps")] == ["start", "critique"]


def test_searching_keeps_what_was_filled_in(sample_site, new_page):
    page = new_page()
    page.goto(f"{sample_site.url}/shop/sample-cameras/")
    page.get_by_role("checkbox", name="Battery").check()
    page.get_by_role("searchbox").fill("pocket")
    name = page.locator("#found .name").first.inner_text()
    step(page, page.locator("#found button").first.click)
    expect(page.locator("#lead")).to_have_text(name)
    expect(page.locator(".wants")).to_contain_text(re.compile("battery", re.I))


@pytest.mark.parametrize("scripts", [True, False])
def test_a_need_in_own_words_and_a_question(sample_site, new_page, assert_accessible, scripts):
    page = new_page(java_script_enabled=scripts)
    page.goto(f"{sample_site.url}/shop/sample-cameras/")
    for text in ("a long zoom, under $600", "same but cheaper"):
        page.get_by_label("What do you need it for?").fill(text)
        step(page, lambda: page.keyboard.press("Enter"))
        expect(page.locator(".heard q")).to_have_text(text)
    expect(button(page, "Remove: Up to")).to_be_visible()
    step(page, page.locator("#lead a").click)
    page.get_by_label("Ask the reviews").fill("is the zoom any good?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer blockquote mark").first).to_be_visible()
    if scripts:
        assert_accessible(page)


def test_back_closes_a_panel_and_a_panel_leaves_no_trace_in_the_history(sample_site, new_page):
    page = start(new_page(390), sample_site)
    first, dialog = page.url, page.locator("dialog")
    page.evaluate("window.sameDocument = true")
    for close in (page.go_back, button(page, "Close").click):
        link(page, "Why this one?").click()
        expect(dialog).to_be_visible()
        close()
        expect(dialog).to_be_hidden()
        page.wait_for_function("() => !history.state?.panel")
        assert page.url == first and page.evaluate("window.sameDocument")
    name = page.locator("#lead").inner_text()
    link(page, "More options").click()
    step(page, dialog.get_by_role("button", name="Cheaper").click)
    step(page, page.go_back)
    expect(page.locator("#lead")).to_have_text(name)
    page.go_back()
    expect(page.get_by_label("What is your budget?")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_filters_narrow_the_list_to_their_counts(sample_site, new_page, scripts):
    page = start(new_page(java_script_enabled=scripts), sample_site)
    step(page, link(page, "Browse all").click)
    page.get_by_role("checkbox", name="Waterproof").check()
    if not scripts:
        button(page, "Apply filters").click()
    page.wait_for_url("**has.waterproof=yes**")
    preset = button(page, "Up to")
    count = preset.locator("small").inner_text()
    step(page, preset.click)
    expect(page.locator("#tally")).to_contain_text(f"{count} camera")
    expect(preset).to_have_attribute("aria-pressed", "true")


def test_a_first_visit_is_light(sample_site, new_page):
    page, requests = new_page(), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(sample_site.url)
    start(page, sample_site).wait_for_load_state("networkidle")
    sizes = [each.sizes() for each in requests if "/samples/" not in each.url]
    total = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)
    print(f"Home, preferences and results: {total} bytes")
    assert 20_000 < total <= FIRST_VISIT_BYTES


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (390, "dark")])
def test_every_page_is_accessible(sample_site, new_page, assert_accessible, width, scheme):
    page = new_page(width, color_scheme=scheme, reduced_motion="reduce")
    for path in (
        "/",
        "/privacy/",
        "/shop/sample-cameras/?q=pocket",
        "/shop/sample-cameras/shared/",
    ):
        page.goto(sample_site.url + path)
        assert_accessible(page)
    assert_accessible(start(page, sample_site, budget="5"))
    step(page, button(page, "Drop").click)
    step(page, button(page, "Cheaper").click)
    for _ in range(2):
        step(page, page.locator("button[value^=save]").first.click)
    assert_accessible(page)
    here = page.url
    for name in ("of 5", "Why this one?", "More options", "Priorities and limits"):
        link(page, name).click()
        expect(page.locator("#panel-title")).to_be_focused()
        assert_accessible(page)
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()
    for rest in (
        "all/",
        "chart/",
        "compare/",
        "product/1/reviews/zoom/",
        "product/1/why/",
        "product/1/",
    ):
        page.goto(here + rest)
        assert_accessible(page)
    step(page, button(page, "Choose this camera").click)
    assert_accessible(page)
