import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from recsite.studies import lifecycle
from recsite.studies.models import Note, Participant, Withdrawal
from recsite.studies.participants.pilot import Controls
from tests.recsite.studies.helpers import CONTACT, PROLIFIC, Walker, arrive, complete, make_study

pytestmark = pytest.mark.usefixtures("catalog")
PID = "5f1a2b3c4d5e6f7a8b9c0d1e"


def from_prolific(study, pid=PID, session="session1"):
    query = f"?PROLIFIC_PID={pid}&STUDY_ID=study1" + (session and f"&SESSION_ID={session}")
    return study.cohort("real").get_absolute_url() + query


def consent(link, client=None):
    return (client or Client()).post(link, {"consent": "yes"})


def test_a_prolific_member_resumes_with_their_own_link_but_not_by_id_alone():
    study = make_study(recruiting=PROLIFIC)
    walker = Walker(study, from_prolific(study)).until("scenario")
    assert walker.row.recruiter == {
        "PROLIFIC_PID": PID,
        "STUDY_ID": "study1",
        "SESSION_ID": "session1",
    }
    assert consent(from_prolific(study)).url == walker.link
    assert walker.client.get(from_prolific(study, session="")).url == walker.link
    for pid, session in ((PID, ""), (PID, "other"), (PID.upper(), "other")):
        refusal = consent(from_prolific(study, pid, session))
        assert refusal.status_code == 403 and walker.link not in refusal.text
    assert Participant.objects.count() == 1


def test_an_unfilled_placeholder_is_no_proof_and_no_id():
    study = make_study(recruiting=PROLIFIC)
    link = from_prolific(study, session="{{%SESSION_ID%}}")
    assert [consent(link).status_code for _ in range(2)] == [302, 403]
    for pid in ("", "{{%PROLIFIC_PID%}}", "x" * 65, "%00"):
        assert consent(from_prolific(study, pid)).status_code == 400


def test_two_members_can_share_a_browser(client):
    study = make_study(recruiting=PROLIFIC)
    first = consent(from_prolific(study), client).url
    client.get(first)
    assert consent(from_prolific(study, "another"), client).url != first


def test_declining_gives_its_own_code(client):
    entrance = make_study(recruiting=PROLIFIC).cohort("real").get_absolute_url()
    page = client.get(f"{entrance}declined/").text
    assert "cc=NOPE42" in page and "DONE42" not in page


def test_purged_ids_still_count_once_and_leave_no_digest_after_closing():
    study = make_study(recruiting=PROLIFIC)
    consent(from_prolific(study))
    lifecycle.purge_recruiter_ids(study, None)
    assert consent(from_prolific(study, session="later")).status_code == 403
    lifecycle.move(study, None, Note.Kind.CLOSED)
    assert list(Participant.objects.values_list("recruiter", "claim", "proof")) == [({}, None, "")]


def test_a_single_use_link_admits_one_person_even_after_they_withdraw(client):
    study = make_study(recruiting={"method": "links"})
    lifecycle.issue_tickets(study, 2)
    entrance = study.cohort("real").get_absolute_url()
    first, second = (ticket.get_absolute_url() for ticket in study.cohort("real").tickets.all())
    assert [consent(link).status_code for link in (entrance, f"{entrance}unknown/")] == [403, 403]
    personal = consent(first).url
    assert consent(first).url == personal != consent(second).url
    client.post(f"{personal}withdraw/")
    assert consent(first).status_code == 410


@pytest.mark.parametrize("recruiting", [{"method": "open"}, PROLIFIC], ids=["open", "prolific"])
def test_withdrawing_is_no_way_to_draw_another_condition(recruiting):
    study = make_study(recruiting=recruiting)
    for link, status in (
        (from_prolific(study), 410),
        (study.cohort("pilot").get_absolute_url(), 302),
    ):
        walker = Walker(study, link).until("task")
        walker.open(f"{walker.link}withdraw/")
        form = walker.page.hidden
        walker.send()
        assert walker.client.post(link, form | {"consent": "yes"}).status_code == status
    assert not study.people().exists() and study.cohort("real").assigned == 1


def test_a_withdrawn_submission_is_barred_in_every_browser_until_the_study_closes():
    study = make_study(recruiting=PROLIFIC)
    assert (
        "scrambled"
        in Client().post(f"{consent(from_prolific(study)).url}withdraw/", follow=True).text
    )
    assert consent(from_prolific(study)).status_code == 410
    assert consent(from_prolific(study, "another", "session2")).status_code == 302
    lifecycle.move(study, None, Note.Kind.CLOSED)
    assert not Withdrawal.objects.exists()


def test_only_an_open_study_lets_newcomers_in_but_anyone_may_finish():
    draft = make_study(launch=False)
    assert consent(draft.cohort("real").get_absolute_url()).status_code == 403
    assert consent(draft.cohort("preview").get_absolute_url()).status_code == 404
    study = make_study()
    walker, entrance = Walker(study).until("task"), study.cohort("real").get_absolute_url()
    for move, status in (("paused", 403), ("resumed", 302), ("closed", 410)):
        lifecycle.move(study, None, Note.Kind(move))
        assert consent(entrance).status_code == status
    assert walker.finish().row.status == "finished"


def test_those_who_end_are_returned_to_prolific_unless_they_stay_or_come_back_later():
    study = make_study(recruiting=PROLIFIC | {"completion_url": ""})
    walker = Walker(study, from_prolific(study)).finish()
    leaving = r'data-wait="(\d+)" data-address="https://app.prolific.com/submissions/\S+cc=DONE42'
    assert 20 < int(re.search(leaving, walker.html)[1]) < 40  # time to read the debrief
    assert "data-wait" not in walker.client.get(f"{walker.link}?stay").text
    Participant.objects.update(ended=F("ended") - timedelta(hours=1))
    page = walker.client.get(walker.link).text
    assert "data-wait" not in page and "cc=DONE42" in page


@pytest.mark.parametrize(("own", "code"), [("", "NOPE42"), ("FULL42", "FULL42")])
@pytest.mark.parametrize("why", ["paused", "closed", "full"])
def test_those_turned_away_are_told_what_to_do_and_whom_to_ask(client, why, own, code):
    study = make_study(recruiting=PROLIFIC | {"turned_away_code": own}, sample_size=2)
    if why == "full":
        complete(arrive(study, 1)), complete(arrive(study, 2))
    else:
        lifecycle.move(study, None, Note.Kind(why))
    page = client.get(from_prolific(study)).text
    assert "return your submission" in page and f"cc={code}" in page and CONTACT in page
    assert "DONE42" not in page


def test_every_notice_has_the_contact(client):
    study = make_study(recruiting=PROLIFIC)
    walker = Walker(study, from_prolific(study)).until("scenario")
    client.post(f"{walker.link}withdraw/")
    for path in (walker.link, study.cohort("real").get_absolute_url()):
        response = walker.client.get(path)
        assert response.status_code in (400, 404) and CONTACT in response.text


def test_a_withdrawal_keeps_out_no_other_member_who_uses_that_browser(client):
    study = make_study(recruiting=PROLIFIC)
    link = consent(from_prolific(study), client).url
    client.get(link)
    assert "return your submission" in client.post(f"{link}withdraw/", follow=True).text
    assert consent(from_prolific(study, "another"), client).status_code == 302
    assert consent(from_prolific(study), client).status_code == 410


@pytest.mark.parametrize("method", ["open", "links", "prolific"])
def test_declining_after_consent_in_another_tab_offers_to_erase_it(client, method):
    study = make_study(recruiting=PROLIFIC | {"method": method})
    lifecycle.issue_tickets(study, 2)
    mine, other = from_prolific(study), from_prolific(study, "another")
    if method == "links":
        mine, other = (each.get_absolute_url() for each in study.cohort("real").tickets.all())
    decline, others_decline = (
        next(link for link in Controls("", client.get(each).text).links if "declined" in link)
        for each in (mine, other)
    )
    client.get(consent(mine, client).url)
    page = client.get(decline).text
    assert "already agreed" in page and "nothing about you" not in page
    assert ("nothing about you" in client.get(others_decline).text) == (method != "open")
    client.post(Controls("", page).action)
    assert not Participant.objects.exists()


@pytest.mark.parametrize("how", ["erased", "deleted", "finished elsewhere"])
def test_a_browser_is_let_back_into_the_shop_once_its_participant_is_gone(how):
    study = make_study(launch=False)
    walker = Walker(study, kind="pilot").until("scenario")
    assert walker.client.get("/shop/cams/").status_code == 403
    if how == "erased":
        lifecycle.revise(study, study.design.revised(closing=[]), study.digest, erase_pilot=True)
    elif how == "deleted":
        lifecycle.delete(study)
    else:
        complete(walker.row)
    assert walker.client.get("/shop/cams/", follow=True).status_code == 200
