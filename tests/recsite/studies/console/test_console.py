import pytest
from django.db import connection
from django.db.models import ProtectedError
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from recsite.accounts.models import User
from recsite.shop.models import Event, Visit
from recsite.studies import lifecycle, urls
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.models import Answer, Participant, Study
from recsite.studies.participants import participation
from tests.recsite.studies.helpers import NO_QUESTIONS, Walker, make_study

ARGUMENTS = {"verb": "paused", "part": "texts", "kind": "real", "number": 1, "position": 1}
MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def study(catalog, researcher):
    return make_study(researcher, exclusions={"failed_checks": 1, "longest_away_seconds": 60})


def paths(study):
    for route in urls.of_a_study:
        named = {name: ARGUMENTS.get(name, 0) for name in route.pattern.converters}
        yield reverse(f"studies:{route.name}", kwargs={"slug": study.slug} | named)


def standing(study):
    return [(record.excluded, record.reason) for record in data_of(study.cohort("real"))]


def test_a_study_is_its_owners_alone(study):
    Walker(study).finish()
    stranger, colleague = Client(), Client()
    colleague.force_login(User.objects.create_user("colleague"))
    for path in paths(study):
        assert {stranger.get(path).status_code, stranger.post(path).status_code} <= {302, 405}
        assert {colleague.get(path).status_code, colleague.post(path).status_code} <= {404, 405}
    assert study.slug not in colleague.get("/console/studies/").text
    assert study.notes.count() == 1


def test_rules_exclude_and_a_researcher_can_overrule_them_with_a_logged_reason(client, study):
    Walker(study).finish()
    inattentive, absent = Walker(study).finish().row, Walker(study).finish().row
    Answer.objects.filter(participant=inattentive, question="attention_2").update(text="1")
    Event.objects.create(
        visit=absent.tasks.get().visit, number=99, kind="away", detail={"ms": 60_001}
    )
    assert standing(study) == [
        (False, ""),
        (True, "Failed attention checks"),
        (True, "Away too long"),
    ]

    first, second = (f"{study.get_absolute_url()}monitor/real/{number}/" for number in (1, 2))
    page = client.get(first).text
    assert "a better camera" in page and "{product}" not in page
    assert 'aria-current="page">Monitor' in page
    assert "required" in client.post(first, {"exclude": True}).text
    for _ in range(2):
        client.post(first, {"exclude": True, "reason": "A bot"})
    client.post(second, {"exclude": False, "reason": "A slip"})
    assert standing(study)[:2] == [(True, "A bot"), (False, "A slip")]
    client.post(first, {"exclude": False, "reason": "No bot after all"})
    assert standing(study)[0] == (False, "No bot after all")
    assert list(study.notes.order_by("pk").values_list("kind", "text"))[1:] == [
        *(("excluded", "A bot"), ("included", "A slip"), ("included", "No bot after all"))
    ]


def test_haste_excludes_only_real_participants(catalog):
    study = make_study()
    for kind in ("real", "pilot"):
        Walker(study, kind=kind).finish()
    assert standing(study) == [(True, "Too fast")]
    assert not next(data_of(study.cohort("pilot"))).excluded


def test_the_funnel_counts_each_stage_by_condition(client, study):
    for kind in ("background", "task", "switching"):
        Walker(study).until(kind)
    Walker(study).finish()
    funnel = client.get(f"{study.get_absolute_url()}monitor/").context["funnel"]
    assert [counts[-1][0] for _, counts in funnel.stages] == [4, 3, 3, 2, 2, 1, 1]
    assert sorted(flow.people for flow in funnel.conditions) == [1, 2]
    assert (funnel.unassigned.people, funnel.everyone.attrition) == (1, 0)
    participation.withdraw(Walker(study).until("task").row)
    funnel = client.get(f"{study.get_absolute_url()}monitor/").context["funnel"]
    assert funnel.everyone.attrition == 0.5
    assert funnel.everyone.people == 5 and funnel.stages[0][1][-1] == (4, 4)


def test_a_replay_shows_each_page_and_logs_nothing(client, study):
    walker = Walker(study).until("task")
    walker.send(do="start")
    walker.client.get(f"{walker.page.path}product/5/reviews/")
    walker.send(do="choose:7")
    visit = Visit.objects.get()
    path = f"{study.get_absolute_url()}monitor/real/1/task/1/"
    frames = [client.get(path, {"page": page}).context for page in range(1, 5)]
    assert [frame["entry"].kind for frame in frames] == [
        "preferences",
        "start",
        "reviews",
        "choose",
    ]
    for frame, product in zip(
        frames[1:], (frames[1]["entry"].page["top"], "c5", "c7"), strict=True
    ):
        assert f"Model {product[1:]}" in frame["shown"]
    assert Visit.objects.get().length == visit.length


def test_a_look_before_closing_is_recorded_and_new_data_is_asked_about(client, study):
    path, looks = f"{study.get_absolute_url()}results/", study.notes.filter(kind="looked")
    assert "Too little data" in client.get(path).text
    for finished in (1, 2):
        Walker(study).finish()
        assert "still running" in client.get(path).text
        assert client.get(path, {"who": "pilot"}).context["analysis"].participants == []
        assert f"looked at {2 * finished - 1} time" in client.post(path).text
        assert "Too little data" in client.get(path, {"exclusions": "off"}).text
        assert looks.count() == 2 * finished
    late = Walker(study).until("closing")
    client.post(f"{study.get_absolute_url()}do/closed/", {"sure": "on"})
    late.finish()
    assert "3 participants analysed" in client.get(path).text and looks.count() == 4


def test_a_look_at_the_results_is_recorded_though_an_export_came_first(client, study):
    path, looks = f"{study.get_absolute_url()}results/", study.notes.filter(kind="looked")
    lifecycle.set_exclusion(Walker(study).finish().row, None, True, "Hasty")
    assert "still running" in client.get(path, {"exclusions": "off"}).text
    client.post(f"{study.get_absolute_url()}export/")
    for query in ({}, {}, {"exclusions": "off"}):
        assert "analysed" in client.get(path, query).text
    seen = [each.text for each in looks.order_by("pk")]
    assert seen == ["Export", "Results", "Results without exclusions"]


def test_markup_stays_text(client, catalog, researcher):
    closing = [{"key": "said", "text": MARKUP, "type": "text"}]
    study = make_study(researcher, title=MARKUP, contact=MARKUP, consent=MARKUP, closing=closing)
    walker = Walker(study).until("closing")
    walker.fill_in(study.design.closing, said=MARKUP)
    person = f"{study.get_absolute_url()}monitor/real/1/"
    client.post(person, {"exclude": True, "reason": MARKUP})
    responses = [client.get(path, follow=True) for path in paths(study)]
    pages = [response.text for response in responses if not response.streaming]
    assert MARKUP not in "".join(pages + walker.pages)
    assert client.get(person).text.count("&lt;script&gt;") >= 5


def test_queries_do_not_grow_with_participants(client, study):
    def queries():
        client.post(f"{study.get_absolute_url()}results/")
        client.get(f"{study.get_absolute_url()}monitor/")  # which judges each new finisher, once
        with CaptureQueriesContext(connection) as captured:
            for page in ("", "monitor/", "results/"):
                client.get(study.get_absolute_url() + page)
        return len(captured)

    Walker(study).finish()
    few = queries()
    for _ in range(3):
        Walker(study).finish()
    assert queries() == few


def test_study_data_is_protected_until_a_closed_study_is_deleted_on_purpose(client, study):
    Walker(study).finish()
    with pytest.raises(ProtectedError):
        Visit.objects.all().delete()
    do = f"{study.get_absolute_url()}do"
    assert "Close the study" in client.post(f"{do}/delete/", {"sure": "on"}, follow=True).text
    client.post(f"{do}/closed/", {"sure": "on"})
    assert "cannot be resumed" in client.post(f"{do}/resumed/", follow=True).text
    assert "cannot be undone" in client.post(f"{do}/delete/", follow=True).text
    client.post(f"{do}/delete/", {"sure": "on"})
    assert not any(model.objects.exists() for model in (Study, Participant, Visit))


@pytest.mark.parametrize("count", [1, 3])
def test_results_need_neither_hypotheses_nor_exactly_two_conditions(
    client, catalog, researcher, count
):
    conditions = [
        {"name": name, "settings": {"interface": name}} for name in ("list", "org", "senti-org")
    ]
    study = make_study(researcher, **NO_QUESTIONS, conditions=conditions[:count])
    Walker(study).finish()
    page = client.post(f"{study.get_absolute_url()}results/?exclusions=off").text
    assert "Time (seconds)" in page and ("Do the conditions differ" in page) == (count > 2)
    assert all(f">{each['name']}</th>" in page for each in conditions[:count])


def test_single_use_links_are_made_and_downloaded(client, catalog, researcher):
    study = make_study(researcher, recruiting={"method": "links"})
    for number in ("3", "0", "-1", "x", "99999"):
        client.post(f"{study.get_absolute_url()}do/tickets/", {"number": number})
    file = b"".join(client.get(f"{study.get_absolute_url()}links.csv").streaming_content).decode()
    _, *rows = file.splitlines()
    assert len(rows) == 3
    assert Walker(study, rows[0].split(",")[0]).finish().row.status == "finished"
