"""The tables of what participants did that takes no part in the results."""

from collections.abc import Iterator, Sequence

from recsite.catalog.storage.writing import batches
from recsite.studies.analysis.measures import MEASURES, efforts
from recsite.studies.analysis.participant_data import BATCH
from recsite.studies.export.codebook import CsvRow, CsvTable, Variable
from recsite.studies.export.study_tables import BY_A_PARTICIPANT, PARTICIPANT, as_given
from recsite.studies.models import Cohort


def corrections_table(cohorts: Sequence[Cohort]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for cohort in cohorts:
            people = cohort.participants.order_by("number").prefetch_related("corrections")
            for person in people.iterator(BATCH):
                for each in sorted(person.corrections.all(), key=lambda each: each.pk):
                    question = person.design.questions[each.question]
                    yield {
                        "participant": person.label,
                        "position": each.position,
                        "question": each.question,
                        "before": as_given(question, each.before),
                        "after": as_given(question, each.after),
                        "time": each.created,
                    }

    variables = [
        PARTICIPANT,
        Variable("position", "integer", "The task that it is about, or 0 for none"),
        Variable("question", "string", "The question's key"),
        Variable("before", "string", "The answer that they had sent, as in answers.csv"),
        Variable("after", "string", "The answer that they sent in its place"),
        Variable("time", "datetime", "When, in UTC"),
    ]
    description = "One row for each change of an answer between Continue and confirming"
    return CsvTable("corrections", description, variables, rows, references=BY_A_PARTICIPANT)


def practice_table(cohorts: Sequence[Cohort]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for cohort in cohorts:
            people = cohort.participants.order_by("number").prefetch_related("practices__visit")
            for batch in batches(people.iterator(BATCH), BATCH):
                practices = [each for person in batch for each in person.practices.all()]
                spent = efforts(((p.visit_id, p.visit.created) for p in practices), people.db)
                for each in practices:
                    who = {"participant": each.participant.label, "position": each.position}
                    yield vars(spent[each.visit_id]) | who

    variables = [
        PARTICIPANT,
        Variable("position", "integer", "The task that it came before, from 1"),
        Variable("started", "datetime", "When it began, in UTC"),
        Variable("chosen", "string", "The id of the product chosen"),
        Variable("seconds", "number", "Seconds from its start to the choice"),
        Variable("cycles", "integer", MEASURES["cycles"].description),
    ]
    key = ["participant", "position"]
    return CsvTable("practice", "One row for each practice", variables, rows, key, BY_A_PARTICIPANT)
