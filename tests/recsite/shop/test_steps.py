import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from pydantic import TypeAdapter

from explain.actions import Action
from explain.conversation import advance
from explain.ranking import Ranking
from recsite.catalog.storage import snapshots
from recsite.shop import visits
from recsite.shop.models import Event, Step, Visit
from recsite.shop.replay import render_look, render_step
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.shop.shopper import Page, Shopper, crawl, through


def products_on(page):
    return page.find(r'data-row="(\d+)"')


def test_in_place_an_action_answers_with_the_part_that_changed(catalog, client):
    shopper = Shopper(through(client), in_place=True)
    part = shopper.press(shopper.start("cams").buttons("critique")[0])
    whole = shopper.open(part.path)
    assert "<html" not in part.html and "<html" in whole.html
    assert products_on(part) == products_on(whole) and part.path.endswith("/2/")


def test_a_page_shows_its_impressions_in_their_order(catalog, shopper):
    page = shopper.start("cams")
    stored = visits.turn_of(Step.objects.get()).page
    ids = snapshots.load(catalog.published_id).products.ids
    assert tuple(ids[int(row)] for row in products_on(page)) == stored.shown
    assert len(stored.shown) == 25 and stored.categories and stored.reviewers_chose
    assert all(each.title in page.text for each in stored.categories)
    assert "Reviewers like you chose" in page.text


def test_a_form_sent_twice_makes_one_step_but_another_of_its_buttons_makes_another(
    catalog, shopper
):
    page = shopper.start("cams")
    paths = [shopper.post(*page.form(do)).path for do in ("category:0", "category:0", "category:1")]
    assert paths[0] == paths[1] != paths[2]
    assert list(Step.objects.order_by("number").values_list("parent", flat=True)) == [None, 1, 1]


def test_the_shortlist_outlasts_undo_back_and_other_tabs(catalog, shopper):
    first = shopper.start("cams")
    saved = shopper.press("save:2")
    shopper.press("category:0")
    [undo] = shopper.press("save:7").find(r'href="([^"]*)" class="quiet undo"')
    assert undo == saved.path
    for path in (undo, first.path):
        assert shopper.open(f"{path}compare/").buttons("unsave") == ["unsave:2", "unsave:7"]
    shopper.post(*first.form("unsave:2"))
    shopper.post(*saved.form("category:1"))
    assert Step.objects.latest("number").state["shortlist"] == ["c7"]
    assert not render_step(Step.objects.get(number=1)).count("Saved")


def test_saving_stays_on_the_page_and_never_leaves_the_visit(catalog, shopper):
    here = shopper.start("cams").path
    shopper.open(f"{here}product/3/")
    page = shopper.press("save:3")
    assert page.path.endswith("/product/3/") and page.buttons("unsave") == ["unsave:3"]
    assert (
        shopper.press("unsave:3", page="//other.example/").path
        == Step.objects.latest("pk").get_absolute_url()
    )


def test_the_panel_sends_several_wishes_and_an_amount(catalog, shopper):
    here = shopper.start("cams").path
    shopper.open(f"{here}product/3/critique/")
    shopper.press(
        "critique:3", wish_price="improve_value", amount_price=50, wish_zoom="keep", amount_zoom=9
    )
    assert Step.objects.latest("pk").action["wishes"] == [
        {"feature": "price", "move": "improve_value", "amount": 50},
        {"feature": "zoom", "move": "keep", "amount": None},
    ]


def test_removing_a_critique_keeps_the_budget(catalog, shopper):
    page = shopper.start("cams", max_price=450)
    shopper.press(page.buttons("critique")[0])
    assert shopper.press("loosen:price:value").buttons("relax") == ["relax:price:value"]
    assert not shopper.page.buttons("loosen")


def test_removing_the_budget_keeps_the_critique(catalog, shopper):
    page = shopper.start("cams", max_price=450)
    shopper.press(page.buttons("critique")[0])
    assert shopper.press("relax:price:value").buttons("loosen") == ["loosen:price:value"]
    assert not shopper.page.buttons("relax")


def test_when_nothing_fits_the_page_names_the_wish_and_shows_the_closest(catalog, shopper):
    page = shopper.start("cams", max_price=20)
    assert "Drop “Up to $20” 30 would match" in page.text
    assert "The closest" in page.text and "Over budget" in page.text
    assert "best match of 30 cameras" in shopper.press("release:price:value").text


def test_the_closing_page_says_what_was_gained_and_given_up(catalog, shopper):
    first = shopper.start("cams")
    page = shopper.press(first.buttons("critique")[0])
    closing = shopper.press(page.buttons("choose")[0])
    before, after = (int(each.find(r'class="price">\$(\d+)')[0]) for each in (first, page))
    assert f"Cheaper by ${before - after} ${after}, against ${before}" in closing.text
    assert Visit.objects.get().choice().state["chosen"] == Step.objects.get(number=2).page["top"]


@pytest.mark.parametrize("in_place", [False, True])
def test_bad_input_is_named_and_changes_nothing(catalog, client, in_place):
    shopper = Shopper(through(client), in_place)
    page = shopper.start("cams")
    for do, fields, named in [
        ("restate", {"max_price": "cheap"}, "Write price as a plain number"),
        ("restate", {"max_price": "inf"}, "Write price as a plain number"),
        ("restate", {"min_price": 300, "max_price": 200}, "lowest price asked for is above"),
        ("restate", {"weight_zoom": 9}, "less than or equal to 5"),
        ("restate", {"only_brand": "Zeppelin"}, "has the brand “Zeppelin”"),
        ("restate", {"kind": 99}, "no such kind"),
        ("critique:1", {}, "Pick at least one"),
        ("critique:1", {"wish_price": "improve_value", "amount_price": -4}, "0 or more"),
        ("critique:1:wings:keep", {}, "wings"),
        ("category:9", {}, "not on this page"),
        ("save:30", {}, "not something this page can do"),
        ("save:-1", {}, "not something this page can do"),
        ("dance", {}, "not something this page can do"),
        ("save:1", {"token": ""}, "not something this page can do"),
    ]:
        refused = shopper.post(*page.form(do, **fields))
        assert refused.status == 400 and named in refused.text, do
    assert Step.objects.count() == 1


def test_only_its_owner_opens_a_visit(catalog, shopper, stranger, client):
    page = shopper.start("cams")
    stranger.start("cams")
    pages = crawl(shopper, most=1)
    logged = Step.objects.count(), Event.objects.count()
    assert {stranger.open(each.path).status for each in pages} == {404}
    assert stranger.post(*page.form("category:0")).status == 404
    assert Client().get(page.path).status_code == 404
    assert client.post(f"{page.path}all/").status_code == 405
    assert client.delete(page.path).status_code == 405
    for missing in ("../2/", f"../{10**30}/", "product/30/", "product/0/evidence/wings/"):
        assert shopper.open(Page(page.path, 200, f'<a href="{missing}"').links[0]).status == 404
    assert (Step.objects.count(), Event.objects.count()) == logged


def test_keep_looking_leads_to_results_even_after_a_second_choice(catalog, shopper):
    results = shopper.start("cams")
    shopper.open(f"{shopper.press('choose:1').path}product/2/")
    assert shopper.press("choose:2").find(r'href="([^"]*)"[^>]*>Keep looking') == [results.path]


def test_a_step_from_a_later_release_is_refused_by_name(catalog, shopper):
    here = shopper.start("cams").path
    Step.objects.update(format=99)
    assert "later release" in shopper.open(here).text


def test_an_action_that_cannot_be_stored_is_not_acknowledged(catalog, monkeypatch):
    shopper = Shopper(through(Client(raise_request_exception=False)))
    form = shopper.start("cams").form("category:0")

    def full(*arguments, **keywords):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Step, "save", full)
        assert shopper.post(*form).status == 503
    assert shopper.post(*form).path.endswith("/2/")


@pytest.mark.parametrize(
    "method", [{}, {"interface": "org"}, {"rule": "published", "learner": "published"}]
)
def test_replaying_the_log_gives_the_same_pages(catalog, shopper, method):
    rng = random.Random(0)
    seen = [shopper.start("cams", weight_zoom=5, **method)]
    while len(seen) < 25:
        page = rng.choice(seen[-4:])  # as after Back, or in another tab
        if buttons := page.buttons(rng.choice(["critique", "category", "loosen", ""])):
            seen.append(shopper.post(*page.form(rng.choice(buttons))))
    visit = Visit.objects.get()
    snapshot, settings = snapshots.load(visit.snapshot_id), visits.settings_of(visit)
    shown, turns = {page.path: page for page in seen}, {None: None}
    for step in visit.steps.order_by("number"):
        action = TypeAdapter(Action).validate_python(step.action)
        if before := turns[step.parent]:
            state = before.state.model_copy(
                update={"shortlist": visits.shortlist(visit, step.number - 1)}
            )
            before = before.model_copy(update={"state": state})
        turns[step.number] = advance(snapshot, settings, before, action, visit.seed)
        assert turns[step.number] == visits.turn_of(step)
        replayed = Page("", 200, render_step(step))
        assert products_on(replayed) == products_on(shown[step.get_absolute_url()])
        assert not replayed.links
        assert len(ids := replayed.find(r' id="([^"]*)"')) == len(set(ids))


def test_replay_draws_what_was_stored_however_ranking_has_changed(shopper, host, monkeypatch):
    visit = host()
    shopper.open(visit.get_absolute_url())
    shopper.press(shopper.press("start", weight_zoom=5).buttons("critique")[0])
    crawl(shopper, most=1)
    shopper.press("choose:3")

    def replayed():
        return [*map(render_step, visit.steps.all()), *map(render_look, visit.events.all())]

    before = replayed()
    monkeypatch.delattr(Ranking, "__init__")
    assert replayed() == before and len(set(before)) > 10


def test_queries_are_few_and_do_not_grow_with_the_catalog(db, client):
    counts = []
    for slug, size in (("small", 8), ("large", 60)):
        make_catalog(slug, products=size, listed=True)
        shopper = Shopper(through(client), in_place=True)
        shopper.start(slug, "start:product:0")
        counts.append([])
        for rest in ("", "all/", "chart/", "compare/", "product/1/", "product/1/evidence/zoom/"):
            page = shopper.page if rest else shopper.press(shopper.page.buttons("save")[0])
            with CaptureQueriesContext(connection) as queries:
                shopper.open(page.path + rest) if rest else shopper.press("critique:1:price:keep")
            counts[-1].append(len([each for each in queries if "SAVEPOINT" not in each["sql"]]))
            shopper.page = page if rest else shopper.page
    assert counts[0] == counts[1] and counts[0][0] == 8 and max(counts[0]) <= 15


def test_simultaneous_requests_neither_double_a_step_nor_share_a_number(transactional_db, client):
    make_catalog(listed=True)
    page = Shopper(through(client)).start("cams")

    def send(number):
        tab = Client()
        tab.cookies = client.cookies
        shopper = Shopper(through(tab), in_place=True)
        try:
            shopper.open(f"{page.path}product/{number}/")
            return shopper.post(*page.form(f"dismiss:{number % 3}")).status
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(send, range(12))) == {200}
    numbers = [each.number for each in (*Step.objects.all(), *Event.objects.all())]
    assert Step.objects.count() == 4 and sorted(numbers) == list(range(1, 17))
