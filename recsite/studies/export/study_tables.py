"""The tables about people: who took part, their tasks, their answers, and the journal."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from django.db.models import F, QuerySet

from explain.settings import Settings
from recsite.catalog.storage.writing import batches
from recsite.shop.models import Visit
from recsite.studies.analysis.measures import MEASURES, Effort, efforts
from recsite.studies.analysis.records import BATCH, Record, Sheet, records
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import Design
from recsite.studies.export.tables import Column, Row, Table, Type
from recsite.studies.models import Cohort, Study
from recsite.studies.participants.recruiting import PROLIFIC

PARTICIPANT = Column("participant", "string", "The participant's label, in order of arrival")
BY_A_PARTICIPANT = {"participants": ["participant"]}
STANDING = [
    Column("pilot", "boolean", "Whether this is pilot data"),
    Column("status", "string", "The participant's: active, dropped_out, screened_out or finished"),
    Column("excluded", "boolean", "Whether a rule or the researcher excludes the participant"),
]
TYPES: dict[Any, Type] = {bool: "boolean", int: "integer", float: "number"}
MEASURE_TYPES: dict[str, Type] = {
    "switched": "boolean",
    "seconds": "number",
    "seconds_away": "number",
}


def participants_table(cohorts: Sequence[Cohort], recruiter_ids: bool) -> Table:
    design = _design(cohorts)

    def rows() -> Iterator[Row]:
        for record in _records(cohorts):
            person, design = record.participant, record.design
            yield {
                **_standing(record),
                **{name.lower(): value for name, value in person.recruiter.items()},
                **_scores(design, record.sheet, "background", "closing"),
                **_cell(design, person.cell),
                "assigned": None if person.turn is None else person.turn + 1,
                "reason": record.reason,
                "failed_checks": record.failed_checks,
                "consented": person.consented,
                "ended": person.ended,
            }

    columns = [
        PARTICIPANT,
        *STANDING,
        Column("reason", "string", "Why they are excluded, or included against a rule"),
        Column("condition", "string", "Their condition or, within subjects, the first of them"),
        Column("cell", "string", "Their conditions and scenarios, in order"),
        Column("assigned", "integer", "Their turn in the sequence of assignment, from 1"),
        Column("consented", "datetime", "When they consented, in UTC"),
        Column("ended", "datetime", "When they finished or were screened out, in UTC"),
        Column("failed_checks", "integer", "Attention checks that they failed"),
        *_score_columns(design, "background", "closing"),
        *(
            Column(name.lower(), "string", f"Prolific's {name}")
            for name in PROLIFIC
            if recruiter_ids
        ),
    ]
    description = "One row for each person who consented and has not withdrawn"
    return Table("participants", description, columns, rows, ["participant"])


def tasks_table(cohorts: Sequence[Cohort], visits: QuerySet[Visit]) -> Table:
    def rows() -> Iterator[Row]:
        if not cohorts:
            starts = visits.order_by("pk").values_list("pk", "created")
            for batch in batches(starts.iterator(), BATCH):
                spent, described = efforts(batch, visits.db), describe([pk for pk, _ in batch])
                yield from (described[pk] | _effort(effort) for pk, effort in spent.items())
        for people in batches(_records(cohorts), BATCH):
            described = describe([task.visit for record in people for task in record.tasks])
            yield from (
                described[task.visit]
                | _standing(record)
                | _effort(task.effort)
                | _scores(record.design, task.sheet, "after_task")
                | {
                    "position": task.position,
                    "condition": task.condition,
                    "scenario": task.scenario + 1,
                    "final": task.final,
                    "decided": task.decided,
                    "switched": task.switched,
                }
                for record in people
                for task in record.tasks
            )

    def describe(pks: list[int]) -> dict[int, Row]:
        found = visits.filter(pk__in=pks).values(
            "snapshot", "settings", "seed", visit=F("pk"), catalog=F("snapshot__catalog__slug")
        )
        return {row["visit"]: {**row, **row["settings"]} for row in found}

    about_a_study = [
        PARTICIPANT,
        *STANDING,
        Column("position", "integer", "The task's place among the participant's tasks, from 1"),
        Column("condition", "string", "The task's condition"),
        Column("scenario", "integer", "The scenario's place in the design, from 1"),
        Column("final", "string", "The id of the product kept or switched to"),
        Column("decided", "datetime", "When it was kept or switched to, in UTC"),
    ]
    columns = [
        Column("visit", "integer", "The visit's id, by which steps and events refer to it"),
        *(about_a_study if cohorts else []),
        Column("catalog", "string", "The catalog's slug"),
        Column("snapshot", "integer", "The id of the catalog's snapshot"),
        Column("started", "datetime", "When the visit began, in UTC"),
        Column("ended", "datetime", "When a product was last chosen, in UTC"),
        Column("chosen", "string", "That product's id"),
        *(
            Column(key, MEASURE_TYPES.get(key, "integer"), measure.description)
            for key, measure in MEASURES.items()
            if cohorts or key != "switched"
        ),
        *_score_columns(_design(cohorts), "after_task"),
        *(
            Column(name, TYPES.get(field.annotation, "string"), f"Setting. {field.description}")
            for name, field in Settings.model_fields.items()
        ),
        Column("seed", "integer", "The visit's random seed"),
    ]
    description = "One row for each search for a product: a participant's task, or a visit"
    return Table(
        "tasks", description, columns, rows, ["visit"], BY_A_PARTICIPANT if cohorts else {}
    )


def answers_table(cohorts: Sequence[Cohort]) -> Table:
    def rows() -> Iterator[Row]:
        for cohort in cohorts:
            design = cohort.study.design
            people = cohort.participants.order_by("number").prefetch_related("answers")
            for person in people.iterator(200):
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
                        "answer": _as_given(question, answer.text),
                        "score": question.score(answer.text, design.points),
                        "passed": question.passes(answer.text, design.points),
                        "time": answer.created,
                    }

    columns = [
        PARTICIPANT,
        Column("position", "integer", "The task that it is about, or 0 for none"),
        Column("condition", "string", "That task's condition"),
        Column("question", "string", "The question's key; design.toml has its wording"),
        Column("scale", "string", "The scale that it belongs to, if any"),
        Column("reversed", "boolean", "Whether agreeing lowers the score"),
        Column("answer", "string", "As given. For a statement, 1 is “strongly disagree”."),
        Column("score", "integer", "For a statement, the answer after any reversal"),
        Column("passed", "boolean", "For an attention or screening check, whether it passed"),
        Column("time", "datetime", "When the server stored it, in UTC"),
    ]
    key = ["participant", "position", "question"]
    description = "One row for each question put to each participant"
    return Table("answers", description, columns, rows, key, BY_A_PARTICIPANT if cohorts else {})


def withdrawals_table(cohorts: Sequence[Cohort]) -> Table:
    def rows() -> Iterator[Row]:
        for cohort in cohorts:
            for cell, count in sorted(cohort.withdrawn.items()):
                named = _cell(cohort.study.design, int(cell) if cell.isdigit() else None)
                yield named | {"pilot": not cohort.is_real, "withdrawn": count}

    columns = [
        STANDING[0],
        Column("condition", "string", "The first condition; empty if none was assigned yet"),
        Column("cell", "string", "The conditions and scenarios, in order"),
        Column("withdrawn", "integer", "How many withdrew"),
    ]
    return Table("withdrawals", "All that is left of those who withdrew", columns, rows)


def journal_table(study: Study, cohorts: Sequence[Cohort]) -> Table:
    def rows() -> Iterator[Row]:
        for note in study.notes.select_related("participant__cohort").order_by("pk"):
            if not note.participant or note.participant.cohort in cohorts:
                yield {
                    "time": note.created,
                    "kind": note.kind,
                    "participant": note.participant and note.participant.label,
                    "text": note.text,
                    "finished": note.finished,
                }

    columns = [
        Column("time", "datetime", "When, in UTC"),
        Column("kind", "string", "What the researcher did. `looked` is a look before closing."),
        PARTICIPANT,
        Column("text", "string", "The reason, or what was looked at"),
        Column("finished", "integer", "Participants who had finished by then"),
    ]
    return Table("journal", "One row for each decision about the study", columns, rows)


def _design(cohorts: Sequence[Cohort]) -> Design | None:
    return cohorts[0].study.design if cohorts else None


def _records(cohorts: Sequence[Cohort]) -> Iterator[Record]:
    for cohort in cohorts:
        yield from records(cohort)


def _standing(record: Record) -> Row:
    return {
        "participant": record.participant.label,
        "pilot": not record.participant.cohort.is_real,
        "status": record.status,
        "excluded": record.excluded,
    }


def _cell(design: Design, cell: int | None) -> Row:
    if cell is None:
        return {}
    return {"condition": design.condition_of(cell, 1).name, "cell": design.cell_name(cell)}


def _as_given(question: Question, answer: str) -> str | Decimal:
    """As text, a negative number would be taken for a formula and get an apostrophe."""
    return Decimal(answer) if question.type == "number" and answer else answer


def _effort(effort: Effort) -> Row:
    return asdict(effort) | {"seconds": effort.seconds}


def _scores(design: Design, sheet: Sheet, *questionnaires: str) -> Row:
    return {
        f"score_{scale}": sheet.mean(questions)
        for questionnaire in questionnaires
        for scale, questions in design.scales(questionnaire).items()
    }


def _score_columns(design: Design | None, *questionnaires: str) -> list[Column]:
    return [
        Column(f"score_{scale}", "number", f"Mean score of {', '.join(q.key for q in questions)}")
        for questionnaire in questionnaires
        if design
        for scale, questions in design.scales(questionnaire).items()
    ]
