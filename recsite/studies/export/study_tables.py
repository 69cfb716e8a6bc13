"""The tables about people: who took part, their tasks, their answers, and the journal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from django.db.models import CharField, F, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf

from explain.settings import Settings
from recsite.catalog.storage.writing import batches
from recsite.shop.models import Event, Step, Visit
from recsite.studies.analysis.measures import MEASURES, efforts
from recsite.studies.analysis.participant_data import BATCH, ParticipantData, data_of
from recsite.studies.design.questions import NUMERIC, Question
from recsite.studies.design.schema import Design
from recsite.studies.export.codebook import CsvRow, CsvTable, Variable, VariableType
from recsite.studies.models import Cohort, Study, sha256
from recsite.studies.participants.recruiting import PROLIFIC

PARTICIPANT = Variable("participant", "string", "The participant's label, in order of arrival")
BY_A_PARTICIPANT = {"participants": ["participant"]}
STANDING = [
    Variable("pilot", "boolean", "Whether this is pilot data"),
    Variable(
        "status", "string", "The participant's: active, dropped_out, screened_out or finished"
    ),
    Variable("excluded", "boolean", "Whether a rule or the researcher excludes the participant"),
]
TYPES: dict[Any, VariableType] = {bool: "boolean", int: "integer", float: "number"}
MEASURE_TYPES: dict[str, VariableType] = {
    "switched": "boolean",
    "seconds": "number",
    "seconds_away": "number",
}


def participants_table(cohorts: Sequence[Cohort], recruiter_ids: bool) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        sources = cohorts[0].study.sources if cohorts else {}
        digests = {version: sha256(source) for version, source in sources.items()}
        for data in chain(*map(data_of, cohorts)):
            person, design = data.participant, data.design
            yield {
                **_standing(data),
                **{name.lower(): value for name, value in person.recruiter.items()},
                **_scores(design, data.answers, "background", "closing"),
                **_cell(design, person.cell),
                "assigned": None if person.turn is None else person.turn + 1,
                "design_version": person.design_version,
                "design_sha256": digests[person.design_version],
                "reason": data.reason,
                "failed_checks": data.failed_checks,
                "consented": person.consented,
                "ended": person.ended,
            }

    variables = [
        PARTICIPANT,
        *STANDING,
        Variable("reason", "string", "Why they are excluded, or included against a rule"),
        Variable("condition", "string", "Their condition or, within subjects, the first of them"),
        Variable("cell", "string", "Their conditions and scenarios, in order"),
        Variable("design_version", "integer", "The version of the design that they saw, from 1"),
        Variable("design_sha256", "string", "The SHA-256 of that version's file"),
        Variable("assigned", "integer", "Their turn in the sequence of assignment, from 1"),
        Variable("consented", "datetime", "When they consented, in UTC"),
        Variable("ended", "datetime", "When they finished or were screened out, in UTC"),
        Variable("failed_checks", "integer", "Attention checks that they failed"),
        *_score_variables(cohorts, "background", "closing"),
        *(
            Variable(name.lower(), "string", f"Prolific's {name}")
            for name in PROLIFIC
            if recruiter_ids
        ),
    ]
    description = "One row for each person who consented and has not withdrawn"
    return CsvTable("participants", description, variables, rows, ["participant"])


def tasks_table(cohorts: Sequence[Cohort], visits: QuerySet[Visit]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        if not cohorts:
            starts = visits.order_by("pk").values_list("pk", "created")
            for batch in batches(starts.iterator(), BATCH):
                spent, described = efforts(batch, visits.db), describe([pk for pk, _ in batch])
                yield from (described[pk] | vars(effort) for pk, effort in spent.items())
        for people in batches(chain(*map(data_of, cohorts)), BATCH):
            described = describe([each.task.visit_id for data in people for each in data.tasks])
            yield from (
                described[each.task.visit_id]
                | _standing(data)
                | vars(each.effort)
                | _scores(data.design, each.answers, "after_task")
                | {
                    **_levels(data.design, each.condition),
                    "position": each.task.position,
                    "condition": each.condition,
                    "scenario": each.scenario + 1,
                    "final": each.task.final,
                    "decided": each.task.decided,
                    "switched": each.switched,
                }
                for data in people
                for each in data.tasks
            )

    def describe(pks: list[int]) -> dict[int, CsvRow]:
        slug = Coalesce(
            NullIf("snapshot__catalog__former_slug", Value("")),
            "snapshot__catalog__slug",
            output_field=CharField(),
        )
        found = visits.filter(pk__in=pks).values(
            "snapshot", "settings", "seed", visit=F("pk"), catalog=slug
        )
        versions: dict[int, set[str]] = defaultdict(set)
        for model in (Step, Event):
            logged = model.objects.using(visits.db).filter(visit__in=pks)
            for pk, version in logged.values_list("visit", "version").distinct():
                versions[pk].add(version)
        return {
            row["visit"]: {
                **row,
                **Settings.stored(row["settings"]).model_dump(),
                "version": " ".join(sorted(versions[row["visit"]])),
            }
            for row in found
        }

    about_a_study = [
        PARTICIPANT,
        *STANDING,
        Variable("position", "integer", "The task's place among the participant's tasks, from 1"),
        Variable("condition", "string", "The task's condition"),
        *(
            Variable(f"factor_{factor.name}", "string", "The condition's level of this factor")
            for cohort in cohorts[:1]
            for factor in cohort.study.design.factors
        ),
        Variable("scenario", "integer", "The scenario's place in the design, from 1"),
        Variable("final", "string", "The id of the product kept or switched to"),
        Variable("decided", "datetime", "When it was kept or switched to, in UTC"),
        Variable("seconds_absent", "number", "Seconds with the task paused or its page closed"),
    ]
    variables = [
        Variable("visit", "integer", "The visit's id, by which steps and events refer to it"),
        *(about_a_study if cohorts else []),
        Variable("catalog", "string", "The catalog's slug"),
        Variable("snapshot", "integer", "The id of the catalog's snapshot"),
        Variable("started", "datetime", "When the visit began, in UTC"),
        Variable("ended", "datetime", "When a product was last chosen, in UTC"),
        Variable("chosen", "string", "That product's id"),
        *(
            Variable(key, MEASURE_TYPES.get(key, "integer"), measure.description)
            for key, measure in MEASURES.items()
            if cohorts or key != "switched"
        ),
        *_score_variables(cohorts, "after_task"),
        *(
            Variable(name, TYPES.get(field.annotation, "string"), f"Setting. {field.description}")
            for name, field in Settings.model_fields.items()
        ),
        Variable("seed", "integer", "The visit's random seed"),
        Variable("version", "string", "The release of Recsite that served it, or each that did"),
    ]
    description = "One row for each search for a product: a participant's task, or a visit"
    return CsvTable(
        "tasks", description, variables, rows, ["visit"], BY_A_PARTICIPANT if cohorts else {}
    )


def answers_table(cohorts: Sequence[Cohort]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for cohort in cohorts:
            people = cohort.participants.order_by("number").prefetch_related("answers")
            for person in people.iterator(200):
                design = person.design
                for answer in sorted(person.answers.all(), key=lambda answer: answer.pk):
                    question, position = design.questions[answer.question], answer.position
                    condition = (
                        design.condition_of(person.cell or 0, position) if position else None
                    )
                    yield {
                        "participant": person.label,
                        "position": position,
                        "condition": condition and condition.name,
                        "question": question.key,
                        "scale": question.scale,
                        "reversed": question.reversed,
                        "answer": as_given(question, answer.text),
                        "score": question.score({question.key: answer.text}, design.points),
                        "passed": question.passes(answer.text, design.points),
                        "time": answer.created,
                    }

    variables = [
        PARTICIPANT,
        Variable("position", "integer", "The task that it is about, or 0 for none"),
        Variable("condition", "string", "That task's condition"),
        Variable("question", "string", "The question's key; design.toml has its wording"),
        Variable("scale", "string", "The scale that it belongs to, if any"),
        Variable("reversed", "boolean", "Whether agreeing lowers the score"),
        Variable(
            "answer",
            "string",
            "As given. A rating counts from 1, the low end. Options are parted by “ | ”, and "
            "those of a ranking come best first.",
        ),
        Variable("score", "integer", "For a rating, the answer after any reversal"),
        Variable("passed", "boolean", "For an attention or screening check, whether it passed"),
        Variable("time", "datetime", "When the server stored it, in UTC"),
    ]
    key = ["participant", "position", "question"]
    description = "One row for each question put to each participant"
    return CsvTable(
        "answers", description, variables, rows, key, BY_A_PARTICIPANT if cohorts else {}
    )


def withdrawals_table(cohorts: Sequence[Cohort]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for cohort in cohorts:
            for cell, count in cohort.withdrawals():
                named = _cell(cohort.study.design, cell)
                yield named | {"pilot": not cohort.is_real, "withdrawn": count}

    variables = [
        STANDING[0],
        Variable("condition", "string", "The first condition; empty if none was assigned yet"),
        Variable("cell", "string", "The conditions and scenarios, in order"),
        Variable("withdrawn", "integer", "How many withdrew"),
    ]
    return CsvTable("withdrawals", "All that is left of those who withdrew", variables, rows)


def journal_table(study: Study, cohorts: Sequence[Cohort]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for note in study.notes.select_related("participant__cohort").order_by("pk"):
            if not note.participant or note.participant.cohort in cohorts:
                yield {
                    "time": note.created,
                    "kind": note.kind,
                    "participant": note.participant and note.participant.label,
                    "text": note.text,
                    "finished": note.finished,
                }

    variables = [
        Variable("time", "datetime", "When, in UTC"),
        Variable("kind", "string", "What the researcher did. `looked` is a look before closing."),
        PARTICIPANT,
        Variable("text", "string", "The reason, or what was looked at"),
        Variable("finished", "integer", "Participants who had finished by then"),
    ]
    return CsvTable("journal", "One row for each decision about the study", variables, rows)


def _standing(data: ParticipantData) -> CsvRow:
    return {
        "participant": data.participant.label,
        "pilot": not data.participant.cohort.is_real,
        "status": data.status,
        "excluded": data.excluded,
    }


def _cell(design: Design, cell: int | None) -> CsvRow:
    if cell is None:
        return {}
    return {"condition": design.condition_of(cell, 1).name, "cell": design.cell_name(cell)}


def _levels(design: Design, condition: str) -> CsvRow:
    levels = design.conditions[design.condition_names.index(condition)].levels
    return {f"factor_{f.name}": level for f, level in zip(design.factors, levels, strict=True)}


def as_given(question: Question, answer: str) -> str | Decimal:
    """As text, a negative number would be taken for a formula and get an apostrophe."""
    return Decimal(answer) if question.type in NUMERIC and answer else answer


def _scores(design: Design, answers: Mapping[str, str], *questionnaires: str) -> CsvRow:
    return {
        f"score_{scale}": score
        for questionnaire in questionnaires
        for scale, score in design.scale_scores(questionnaire, answers).items()
    }


def _score_variables(cohorts: Sequence[Cohort], *questionnaires: str) -> list[Variable]:
    return [
        Variable(f"score_{scale}", "number", f"Mean score of {', '.join(q.key for q in questions)}")
        for questionnaire in questionnaires
        if cohorts
        for scale, questions in cohorts[0].study.design.scales(questionnaire).items()
    ]
