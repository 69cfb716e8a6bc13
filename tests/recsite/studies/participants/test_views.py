import re

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.test import Client

from recsite.shop.models import Event, Grant, Step, Visit
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.models import Answer, Participant, Task
from recsite.studies.participants.pilot import Controls
from recsite.studies.participants.stages import stages_of
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.studies.helpers import CONTACT, PROLIFIC, Walker, make_study

pytestmark = pytest.mark.usefixtures("catalog")


def row_counts():
    return {model.__name__: model.objects.count() for model in apps.get_models()}


def walkers_by_condition(study, kind):
    walkers = [Walker(study).until(kind) for _ in range(4)]
    return {study.design.cell_name(walker.row.cell): walker for walker in walkers}


def test_nothing_is_stored_before_consent(client):
    entrance = make_study().cohort("real").get_absolute_url()
    before = row_counts()
    page = client.get(entrance).text
    assert CONTACT in page and "look for a camera" in page and "fictional" not in page
    assert "nothing about you was recorded" in client.get(f"{entrance}declined/").text
    assert client.post(entrance, {"consent": "no"}).status_code == 200
    assert row_counts() == before and not Session.objects.exists()


def test_consent_says_that_a_catalog_is_fictional(client):
    make_catalog("made-up", fictional=True)
    study = make_study(scenarios=[{"catalog": "made-up", "text": "Buy one."}])
    assert "are fictional" in client.get(study.cohort("real").get_absolute_url()).text


def test_the_whole_path_stores_every_answer_and_ends_in_the_debrief():
    study = make_study()
    walker = Walker(study).finish()
    assert "two ways of explaining" in walker.html
    (record,) = data_of(study.cohort("real"))
    (task,) = record.tasks
    assert (record.status, record.failed_checks) == ("finished", 0)
    assert {*record.answers, *task.answers} == set(study.design.questions)
    assert task.effort.chosen == Step.objects.get(kind="choose").action["product"]
    assert task.switched == (task.task.final != task.effort.chosen)


def test_within_subjects_each_condition_comes_once_in_its_own_catalog():
    make_catalog("others")
    scenarios = [{"catalog": slug, "text": f"Shop in {slug}."} for slug in ("cams", "others")]
    study = make_study(subjects="within", scenarios=scenarios, assignment={"block_repeats": 1})
    fields = ("visit__settings__interface", "visit__snapshot__catalog__slug")
    got = {
        tuple(Walker(study).finish().row.tasks.order_by("position").values_list(*fields))
        for _ in range(4)
    }
    assert got == {
        ((first, here), (second, there))
        for first, second in (("org", "senti-org"), ("senti-org", "org"))
        for here, there in (("cams", "others"), ("others", "cams"))
    }


def test_sending_any_form_again_or_early_changes_nothing():
    study = make_study()
    walker, sent = Walker(study), []

    def twice(path, data):
        first = walker.fetch(path, data)
        if data is not None:
            sent.append((path, data))
            before = row_counts()
            for again in sent:  # a double click, and every tab that was left behind
                walker.client.post(*again)
            assert row_counts() | {"Event": 0} == before | {"Event": 0}
        return first

    walker.transport = twice
    for stage, _ in enumerate(walker.stages):
        cell = walker.row.cell
        for forged in (stage + 1, stage + 2, -1, "x", ""):
            edited = {"stage": forged, "cell": 1 - (cell or 0), "decision": "keep"}
            walker.client.post(walker.link, walker.page.hidden | edited)
            walker.client.get(walker.link, edited)
        assert (walker.row.stage, walker.row.cell) == (stage, cell)
    assert walker.row.status == "finished"
    assert (Participant.objects.count(), Task.objects.count()) == (1, 1)
    assert Answer.objects.count() == len(study.design.questions)


def test_a_double_click_on_consent_whose_first_answer_is_lost_enrols_once(client):
    entrance = make_study().cohort("real").get_absolute_url()
    client.get(entrance)
    first, second = (client.post(entrance, {"consent": "yes"}).url for _ in range(2))
    assert first == second == Participant.objects.get().get_absolute_url()


def test_the_task_cannot_be_skipped():
    walker = Walker(make_study()).until("task")
    walker.send(do="start")
    response = walker.client.post(walker.link, walker.page.hidden | {"stage": walker.row.stage})
    assert "Carry on with the task" in response.text and walker.row.stage == 2


def test_missing_answers_are_pointed_out_and_the_rest_kept():
    study = make_study()
    walker = Walker(study).until("background")
    walker.send(**walker.answers(study.design.background, gender="", knowledge_1="9"))
    assert "2 still need your attention" in walker.html
    assert walker.html.count(" checked") == len(study.design.background) - 2
    assert not Answer.objects.exists()


def test_the_screened_out_take_no_cell_and_get_their_own_code():
    study = make_study(recruiting=PROLIFIC | {"method": "open"})
    walker = Walker(study).until("background")
    walker.fill_in(study.design.background, age="Under 18")
    assert "cc=OUT42" in walker.html and "DONE42" not in walker.html
    assert "two ways of explaining" not in walker.html
    assert (walker.row.status, walker.row.cell) == ("screened_out", None)


def test_the_code_appears_only_at_the_end_and_never_to_a_pilot():
    study = make_study(recruiting=PROLIFIC | {"method": "open"})
    *earlier, last = Walker(study).finish().pages
    assert 'href="http://127.0.0.1:9/complete?cc=DONE42"' in last
    assert "DONE42" not in "".join(earlier + Walker(study, kind="pilot").finish().pages)


@pytest.mark.parametrize("kind", ["background", "task", "switching"])
def test_the_personal_link_resumes_in_another_browser(kind):
    study = make_study()
    walker = Walker(study).until(kind)
    walker.client = Client(enforce_csrf_checks=True)
    walker.open(walker.link)
    if kind == "task":
        walker.open(next(link for link in walker.page.links if link.endswith("?resume")))
    assert walker.finish().row.status == "finished"
    assert walker.client.get(study.cohort("real").get_absolute_url()).url == walker.link
    assert Participant.objects.count() == 1


def test_withdrawal_erases_all_but_a_count():
    study = make_study()
    Walker(study).finish()
    theirs = (Participant, Task, Answer, Visit, Step, Event, Grant)
    before = [model.objects.count() for model in theirs]
    walker = Walker(study).until("closing")
    cell, path = walker.row.cell, f"{walker.link}withdraw/"
    walker.open(path)
    form = walker.page.hidden
    for _ in range(2):
        walker.open(path, form)
        assert "You have withdrawn" in walker.html
    assert [model.objects.count() for model in theirs] == before
    assert study.cohort("real").withdrawn == {str(cell): 1}
    assert walker.client.get(walker.link).status_code == 404
    assert walker.client.get("/").status_code == 200


def test_the_public_shop_is_shut_until_the_end():
    walker = Walker(make_study()).until("scenario")
    assert walker.client.get("/shop/cams/").status_code == 403
    assert walker.finish().client.get("/shop/cams/").status_code == 200


def test_no_page_names_a_condition_a_seller_or_another_host():
    for walker in walkers_by_condition(make_study(), "scenario").values():
        seen = "".join(walker.finish().pages)
        assert not re.search(r"senti|\bORG\b", seen.replace("example.org", ""), re.IGNORECASE)
        assert not re.search(r'(href|src|action)="(https?:)?//', seen)
        assert "attention" not in seen and "shop.example" not in seen


def test_the_switching_page_is_the_same_in_both_conditions():
    walkers = walkers_by_condition(make_study(), "switching")
    senti_org, org = (re.search("<table.*</table>", w.html, re.DOTALL)[0] for w in walkers.values())
    assert senti_org == org
    names = re.findall(r'value="\d+"> ([^<]+)', org)
    assert len(names) == 12 and names == sorted(names)


def test_the_whole_catalog_can_be_searched_ordered_and_read():
    study = make_study()
    walker = Walker(study).until("switching")

    def get(**query):
        return walker.client.get(walker.link, query)

    assert len(Controls("", get(search="belmar").text).offers["product"]) == 4
    prices = list(map(int, re.findall(r'"Price">\$(\d+)', get(order="-price").text)))
    assert len(prices) == 12 and prices == sorted(prices, reverse=True)
    assert get(order="image_quality", page="x", search="\0").status_code == 200
    reviews = get(reviews="3").text
    assert "Reviews of Arvo Model 3" in reviews and "<mark" not in reviews
    get(order="zoom")
    assert f'"{walker.link}?order=zoom&amp;page=1#row-3"' in get(reviews="3").text
    assert [get(reviews=row).status_code for row in ("12", "-1", "²", "")] == [404] * 4

    walker.send(decision="switch", product="12")
    assert "first select a product" in walker.html
    walker.send(decision="switch", product="3")
    (record,) = data_of(study.cohort("real"))
    assert (record.tasks[0].task.final, record.tasks[0].effort.reviews_opened) == ("c3", 0)
    assert Event.objects.filter(kind="reviews")[0].detail["during"] == "switching"


def test_a_launched_study_keeps_its_snapshot(catalog):
    study = make_study()
    assert make_catalog("cams", products=14).published_id != catalog.published_id
    walker = Walker(study).until("task")
    assert walker.row.tasks.get().visit.snapshot_id == catalog.published_id


def test_no_page_makes_more_queries_as_the_study_grows(django_assert_max_num_queries):
    study = make_study()
    walker = Walker(study)
    for _ in zip(stages_of(study.design), walker.stages, strict=True):
        with django_assert_max_num_queries(10):
            walker.client.get(walker.link)


def test_progress_is_shown_only_between_consent_and_the_debrief(catalog):
    walker = Walker(make_study()).until("switching")
    assert "Step 5 of 6" in walker.html
    leaving = walker.client.get(f"{walker.link}withdraw/").text
    for page in (walker.pages[0], leaving, walker.finish().html):
        assert "<progress" not in page
