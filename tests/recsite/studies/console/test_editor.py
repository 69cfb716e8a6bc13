import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from explain.settings import Settings
from recsite.accounts.models import User
from recsite.studies.design.editing import PARTS, SETTING_LABELS
from recsite.studies.models import Participant, Study
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.studies.helpers import CONTACT, Tab, Walker, make_study


@pytest.fixture
def draft(catalog, researcher):
    return make_study(researcher, launch=False)


@pytest.fixture
def edit(client, draft):
    return lambda part, index=None, **changes: Tab(client, draft, part, index).save(**changes)


def test_every_setting_has_a_label():
    assert set(SETTING_LABELS) == set(Settings.model_fields)


def test_saving_any_form_as_it_stands_changes_nothing(draft, edit):
    before = draft.source
    for name, part in PARTS.items():
        for index in range(len(getattr(draft.design, name)))[:7] if part.item else [None]:
            assert "Saved." in edit(name, index), (name, index)
    assert draft.source == before


def test_a_new_condition_shows_every_difference(draft, edit):
    page = edit("conditions", 2, name="Short list", interface="list", k=10, rank_with_reviews=False)
    assert "<strong>Interface, Rank with reviews, Products on a page (k)</strong>" in page
    assert draft.design.conditions[2].settings == Settings(
        interface="list", k=10, rank_with_reviews=False
    )


def test_hypotheses_follow_a_renamed_condition(draft, edit):
    edit("conditions", 1, name="Plain")
    assert {hypothesis.baseline for hypothesis in draft.design.hypotheses} == {"Plain"}


def test_a_new_scale_can_be_the_outcome_of_a_new_hypothesis(draft, edit):
    edit("after_task", 99, text="It was fun.", scale="Sheer fun", options="left\nover")
    added = draft.design.after_task[-1]
    assert (added.key, added.scale, added.options) == ("sheer_fun_1", "sheer_fun", ())
    assert "sheer fun, higher" in edit("hypotheses", 3, statement="More fun", outcome="sheer_fun")


def test_questions_move_and_go(draft, edit):
    edit("background", 0, verb="down", based_on=draft.digest)
    edit("background", 2, verb="remove")
    assert [each.key for each in draft.design.background[:3]] == ["gender", "age", "knowledge_1"]


@pytest.mark.parametrize(
    ("part", "index", "changes", "message"),
    [
        ("conditions", 0, {"verb": "remove"}, "H1 needs the condition"),
        ("scenarios", 0, {"verb": "remove"}, "at least one"),
        ("scenarios", 0, {"catalog": "private"}, "Select a valid choice"),
        ("closing", 1, {"text": "Pick", "type": "choice", "options": "one"}, "two or more options"),
        ("closing", 1, {"text": "Pick", "scale": "1st"}, "Begin with a letter"),
        ("recruiting", None, {"completion_url": "ftp://127.0.0.1"}, "whole address"),
        ("analysis", None, {"significance": 0}, "greater than 0"),
        ("background", 0, {"verb": "down", "based_on": "stale"}, "has changed since"),
        ("closing", 1, {"text": "?", "type": "slider", "limits": "low\nhigh"}, "Enter a number"),
    ],
)
def test_a_bad_change_is_explained_and_not_stored(draft, edit, part, index, changes, message):
    make_catalog("private", owner=User.objects.create_user("other"))
    before = draft.source
    page = edit(part, index, **changes)
    assert message in page and "Value error" not in page
    assert draft.source == before


def test_rewording_keeps_the_pilot_and_only_leave_to_do_so_erases_it(draft, edit):
    Walker(draft, kind="pilot").finish()
    edit("closing", 0, text="Any comments?")
    assert "no longer fit" in edit("closing", 1, text="One more.")
    assert "no longer fit" in edit("closing", 0, verb="remove")
    assert Participant.objects.count() == 1
    edit("closing", 1, text="One more.", erase_pilot="on")
    assert not Participant.objects.exists()


def test_launching_needs_a_contact_and_consent_and_freezes_the_design(client, draft, edit):
    def launch():
        path = f"{draft.get_absolute_url()}do/launch/"
        return client.post(path, {"based_on": draft.digest}, follow=True).text

    edit("texts", contact="", consent="")
    assert "cannot be launched. It needs a contact and a consent text." in launch()
    edit("texts", contact=CONTACT, consent="May we?")
    edit("recruiting", method="prolific", done_code="A")
    assert "code for: declined, screened out" in launch()
    edit("recruiting", method="open")
    page = launch()
    file = b"".join(client.get(f"{draft.get_absolute_url()}design.toml").streaming_content)
    assert hashlib.sha256(file).hexdigest() in page
    assert "frozen" in client.get(f"{draft.get_absolute_url()}design/analysis/", follow=True).text
    assert draft.source.encode() == file


def test_a_design_file_comes_back_as_the_same_design(client, draft):
    for content in (draft.source, "title = 3"):
        file = SimpleUploadedFile("My design.toml", content.encode())
        page = client.post("/console/studies/new/", {"file": file}, follow=True).text
    assert "The design is not valid" in page
    assert Study.objects.exclude(pk=draft.pk).get(slug="my-design").digest == draft.digest


def test_each_researcher_starts_from_the_ready_made_design_on_a_catalog_at_hand(client, catalog):
    for name in ("one", "two"):
        client.force_login(User.objects.create_user(name))
        client.post("/console/studies/new/", {"ready_made": "senti-org"})
    made = [(s.slug, s.owner.username, s.design.catalogs) for s in Study.objects.order_by("pk")]
    assert made == [("senti-org", "one", ["cams"]), ("senti-org-2", "two", ["cams"])]


@pytest.mark.parametrize(("condition", "interface"), [(0, "senti-org"), (1, "org")])
def test_a_preview_opens_its_condition_and_leaves_the_shop_open(
    client, draft, condition, interface
):
    link = client.post(f"{draft.get_absolute_url()}preview/{condition}/").url
    assert "This is a preview" in client.get(link).text
    client.post(link, {"stage": 1})
    assert Participant.objects.get().tasks.get().visit.settings["interface"] == interface
    assert client.get("/").status_code == 200


def test_the_ready_made_sample_is_large_enough_for_medium_effects(client, draft):
    path = f"{draft.get_absolute_url()}sample-size/"
    assert "You need 192 people" in client.get(path).text
    assert "too few" in client.get(path, {"effect": 0.2}).text
    assert "one point apart" in client.get(path, {"higher": 20}).text


@pytest.mark.parametrize("reviews_each", [0, 2], ids=["no reviews", "too few for an opinion"])
def test_opinions_cannot_be_compared_on_a_catalog_that_has_none(client, draft, edit, reviews_each):
    def launch():
        path = f"{draft.get_absolute_url()}do/launch/"
        return client.post(path, {"based_on": draft.digest}, follow=True).text

    make_catalog("silent", products=3, reviews_each=reviews_each, listed=True)
    edit("scenarios", 1, catalog="silent")
    assert "“silent” has none to show" in client.get(draft.get_absolute_url()).text
    assert "cannot be launched. The conditions differ in showing" in launch()
    assert Study.objects.get().is_draft
    edit("conditions", 1, interface="list")
    launch()
    assert not Study.objects.get().is_draft


def test_a_study_with_no_owner_reaches_no_private_catalog_of_a_colleague(client, catalog):
    operator = User.objects.create_superuser("operator")
    for slug, owner in (("mine", operator), ("theirs", User.objects.create_user("colleague"))):
        make_catalog(slug, products=2, owner=owner, listed=False)
    client.force_login(operator)
    study = make_study(launch=False, scenarios=[{"catalog": "theirs", "text": "Choose."}])
    form = client.get(f"{study.get_absolute_url()}design/scenarios/0/").context["form"]
    assert set(dict(form.fields["catalog"].choices)) == {"cams", "mine"}
    preview = client.post(f"{study.get_absolute_url()}preview/0/", follow=True)
    assert "There is no catalog “theirs”" in preview.text
