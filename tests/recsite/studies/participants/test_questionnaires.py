import pytest
from django.test import Client

from critiquing.types import InputError
from recsite.studies.design.questions import Question
from recsite.studies.models import Answer, Correction
from recsite.studies.participants import participation, pilot
from recsite.studies.participants.questionnaires import Questionnaire, as_typed, field_name
from tests.recsite.studies.helpers import (
    EVERY_TYPE,
    Walker,
    exported,
    make_design,
    make_study,
    table,
)

pytestmark = pytest.mark.usefixtures("catalog")
GIVEN = {
    "owns": "Yes",
    "years": "3",
    "uses": "Work | Pets",
    "order": "Size | Age | Price",
    "sure": "72.5",
    "fun": "2",
}
YEARS, USES, ORDER, SURE, FUN = EVERY_TYPE[1:]


def stored():
    return dict(Answer.objects.values_list("question", "text"))


@pytest.mark.django_db(transaction=True)
def test_every_type_is_stored_scored_and_exported():
    study = make_study(background=EVERY_TYPE)
    Walker(study).until("background").fill_in(study.design.background, **GIVEN)
    export = exported(study)
    assert {row["question"]: row["answer"] for row in table(export, "answers")} == GIVEN
    assert table(export, "participants")[0]["score_enjoyment"] == "4.0"


def test_simulated_participants_can_answer_every_type():
    after = [each for each in EVERY_TYPE if each["key"] != "owns"]
    study = make_study(background=EVERY_TYPE[:1], after_task=after, hypotheses=[])
    assert all(pilot.run(study, 4))
    assert Answer.objects.filter(question="order").count() == 4
    owners = Answer.objects.filter(question="owns", text="Yes").count()
    assert Answer.objects.filter(question="years").count() == owners


@pytest.mark.parametrize(
    ("rules", "typed", "answer"),
    [
        ({}, " 0 ", "0"),
        ({}, "-2,5", "-2.5"),
        *(({}, bad, None) for bad in ("twelve", "12 years", "1,500", "nan", "1e99", "1e")),
        *(({"limits": [1, 5], "whole": True}, bad, None) for bad in ("0", "6", "2.5")),
        ({"limits": [1, 5], "whole": True}, "5.0", "5"),
    ],
)
def test_a_number_is_read_or_refused_but_never_taken_for_no_answer(rules, typed, answer):
    design = make_design(closing=[dict(key="n", text="?", type="number", required=False, **rules)])
    form = Questionnaire(design, design.closing, as_typed(design.closing[0], typed), {})
    assert form.answers.get("n") == answer and bool(form.faults) == (answer is None)


@pytest.mark.parametrize("places", [("1", "1", "2"), ("1", "2", ""), ("1", "2", "4")])
def test_a_ranking_needs_each_place_once(places):
    design = make_design(closing=[ORDER])
    names = (field_name(design.closing[0], option) for option in ORDER["options"])
    form = Questionnaire(design, design.closing, dict(zip(names, places, strict=True)), {})
    assert "a different place" in form.faults["order"]


def test_a_follow_up_is_required_only_of_those_it_is_put_to():
    study = make_study(background=EVERY_TYPE)
    walker, questions = Walker(study).until("background"), study.design.background
    walker.fill_in(questions, owns="Yes", years="")
    assert "1 still needs your attention" in walker.html
    walker.fill_in(questions, owns="No", years="left over")
    assert set(stored()) == set(GIVEN) - {"years"}


def test_a_page_with_no_question_for_this_person_is_left_out():
    study = make_study(background=EVERY_TYPE[:1], closing=[YEARS])
    for owns in ("No", "Yes"):
        walker = Walker(study)
        walker.answer = lambda q, usual=walker.answer, owns=owns: {"owns": owns}.get(
            q.key, usual(q)
        )
        assert ("how many years" in "".join(walker.finish().pages)) == (owns == "Yes")
        assert walker.row.status == "finished"


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([YEARS, EVERY_TYPE[0]], "must come before"),
        ([EVERY_TYPE[0], YEARS | {"only_if_answers": ["Maybe"]}], "no possible answer"),
        ([ORDER, YEARS | {"only_if": "order"}], "answers to pick"),
        ([SURE | {"limits": []}], "two limits"),
        ([SURE | {"limits": [5, 1]}], "two limits"),
        ([SURE | {"scale": "sure"}], "Only a question of type"),
        ([FUN | {"ends": ["Fun"]}], "both ends"),
        ([USES | {"options": ["a | b", "c"]}], "may not hold"),
    ],
)
def test_a_question_that_cannot_work_is_refused(questions, message):
    with pytest.raises(InputError, match=message):
        make_design(closing=questions)


def test_ticking_everything_passes_screening_but_no_attention_check():
    screening, attention = (
        Question(**USES, check=check, accept=["Work"]) for check in ("screening", "attention")
    )
    assert screening.passes("Work | Pets", 5) and not screening.passes("Pets", 5)
    assert attention.passes("Work", 5) and not attention.passes("Work | Pets", 5)


@pytest.mark.django_db(transaction=True)
def test_a_slip_can_be_put_right_until_it_is_confirmed_and_is_logged():
    study = make_study()
    walker, questions = Walker(study).until("background"), study.design.background
    meant = walker.answers(questions, age="25 to 34")
    walker.send(**meant | as_typed(questions[0], "Under 18"))
    assert "Under 18" in walker.html and (walker.row.status, walker.row.cell) == ("active", None)
    walker.open(walker.link)
    assert walker.html.count(" checked") == len(questions)
    walker.send(**meant)
    walker.send(do="confirm")
    assert walker.row.cell is not None and stored()["age"] == "25 to 34"
    (change,) = table(exported(study), "corrections")
    assert (change["question"], change["before"], change["after"]) == (
        "age",
        "Under 18",
        "25 to 34",
    )

    late = walker.page.hidden | meant | as_typed(questions[0], "Under 18") | {"stage": 0}
    for verb in ("", "save", "confirm"):
        walker.client.post(walker.link, late | {"do": verb})
    assert stored()["age"] == "25 to 34" and walker.row.typed == {}
    assert "Start the task" in walker.client.get(f"{walker.link}?check").text
    participation.withdraw(walker.row)
    assert not Correction.objects.exists()


def test_a_half_filled_questionnaire_is_there_in_another_browser():
    study = make_study(background=EVERY_TYPE)
    walker = Walker(study).until("background")
    half = walker.answers(study.design.background[:3], **GIVEN | {"years": "thr"})
    assert walker.client.post(walker.link, walker.page.hidden | half | {"do": "save"}).text == ""
    page = Client().get(walker.link).text
    assert page.count(" checked") == 3 and 'value="thr"' in page and "attention" not in page
    assert not stored()
