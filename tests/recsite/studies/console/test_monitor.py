import pytest
from django.test import Client

from recsite.accounts.models import User
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.models import Answer
from tests.recsite.studies.helpers import NO_QUESTIONS, Walker, make_study


def press(client, path, reason):
    """The one button that the person's page offers."""
    offered = client.get(path).context["form"]["exclude"].value()
    client.post(path, {"exclude": "" if offered is None else offered, "reason": reason})


def test_undoing_a_decision_leaves_the_person_to_the_rules(client, catalog, researcher):
    def standing():
        (data,) = data_of(study.cohort("real"))
        return data.excluded, data.reason

    study = make_study(researcher, exclusions={"failed_checks": 1})
    path, person = f"{study.get_absolute_url()}monitor/real/1/", Walker(study).until("closing").row
    press(client, path, "A bot")
    assert standing() == (True, "A bot")
    press(client, path, "The wrong person")
    assert standing() == (False, "")
    Answer.objects.filter(participant=person, question="attention_2").update(text="1")
    assert standing() == (True, "Failed attention checks")
    press(client, path, "A slip")
    assert standing() == (False, "A slip")
    press(client, path, "No slip")
    assert standing() == (True, "Failed attention checks")
    kinds = list(person.notes.order_by("pk").values_list("kind", flat=True))
    assert kinds == ["excluded", "rules", "included", "rules"]


def test_progress_leaves_out_the_excluded(client, catalog, researcher):
    study = make_study(researcher, **NO_QUESTIONS)
    for _ in range(2):
        Walker(study).finish()  # and too fast
    here = f"{study.get_absolute_url()}monitor/"
    assert "0 of 200 finished" in client.get(here).text
    press(client, f"{here}real/1/", "A quick reader")
    page = client.get(here).text
    assert "1 of 200 finished" in page and "1 more who is excluded" in page


@pytest.mark.parametrize(("switches", "said"), [(True, "Switched"), (False, "Kept")])
def test_a_replay_ends_with_the_switch(client, catalog, researcher, switches, said):
    study = make_study(researcher, **NO_QUESTIONS)
    walker = Walker(study).until("task")
    walker.send(do="start")
    walker.send(do="choose:7")
    walker.send(decision="switch" if switches else "keep", product="2")
    page = client.get(f"{study.get_absolute_url()}monitor/real/1/task/1/", {"page": 99}).text
    assert f"<strong>{said}</strong>" in page and "Model 7" in page
    assert ("Model 2" in page) == switches


def test_a_lapsed_sign_in_reloads_the_page_instead_of_filling_it(catalog, researcher):
    path = f"{make_study(researcher).get_absolute_url()}monitor/"
    response = Client().get(path, headers={"HX-Request": "true"})
    assert response["HX-Refresh"] == "true" and not response.content
    assert f"next={path}" in Client().get(path).url


def test_a_reader_gets_no_link_with_which_to_withdraw_someone(client, catalog, researcher):
    study = make_study(User.objects.create_user("owner"), **NO_QUESTIONS)
    coauthor = study.coauthors.create(user=researcher, edits=False)
    key, path = Walker(study).until("task").row.key, f"{study.get_absolute_url()}monitor/real/1/"
    assert key not in client.get(path).text
    coauthor.edits = True
    coauthor.save()
    assert key in client.get(path).text
