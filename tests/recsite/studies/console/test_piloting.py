from itertools import count
from uuid import uuid4

import pytest

from recsite.accounts.models import User
from recsite.catalog.jobs import computations, worker
from recsite.studies import coauthors, lifecycle
from recsite.studies.models import Answer, Participant, Pilot, Task
from recsite.studies.participants import pilot
from tests.recsite.studies.helpers import make_design, make_study


class Killed(BaseException):
    pass


@pytest.fixture
def study(catalog, researcher):
    return make_study(researcher, launch=False)


@pytest.fixture
def page(study):
    return f"{study.get_absolute_url()}pilot/"


def test_the_worker_sends_them_and_they_stay_out_of_the_results(client, study, page):
    text = client.post(page, {"participants": 3}, follow=True).text
    assert "0 of 3 participants" in text and not Participant.objects.exists()
    assert "A pilot is under way" in client.post(page, {"participants": 3}, follow=True).text
    computations.advance_next(uuid4())
    client.post(page, {"do": "stop"})
    worker.work(once=True)
    assert "1 simulated participant finished" in client.get(study.get_absolute_url()).text
    client.post(page, {"participants": 1})
    worker.work(once=True)
    assert [each.status for each in study.people("pilot")] == ["finished"] * 2
    assert "0 participants analysed" in client.get(f"{study.get_absolute_url()}results/").text


@pytest.mark.parametrize("sent", [1, 2, 3])
def test_a_pilot_that_is_killed_again_and_again_doubles_nothing(client, page, monkeypatch, sent):
    """Each worker dies just after the site has stored its nth form."""
    browse = pilot.Browser.__call__

    def mortal(self, path, data):
        answer = browse(self, path, data)
        if data is not None and next(forms) == life:
            raise Killed
        return answer

    monkeypatch.setattr(pilot.Browser, "__call__", mortal)
    monkeypatch.setattr(computations, "MOST_ATTEMPTS", 20)
    client.post(page, {"participants": 1})
    for life in [sent, *range(2, 20)]:  # noqa: B007
        forms = count(1)
        try:
            worker.work(once=True)
            break
        except Killed:
            pass
    (person,) = Participant.objects.all()
    assert life > 3 and (person.status, person.number, person.turn) == ("finished", 1, 0)
    assert Pilot.objects.get().results == [True] and Task.objects.get().final
    assert Answer.objects.count() == len(person.design.questions)


@pytest.mark.parametrize("typed", ["0", "1001", "ten", ""])
def test_a_number_out_of_range_is_refused(client, page, typed):
    assert "alert-danger" in client.post(page, {"participants": typed}, follow=True).text
    assert not Pilot.objects.exists()


def test_a_reader_watches_but_cannot_stop_it(client, study, page):
    client.post(page, {"participants": 2})
    coauthors.set_role(study, study.owner, User.objects.create_user("ann").username, "reader")
    client.force_login(User.objects.get(username="ann"))
    client.post(page, {"do": "stop"})
    text = client.get(page).text
    assert Pilot.objects.get().under_way and "0 of 2" in text and 'value="stop"' not in text


def test_erasing_the_pilots_data_ends_it(client, study, page):
    client.post(page, {"participants": 2})
    lifecycle.revise(study, make_design(closing=[], background=[]), study.digest)
    assert not Pilot.objects.exists()
