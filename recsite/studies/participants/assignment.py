"""Who gets a place, and in which cell. Whoever acts on an answer holds the study's lock."""

from django.db.models import Count, Q, QuerySet

from recsite.studies.design import counterbalancing, methods
from recsite.studies.models import FINISHED, Cohort, Participant
from recsite.studies.participants.recruiting import TurnedAway


def check_room(cohort: Cohort) -> None:
    """Turn a newcomer away unless the study can take them. Pilots are never too many."""
    study, design = cohort.study, cohort.study.design
    if not cohort.is_real:
        return
    if (
        study.is_draft
        or study.state == study.State.PAUSED
        or (not study.is_closed and methods.faults(study))
    ):
        raise TurnedAway("This study is not open just now", "Please try your link again later.")
    if study.is_closed:
        raise TurnedAway("This study has closed", "Thank you for your interest.", 410)
    if study.finished() >= design.sample_size:
        raise TurnedAway("This study is full", "Thank you for your interest.", 410)
    if design.assignment.method == "refill" and _holding(cohort).count() >= design.sample_size:
        raise TurnedAway("Every place is taken just now", "One may come free: please try later.")


def assign(participant: Participant) -> None:
    """Give the participant the next turn and its cell. The caller saves them."""
    cohort, design = participant.cohort, participant.design
    rules, cells = design.assignment, len(design.cells)
    cohort.refresh_from_db(fields=["assigned"])
    participant.turn = turn = cohort.assigned
    if rules.method == "blocks":
        participant.cell = counterbalancing.in_blocks(turn, cells, rules.block_repeats, rules.seed)
    else:
        taken = _by_cell(_holding(cohort), cells)
        participant.cell = counterbalancing.emptiest(turn, taken, rules.seed)
    cohort.assigned += 1
    cohort.save(update_fields=["assigned"])


def is_over_quota(participant: Participant) -> bool:
    """Whether their cell was refilled and is full, as when someone comes back very late."""
    cohort, design = participant.cohort, participant.design
    if design.assignment.method != "refill" or not cohort.is_real:
        return False
    finished = _by_cell(cohort.participants.filter(FINISHED), len(design.cells))
    share, spare = divmod(design.sample_size, len(finished))
    spare_places_left = sum(count > share for count in finished) < spare
    return finished[participant.cell or 0] >= share + spare_places_left


def _holding(cohort: Cohort) -> QuerySet[Participant]:
    """Those who finished, and those who are neither out of time nor excluded."""
    under_way = Q(standing=Participant.Status.ACTIVE) & ~Q(verdict=True)
    return cohort.participants.alias(standing=cohort.standing()).filter(FINISHED | under_way)


def _by_cell(participants: QuerySet[Participant], cells: int) -> list[int]:
    counts = dict(participants.values_list("cell").annotate(Count("pk")))
    return [counts.get(cell, 0) for cell in range(cells)]
