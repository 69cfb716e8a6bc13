import pytest
from django.test import Client

from recsite.accounts.models import User
from recsite.studies.models import Study
from tests.recsite.studies.console.test_console import paths
from tests.recsite.studies.helpers import PROLIFIC, Tab, Walker, make_study


@pytest.fixture
def colleague(db):
    browser = Client()
    browser.force_login(User.objects.create_user("colleague"))
    return browser


def share(client, study, role, username="Colleague "):
    form = {"username": username, "role": role}
    return client.post(f"{study.get_absolute_url()}do/coauthor/", form, follow=True).text


def test_a_reader_sees_the_study_and_changes_nothing(client, catalog, researcher, colleague):
    study = make_study(researcher, recruiting=PROLIFIC)
    Walker(study, study.cohort("real").get_absolute_url() + "?PROLIFIC_PID=secretid").finish()
    share(client, study, "reader")
    home = study.get_absolute_url()
    assert home in colleague.get("/console/studies/").text
    form = {"sure": "1", "exclude": "True", "reason": "Why", "recruiter_ids": "on", "verb": "down"}
    for path in paths(study):
        response = colleague.get(path, follow=True)
        assert response.status_code in (200, 405) and b"secretid" not in response.getvalue()
        response = colleague.post(path, form, follow=True)
        assert response.status_code == 405 or "may only read" in response.text, path
    assert list(study.notes.values_list("kind", flat=True)) == ["launched", "coauthor"]
    assert ">Amend<" not in colleague.get(f"{home}design/").text
    assert all(colleague.post(f"{home}export/").streaming for _ in range(2))  # a double click
    assert study.notes.filter(kind="looked").count() == 1
    keys = study.people().get().key, study.cohort("real").key
    replay = [f"{home}monitor/real/1/task/1/?page={page}" for page in range(1, 9)]
    for path in (home, f"{home}monitor/", f"{home}monitor/real/1/", *replay):
        assert not any(key in colleague.get(path).text for key in keys), path
    assert colleague.post(f"{home}results/").status_code == 200


def test_an_editor_works_on_it_until_they_are_removed(client, catalog, researcher, colleague):
    study = make_study(researcher, launch=False)
    home = study.get_absolute_url()
    assert "no account “nobody”" in share(client, study, "editor", "nobody")
    assert "owns this study" in share(client, study, "reader", "researcher")
    share(client, study, "editor")
    assert "Saved." in Tab(colleague, study, "texts").save(title="Ours")
    assert "Only the study&#x27;s owner" in share(colleague, study, "reader")
    colleague.post(f"{home}do/delete/", {"sure": "1"})
    colleague.post(f"{home}do/launch/", {"based_on": study.digest})
    assert study.notes.get(kind="launched").user.username == "colleague"
    wave = colleague.post(f"{home}do/wave/", follow=True)
    assert wave.status_code == 200 and Study.objects.get(wave=2).owner == researcher
    share(client, study, "none")
    assert colleague.get(home).status_code == 404
