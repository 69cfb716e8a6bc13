"""The editor under Back, double clicks, stale tabs and a pilot that is under way."""

import pytest
from django.test import Client

from recsite.studies import lifecycle
from recsite.studies.models import Answer, Study, Ticket
from recsite.studies.participants.pilot import Controls
from tests.recsite.studies.helpers import EVERY_TYPE, Tab, Walker, make_study
from tests.recsite.studies.participants.test_assignment import at_once


@pytest.fixture
def draft(catalog, researcher):
    return make_study(researcher, launch=False)


def stored():
    return dict(Answer.objects.values_list("question", "text"))


def test_a_pilots_open_page_outlasts_a_change_of_order(client, draft):
    walker = Walker(draft, kind="pilot").until("background")
    typed = walker.answers(draft.design.background, knowledge_1="1", certainty_1="5")
    Tab(client, draft, "background", 3).save(verb="down", based_on=draft.digest)
    assert draft.design.background[3].key == "certainty_1"
    walker.send(**typed, do="confirm")
    assert (stored()["knowledge_1"], stored()["certainty_1"]) == ("1", "5")


def test_new_words_and_names_keep_the_pilots_answers_and_all_that_refers_to_them(
    client, catalog, researcher
):
    background = [EVERY_TYPE[0] | {"check": "screening", "accept": ["Yes"]}, *EVERY_TYPE[1:]]
    draft = make_study(researcher, launch=False, background=background)
    walker = Walker(draft, kind="pilot").until("background")
    walker.fill_in(draft.design.background, uses="Work | Pets")
    tab = Tab(client, draft, "background", 0)
    assert "Erase the pilot" not in tab.response.text
    assert "Saved." in tab.save(options="I do\nI do not", key="has one")
    Tab(client, draft, "background", 2).save(options="Work\nTrips\nAnimals")
    Tab(client, draft, "background", 2).save(options="Animals\nWork\nTrips")
    assert (stored()["has_one"], stored()["uses"]) == ("I do", "Work | Animals")
    first, second, *_ = draft.design.background
    assert (first.accept, second.only_if, second.only_if_answers) == (
        ("I do",),
        "has_one",
        ("I do",),
    )
    assert "Erase the pilot" in Tab(client, draft, "background", 2).save(options="Work\nTrips")


@pytest.mark.parametrize(
    ("part", "field"), [("closing", "text"), ("scenarios", "text"), ("conditions", "name")]
)
def test_going_back_to_add_another_overwrites_nothing(client, draft, part, field):
    before, links = getattr(draft.design, part), client.get(f"{draft.get_absolute_url()}design/")
    assert Tab(client, draft, part).path in Controls("", links.text).links
    left_open = Tab(client, draft, part)
    more = {"catalog": "cams"} if part == "scenarios" else {}
    Tab(client, draft, part).save(**{field: "One"}, **more)
    Tab(client, draft, part).save(**{field: "Two"}, **more)
    left_open.save(**{field: "Three"}, **more)
    *old, one, two, three = getattr(draft.design, part)
    assert tuple(old) == before
    assert [getattr(each, field) for each in (one, two, three)] == ["One", "Two", "Three"]


def test_a_stale_form_changes_what_was_typed_in_it_wherever_its_item_now_is(client, draft):
    stale, removing = Tab(client, draft, "background", 1), Tab(client, draft, "background", 2)
    Tab(client, draft, "background", 1).save(required=False)
    Tab(client, draft, "background", 0).save(verb="remove")
    assert "Saved." in stale.save(text="Gender?")
    removing.save(verb="remove")
    gender, following, *_ = draft.design.background
    assert (gender.key, gender.text, gender.required) == ("gender", "Gender?", False)
    assert following.key == "knowledge_1"


def test_a_clash_shows_both_texts_and_saving_again_settles_it(client, draft):
    stale = Tab(client, draft, "texts")
    Tab(client, draft, "texts").save(title="Theirs", debrief="Their debrief")
    page = stale.save(title="Mine")
    assert "Title is now “Theirs”" in page and 'value="Mine"' in page
    stale.save()
    assert (draft.design.title, draft.design.debrief) == ("Mine", "Their debrief")


def test_text_outlasts_the_removal_of_its_item_and_the_launch(client, draft):
    removed, launched = Tab(client, draft, "closing", 0), Tab(client, draft, "texts")
    Tab(client, draft, "closing", 0).save(verb="remove")
    assert "Save again to put it back" in removed.save(text="Mine")
    removed.save()
    assert [each.text for each in draft.design.closing] == ["Mine"]
    lifecycle.launch(draft, None, draft.digest)
    assert "Long thought over" in launched.save(debrief="Long thought over")
    launched.save(reason="Clearer")
    assert (draft.design.debrief, draft.design_version) == ("Long thought over", 2)


@pytest.mark.django_db(transaction=True)
def test_a_double_click_acts_once(client, draft):
    home = draft.get_absolute_url()

    def double_click(path, **form):
        form |= Controls("", client.get(path if "design" in path else home).text).hidden
        tabs = [Client(), Client()]
        for tab in tabs:
            tab.cookies.update(client.cookies)
        responses = [*at_once(lambda tab: tab.post(path, form), tabs), client.post(path, form)]
        assert len({response.url for response in responses}) == 1
        draft.refresh_from_db()

    double_click(f"{home}design/closing/", text="Well?", type="text", check="none")
    double_click("/console/studies/new/", ready_made="blank")
    double_click(f"{home}do/copy/")
    for _ in range(2):
        double_click(f"{home}do/tickets/", number=3)
    assert (len(draft.design.closing), Study.objects.count(), Ticket.objects.count()) == (2, 3, 6)


def test_a_blank_design_takes_every_type_of_question_and_can_be_piloted(
    client, catalog, researcher
):
    client.post("/console/studies/new/", {"ready_made": "blank"})
    draft = Study.objects.get()
    for question in EVERY_TYPE:
        lines = {k: "\n".join(map(str, v)) for k, v in question.items() if isinstance(v, list)}
        assert "Saved." in Tab(client, draft, "background").save(**question | lines)
    Tab(client, draft, "practice").save(catalog="cams")
    assert draft.design.background == draft.design.revised(background=EVERY_TYPE).background
    before = draft.source
    for index in range(len(EVERY_TYPE)):
        assert "Saved." in Tab(client, draft, "background", index).save()
    assert draft.source == before
    assert Walker(draft, kind="pilot").finish().row.practices.count() == 1
    for tab in ("", "design/", "monitor/?who=pilot", "results/?who=pilot", "sample-size/"):
        assert client.get(draft.get_absolute_url() + tab).status_code == 200
