"""A questionnaire's two pages: the questions, and the answers to confirm."""

from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation
from recsite.studies.participants.questionnaires import Questionnaire
from recsite.studies.participants.stages import Stage
from recsite.studies.participants.views.common import noun_of, stage_page


def questions(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    design, noun = participant.design, noun_of(participant, stage)
    earlier = participation.earlier_answers(participant, stage)
    skippable = participant.cohort.kind == Cohort.Kind.PREVIEW

    def read(typed: Mapping[str, str]) -> Questionnaire:
        return Questionnaire(design, stage.questions, typed, earlier, skippable)

    sent = read(participant.sent)
    if request.method == "POST":
        form, verb = read(request.POST.dict()), request.POST.get("do")
        if verb == "save":
            participation.remember(participant, form.typed)
            return HttpResponse(status=204)
        if form.faults:
            participation.remember(participant, form.typed)
            return redirect(f"{request.path}?faults")
        participation.send(participant, stage, form, sent)
        if verb != "confirm":
            return redirect(f"{request.path}?check")
        participation.answer(participant, stage, form.answers)
        return redirect(participant)
    if "check" in request.GET and participant.sent and not sent.faults:
        return stage_page(request, "check", participant, form=sent, summary=sent.summary(noun))
    items = read(participant.typed).items(noun)
    if "faults" not in request.GET or not participant.typed:
        items = [item._replace(fault="") for item in items]
    faulty = [item.name for item in items if item.fault]
    return stage_page(request, "questions", participant, stage=stage, items=items, faulty=faulty)
