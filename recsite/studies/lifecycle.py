"""What a researcher does to a study, from creating it to closing it."""

from collections.abc import Mapping
from itertools import count

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from critiquing.types import InputError
from recsite import __version__
from recsite.accounts.models import User
from recsite.catalog.storage import snapshots
from recsite.shop import visits
from recsite.shop.models import Erasure, Visit
from recsite.studies.design import catalogs, methods, rewording
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import Design
from recsite.studies.journal import note
from recsite.studies.models import (
    SLUG_LENGTH,
    Answer,
    Cohort,
    Correction,
    Note,
    Participant,
    Pilot,
    Pin,
    Practice,
    Study,
    Task,
    Ticket,
    Withdrawal,
)

MOST_TICKETS = 20_000
RESERVED_SLUGS = ("new",)
MOVES = {  # the states that each starts from, and the state that it leads to
    Note.Kind.PAUSED: ([Study.State.OPEN], Study.State.PAUSED),
    Note.Kind.RESUMED: ([Study.State.PAUSED], Study.State.OPEN),
    Note.Kind.CLOSED: ([Study.State.OPEN, Study.State.PAUSED], Study.State.CLOSED),
}


class PilotAtRisk(InputError):
    """A change needs leave to erase the pilot's data."""


def find(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    others = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"The studies are: {others}." if others else "Make one with create_study."
    raise InputError(f"There is no study {slug!r}. {hint}")


def create(design: Design, name: str, owner: User | None) -> Study:
    """A draft, whose slug is the name or, if that is taken, the name and a number."""
    stem = slugify(name)[: SLUG_LENGTH - 8] or "study"
    for number in count(2 if stem in RESERVED_SLUGS else 1):
        study = Study(slug=f"{stem}-{number}" if number > 1 else stem, owner=owner)
        study.source = design.to_toml()
        try:
            with transaction.atomic():
                study.save()
                Cohort.objects.bulk_create(Cohort(study=study, kind=kind) for kind in Cohort.Kind)
            break
        except IntegrityError:
            if not Study.objects.filter(slug=study.slug).exists():
                raise
    return study


@transaction.atomic
def revise(study: Study, design: Design, based_on: str, erase_pilot: bool = False) -> None:
    """Replace a draft's design, unless it has changed from the one with the digest `based_on`."""
    study = _unchanged_draft(study, based_on)
    questions = rewording.successors(study.design, design)
    if questions is not None and design.procedure == study.design.procedure:
        _carry_answers(study, questions)
    else:
        if study.pilots() and not erase_pilot:
            raise PilotAtRisk(
                "The pilot's data would no longer fit the design. Export it if you want it, then "
                "tick the box that allows erasing it. Or copy the design to a new draft."
            )
        erase(Participant.objects.filter(cohort__study=study))
        Pilot.objects.filter(study=study).delete()
        study.cohorts.update(arrived=0, assigned=0, withdrawn={})
    study.source = design.to_toml()
    study.save()


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise InputError("The study has been launched, so its design is frozen.")


def launch_problems(study: Study, pins: Mapping[str, int]) -> dict[str, str]:
    """What keeps a draft from being launched, by the part of the design that can mend it."""
    found = omissions(study.design) | {
        "conditions": " ".join(methods.faults(study)),
        "scenarios": " ".join(catalogs.faults(study.design, pins)),
    }
    return {part: problem for part, problem in found.items() if problem}


def omissions(design: Design) -> dict[str, str]:
    """What participants must be told and the design leaves out, by its part."""
    texts = {"a contact": design.contact, "a consent text": design.consent}
    needed = ["done", "declined"]
    if any(question.check == "screening" for question in design.background):
        needed.append("screened_out")
    no_code = [each.replace("_", " ") for each in needed if not design.recruiting.codes[each]]
    found = {}
    if lacking := " and ".join(name for name, text in texts.items() if not text):
        found["texts"] = f"It needs {lacking}."
    if design.recruiting.method == "prolific" and no_code:
        found["recruiting"] = f"Prolific needs a completion code for: {', '.join(no_code)}."
    return found


def launch(study: Study, user: User | None, based_on: str) -> None:
    """Freeze the design with the digest `based_on`, and its catalogs, and let people in."""
    pins = catalogs.snapshot_ids(study)
    if problems := launch_problems(study, pins):
        raise InputError(f"The study cannot be launched. {' '.join(problems.values())}")
    for snapshot_id in pins.values():
        for condition in study.design.conditions:
            # Fitted now, if it never was, so that no participant waits for it.
            snapshots.load(snapshot_id).recommender(condition.settings.recommender)
    with transaction.atomic():
        study = _unchanged_draft(study, based_on)
        for catalog, snapshot_id in pins.items():
            Pin.objects.create(study=study, catalog=catalog, snapshot_id=snapshot_id)
        study.state, study.launched, study.version = Study.State.OPEN, timezone.now(), __version__
        study.save()
        lines = [f"Design SHA-256 {study.digest}", *map(str, methods.origins(study.design, pins))]
        note(study, user, Note.Kind.LAUNCHED, "\n".join(lines))


@transaction.atomic
def move(study: Study, user: User | None, kind: Note.Kind) -> None:
    """Pause, resume or close. Whoever is under way may still finish."""
    before, after = MOVES[kind]
    study = study.locked()
    if study.state not in before:
        raise InputError(f"This study cannot be {kind}: its state is “{study.state}”.")
    study.state = after
    study.save()
    _forget_purged(study)
    note(study, user, kind)


@transaction.atomic
def delete(study: Study) -> None:
    study = study.locked()
    if not (study.is_draft or study.is_closed):
        raise InputError("Close the study before you delete it.")
    erase(Participant.objects.filter(cohort__study=study))
    study.delete()
    Erasure.ask_for_rewrite()


def erase(participants: QuerySet[Participant]) -> None:
    """Delete all that these people did. The caller holds their study's lock."""
    visit_ids = [
        visit
        for searches in (Task.objects, Practice.objects)
        for visit in searches.filter(participant__in=participants).values_list("visit", flat=True)
    ]
    participants.delete()
    visits.erase(Visit.objects.filter(pk__in=visit_ids))


@transaction.atomic
def issue_tickets(study: Study, number: int) -> None:
    cohort = study.locked().cohort(Cohort.Kind.REAL)
    if cohort.tickets.count() + number > MOST_TICKETS:
        raise InputError(f"A study may have at most {MOST_TICKETS:,} single-use links.")
    Ticket.objects.bulk_create(Ticket(cohort=cohort) for _ in range(number))


@transaction.atomic
def purge_recruiter_ids(study: Study, user: User | None) -> None:
    study = study.locked()
    Participant.objects.filter(cohort__study=study).update(recruiter={})
    Erasure.ask_for_rewrite()
    _forget_purged(study)
    note(study, user, Note.Kind.PURGED)


@transaction.atomic
def set_exclusion(
    participant: Participant, user: User | None, exclude: bool | None, reason: str
) -> None:
    """Exclude or include someone, whatever the rules say. None leaves them to the rules again."""
    study = participant.cohort.study.locked()
    changing = Participant.objects.filter(~Q(verdict=exclude), pk=participant.pk)
    if changing.update(verdict=exclude, reason="" if exclude is None else reason):
        kinds = {True: Note.Kind.EXCLUDED, False: Note.Kind.INCLUDED, None: Note.Kind.RULES}
        note(study, user, kinds[exclude], reason, participant)


def unchanged(study: Study, digest: str) -> Study:
    """The study, locked, if its design still has this digest."""
    study = study.locked()
    if study.digest != digest:
        raise InputError("The design has changed since you opened this page. Please try again.")
    return study


def _carry_answers(study: Study, successors: Mapping[str, Question]) -> None:
    """Keep a draft's answers with their questions, as those get new names or options new words."""
    for key, new in successors.items():
        old = study.design.questions[key]
        answers = Answer.objects.filter(participant__cohort__study=study, question=key)
        changes = Correction.objects.filter(participant__cohort__study=study, question=key)
        if set(old.options) != set(new.options):
            for rows, field in ((answers, "text"), (changes, "before"), (changes, "after")):
                for text in set(rows.values_list(field, flat=True)):
                    rows.filter(**{field: text}).update(
                        **{field: rewording.carried(text, old, new)}
                    )
        if new.key != key:
            answers.update(question=new.key)
            changes.update(question=new.key)


def _unchanged_draft(study: Study, digest: str) -> Study:
    study = unchanged(study, digest)
    require_draft(study)
    return study


def _forget_purged(study: Study) -> None:
    """Digests of purged ids and withdrawn submissions bar a second entry, until none can enter."""
    if study.is_closed and study.design.recruiting.method == "prolific":
        study.people().filter(recruiter={}).update(claim=None, proof="")
        Withdrawal.objects.filter(cohort__study=study).delete()
