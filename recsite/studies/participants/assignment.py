"""Who gets a place, and in which cell. Whoever acts on an answer holds the study's lock."""

from django.db import transaction
from django.db.models import Case, Count, Q, QuerySet, When

from recsite.catalog.storage.writing import batches
from recsite.studies.analysis.participant_data import BATCH, data_of
from recsite.studies.design import counterbalancing, methods
from recsite.studies.design.schema import Design
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants.recruiting import NoPlace

COUNTED = Q(status="finished") & (Q(verdict=False) | Q(verdict=None, broke_rules=False))


def counted(cohort: Cohort) -> int:
    """How many have finished and are not excluded."""
    _apply_rules(cohort)
    return cohort.participants.filter(COUNTED).count()


def replaces_excluded(design: Design) -> bool:
    """Prolific sends someone new for each submission that is rejected."""
    return design.assignment.method == "refill" or design.recruiting.method == "prolific"


def is_full(cohort: Cohort) -> bool:
    study = cohort.study
    taken = counted(cohort) if replaces_excluded(study.design) else study.finished()
    return taken >= study.design.sample_size


def check_room(cohort: Cohort) -> None:
    """Turn a newcomer away unless the study can take them. Pilots are never too many."""
    study, design = cohort.study, cohort.study.design
    if not cohort.is_real:
        return
    prolific = design.recruiting.method == "prolific"
    if not study.is_closed and (study.state != study.State.OPEN or methods.faults(study)):
        advice = "We are sorry." if prolific else "Please try your link again later."
        raise NoPlace("This study is not open just now", advice)
    if study.is_closed:
        raise NoPlace("This study has closed", "Thank you for your interest.", 410)
    use_free_places(cohort)
    if is_full(cohort):
        raise NoPlace("This study is full", "Thank you for your interest.", 410)
    # Prolific sends nobody until a place is free, and does not tell us who gave theirs up.
    refills = design.assignment.method == "refill" and not prolific
    if refills and _holding(cohort).count() >= design.sample_size:
        raise NoPlace("Every place is taken just now", "One may come free: please try later.")


def assign(participant: Participant) -> None:
    """Give the participant the next turn and its cell. The caller saves them."""
    cohort, design = participant.cohort, participant.cohort.study.design
    rules, cells = design.assignment, len(design.cells)
    cohort.refresh_from_db(fields=["assigned"])
    participant.turn = turn = cohort.assigned
    if rules.method == "blocks":
        participant.cell = counterbalancing.in_blocks(turn, cells, rules.block_repeats, rules.seed)
    else:
        taken = _by_cell(_less_replaced(cohort), cells)
        participant.cell = counterbalancing.emptiest(turn, taken, rules.seed)
    cohort.assigned += 1
    cohort.save(update_fields=["assigned"])


def is_over_quota(participant: Participant) -> bool:
    """Whether they lost their place, and others hold all those of their cell."""
    cohort, design = participant.cohort, participant.cohort.study.design
    if design.assignment.method != "refill" or not cohort.is_real:
        return False
    holding = _holding(cohort)
    if holding.filter(pk=participant.pk).exists():
        return False
    taken = _by_cell(holding, len(design.cells))
    share, spare = divmod(design.sample_size, len(taken))
    spare_places_left = sum(count > share for count in taken) < spare
    return taken[participant.cell or 0] >= share + spare_places_left


def use_free_places(cohort: Cohort) -> None:
    """Give places that have come free to those who finished over quota, the earliest first."""
    waiting = cohort.participants.filter(over_quota=True, verdict=None).order_by("ended")
    if waiting.exists():
        with transaction.atomic():
            cohort.study.locked()
            for participant in waiting:
                if not is_over_quota(participant):
                    waiting.filter(pk=participant.pk).update(over_quota=False, broke_rules=None)


def _apply_rules(cohort: Cohort) -> None:
    """Note what the rules of exclusion say of each new finisher, so that a query can count them."""
    new = list(data_of(cohort, status=Participant.Status.FINISHED, broke_rules=None))
    for batch in batches(new, BATCH):
        over_quota = [data.participant.pk for data in batch if data.participant.over_quota]
        broken = [data.participant.pk for data in batch if data.broken_rules]
        people = cohort.participants.filter(pk__in=[data.participant.pk for data in batch])
        unchanged = people.exclude(pk__in=over_quota, over_quota=False)  # not since given a place
        unchanged.update(broke_rules=Case(When(pk__in=broken, then=True), default=False))


def _holding(cohort: Cohort) -> QuerySet[Participant]:
    """Those who finished or are still in time, unless they are excluded."""
    _apply_rules(cohort)
    under_way = Q(standing=Participant.Status.ACTIVE) & ~Q(verdict=True)
    return cohort.participants.alias(standing=cohort.standing()).filter(COUNTED | under_way)


def _less_replaced(cohort: Cohort) -> QuerySet[Participant]:
    """If every place is held, the newcomer replaces whoever has been under way the longest."""
    holding = _holding(cohort).exclude(cell=None)
    surplus = holding.count() + 1 - cohort.study.design.sample_size if cohort.is_real else 0
    under_way = holding.filter(status=Participant.Status.ACTIVE).order_by("turn")
    return holding.exclude(pk__in=list(under_way.values_list("pk", flat=True)[: max(surplus, 0)]))


def _by_cell(participants: QuerySet[Participant], cells: int) -> list[int]:
    counts = dict(participants.values_list("cell").annotate(Count("pk")))
    return [counts.get(cell, 0) for cell in range(cells)]
