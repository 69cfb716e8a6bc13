import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client

from recsite.studies import lifecycle
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.design import counterbalancing
from recsite.studies.models import Answer, Participant
from recsite.studies.participants import assignment, participation
from recsite.studies.participants.recruiting import TurnedAway
from tests.recsite.studies.helpers import (
    NO_QUESTIONS,
    PROLIFIC,
    Walker,
    arrive,
    complete,
    make_study,
)

pytestmark = pytest.mark.usefixtures("catalog")
BARE = NO_QUESTIONS | {"switching": False}
REFILL = BARE | {"assignment": {"method": "refill"}}


def at_once(function, arguments):
    """Call it in a thread for each argument, all starting together."""
    barrier = Barrier(len(arguments))

    def call(argument):
        try:
            barrier.wait()
            return function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(call, arguments))


def let_time_run_out():
    Participant.objects.update(consented=F("consented") - timedelta(hours=2))


@pytest.mark.django_db(transaction=True)
def test_blocks_stay_balanced_with_200_arriving_20_at_a_time():
    study = make_study(**BARE)
    entrance = study.cohort("real").get_absolute_url()
    for wave in range(1, 11):
        at_once(
            lambda client: client.post(entrance, {"consent": "yes"}), [Client() for _ in range(20)]
        )
        assert Counter(Participant.objects.values_list("cell", flat=True)) == {
            0: 10 * wave,
            1: 10 * wave,
        }
    assert list(Participant.objects.order_by("turn").values_list("turn", "cell")) == [
        (turn, counterbalancing.in_blocks(turn, 2, 2, 2014)) for turn in range(200)
    ]


@pytest.mark.django_db(transaction=True)
def test_refilling_evens_out_the_finishers_and_the_results_show_the_attrition(client, researcher):
    study = make_study(researcher, **REFILL, sample_size=101)

    def take_part(name):
        try:
            participant = arrive(study, name)
        except TurnedAway:
            return
        if participant.cell == 0 or random.Random(participant.turn).random() >= 0.3:
            complete(participant)

    for wave in range(20):
        at_once(take_part, [(wave, each) for each in range(20)])
        let_time_run_out()
        if study.finished() >= 101:
            break
    stayers, leavers = Funnel(study.cohort("real")).conditions
    assert sorted([stayers.finished, leavers.finished]) == [50, 51]
    assert stayers.attrition == 0 and 0.15 < leavers.attrition < 0.45
    assert "Attrition is unequal" in client.post(f"{study.get_absolute_url()}results/").text


@pytest.mark.django_db(transaction=True)
def test_the_same_request_from_many_tabs_at_once_counts_once():
    study = make_study()
    (participant,) = set(at_once(lambda _: arrive(study, "one"), range(8)))
    stage = participation.stage_of(participant)
    answers = {each.key: (each.passing(5) or "1")[0] for each in stage.questions}
    at_once(lambda _: participation.answer(participant, stage, answers), range(8))
    assert Answer.objects.count() == len(answers)
    assert (Participant.objects.get().stage, study.cohort("real").assigned) == (1, 1)
    at_once(lambda _: participation.withdraw(participant), range(8))
    assert sum(study.cohort("real").withdrawn.values()) == 1


def test_a_place_is_held_until_its_holder_runs_out_of_time_or_is_excluded():
    study = make_study(**REFILL, sample_size=2)
    slow, returned = arrive(study, "slow"), arrive(study, "returned")
    with pytest.raises(TurnedAway, match="Every place is taken"):
        arrive(study, "early")
    lifecycle.set_exclusion(returned, None, True, "Returned the submission")
    assert complete(arrive(study, "second")).cell == returned.cell
    let_time_run_out()
    assert complete(arrive(study, "third")).cell == slow.cell
    with pytest.raises(TurnedAway, match="full"):
        arrive(study, "late")
    assert complete(slow).over_quota and study.finished() == 2
    assert [flow.finished for flow in Funnel(study.cohort("real")).conditions] == [1, 1]


def test_pilots_previews_and_withdrawals_leave_the_sequence_alone():
    study = make_study(**BARE, sample_size=2)
    participation.withdraw(arrive(study, "gone"))
    for condition in (0, 1, 1):
        Walker(study, kind="pilot").finish()
        complete(participation.preview(study, condition))
    second = arrive(study, "second")
    assert (second.label, second.turn) == ("P002", 1)
    assert Funnel(study.cohort("real")).everyone.people == 2


def test_prolifics_replacement_comes_in_and_takes_the_cell_of_the_one_who_left():
    study = make_study(**REFILL, sample_size=4, recruiting=PROLIFIC)
    returned, *others = (arrive(study, name) for name in range(4))
    replacement = arrive(study, "replacement")
    assert replacement.cell == returned.cell
    assert not any(complete(each).over_quota for each in [*others, replacement])
    with pytest.raises(TurnedAway, match="full"):
        arrive(study, "one too many")


@pytest.mark.parametrize("how", ["late", "excluded"])
def test_someone_who_lost_their_place_cannot_take_it_from_their_replacement(how):
    study = make_study(**REFILL, sample_size=2)
    complete(arrive(study, "prompt"))
    first = arrive(study, "first")
    if how == "late":
        let_time_run_out()
    else:
        lifecycle.set_exclusion(first, None, True, "Returned")
    replacement = arrive(study, "replacement")
    assert complete(first).over_quota and not complete(replacement).over_quota
    assert assignment.counted(study.cohort("real")) == 2


def test_a_late_finisher_gets_the_place_if_their_replacement_leaves():
    study = make_study(**REFILL, sample_size=2)
    complete(arrive(study, "prompt"))
    late = arrive(study, "late")
    let_time_run_out()
    replacement = arrive(study, "replacement")
    assert complete(late).over_quota
    participation.withdraw(replacement)
    assert "is full" in Client().get(study.cohort("real").get_absolute_url()).text
    assert assignment.counted(study.cohort("real")) == 2


@pytest.mark.parametrize(
    ("changes", "replaced"),
    [(REFILL, True), (BARE | {"recruiting": PROLIFIC}, True), (BARE, False)],
    ids=["refill", "prolific", "blocks"],
)
def test_excluded_finishers_are_no_progress_and_may_be_replaced(changes, replaced):
    study = make_study(**changes, sample_size=2)
    link = study.cohort("real").get_absolute_url() + "?PROLIFIC_PID=hasty"
    Walker(study, link).finish()  # too fast
    lifecycle.set_exclusion(complete(arrive(study, "rejected")), None, True, "Rejected")
    assert assignment.counted(study.cohort("real")) == 0
    assert assignment.is_full(study.cohort("real")) != replaced
