"""Everything that writes to the log. Work is done first, so that each transaction is short."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from critiquing.types import InputError
from explain.actions import Action, Choose, Shortlist, Start
from explain.pages.notes import annotate, outcome
from explain.ranking import Ranking
from explain.settings import Settings
from explain.turns import Turn
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import snapshots
from recsite.shop.interfaces import take_turn
from recsite.shop.models import FORMAT, Erasure, Event, Step, Visit

# The length of a visit at which it stops storing events, and then steps.
MOST_EVENTS, MOST_STEPS = 20_000, 25_000
PROGRESS = ("length", "closed", "viewing")


class Closed(Exception):
    """The visit takes no more actions: it is hosted and has its product, or it was erased."""


def create_visit(
    snapshot: StoredSnapshot,
    settings: Settings,
    *,
    seed: int | None = None,
    exit_url: str = "",
    task: str = "",
    exportable: bool = True,
) -> Visit:
    """Begin a visit. With `exit_url` it is hosted, and leads there once a product is chosen."""
    visit = _new_visit(
        snapshot.pk, settings, seed, exit_url=exit_url, task=task, exportable=exportable
    )
    visit.save()
    return visit


def erase(visits: QuerySet[Visit]) -> None:
    """Delete whole visits, with all their steps and events."""
    with transaction.atomic():
        # Locked first, so that an action under way cannot add a row after the others are gone.
        locked = Visit.objects.filter(pk__in=visits.values("pk")).select_for_update()
        Visit.objects.filter(pk__in=list(locked.values_list("pk", flat=True))).delete()


@transaction.atomic
def erase_for_good(visits: QuerySet[Visit]) -> None:
    """At the shopper's own request."""
    Erasure.record(*visits.values_list("key", flat=True))
    erase(visits)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]


def begin(
    snapshot_id: int, settings: Settings, action: Start, token: str, exportable: bool
) -> Step:
    """Begin an ordinary visit with its first step, or find the one that this token began."""
    visit = _new_visit(snapshot_id, settings, exportable=exportable)
    turn = take_turn(snapshots.load(snapshot_id), settings, None, action, visit.seed)
    try:
        with transaction.atomic():
            visit.save()
            return _append_step(visit, None, action, turn, token)
    except IntegrityError as error:
        return _sent_before(token, error)


def act(visit: Visit, parent: Step | None, action: Action, token: str) -> tuple[Step, Turn]:
    """Take an action and store its step, or find the step that this token already made."""
    if visit.length >= MOST_STEPS:
        raise InputError("This search has grown too long. Start a new one.")
    snapshot = snapshots.load(visit.snapshot_id)
    before = None
    if parent:
        stored = turn_of(parent)
        state = stored.state.model_copy(update={"shortlist": shortlist(visit)})
        before = Turn(state=state, page=stored.page)
    turn = take_turn(snapshot, settings_of(visit), before, action, visit.seed)
    try:
        with transaction.atomic():
            return _append_step(visit, parent, action, turn, token), turn
    except (IntegrityError, Closed) as error:
        step = _sent_before(token, error)
        return step, turn_of(step)


def settings_of(visit: Visit) -> Settings:
    return Settings.stored(visit.settings)


def turn_of(step: Step) -> Turn:
    if step.format > FORMAT:
        raise InputError("This page was stored by a later release of Recsite. Upgrade to open it.")
    turn = Turn.model_validate({"state": step.state, "page": step.page})
    return _with_notes(step.visit, turn) if step.format == 1 else turn


def shortlist(visit: Visit, until: int | None = None) -> tuple[str, ...]:
    """It is the visit's and not a page's, so that Undo, Back and other tabs lose none of it."""
    steps = visit.steps.filter(kind="shortlist").order_by("number")
    saved: dict[str, bool] = {}
    for action in (steps.filter(number__lte=until) if until else steps).values_list(
        "action", flat=True
    ):
        saved[action["product"]] = action["on"]
    return tuple(product for product, on in saved.items() if on)


def last_seen(visit: Visit) -> Step | None:
    """The step that the shopper was last at, which after an Undo is not the latest."""
    latest = visit.steps.order_by("number").last()
    if latest is None:
        return None
    looks = visit.events.filter(number__gt=latest.number, step__isnull=False, token=None)
    number = looks.order_by("number").values_list("step", flat=True).last()
    return latest if number is None else visit.steps.get(number=number)


def look(visit: Visit, step: Step | None, event: Event) -> None:
    """Record a look, unless the shopper was already looking at just that."""
    viewing = digest(step and step.origin, event.kind, event.product, event.feature, event.detail)
    if visit.viewing == viewing or (event.kind == Event.Kind.RESULTS and _is_fresh(visit, step)):
        return
    event.step = step.number if step else None
    _append_events(visit, [event], viewing)


def report(visit: Visit, events: Sequence[Event]) -> None:
    """Record what a browser observed. The tokens make a batch that is sent twice count once."""
    closing = (event.token for event in events if event.kind == Event.Kind.CLOSE)
    _append_events(visit, events, viewing=next(closing, None))  # so that reopening is a new look


def _new_visit(snapshot_id: int, settings: Settings, seed: int | None = None, **more: Any) -> Visit:
    return Visit(
        snapshot_id=snapshot_id,
        settings=settings.model_dump(mode="json"),
        seed=secrets.randbits(31) if seed is None else seed,
        **more,
    )


def _with_notes(visit: Visit, turn: Turn) -> Turn:
    """Format 1 stored which products a page showed, but not what it said of them."""
    first_top = visit.steps.order_by("number").values_list("page", flat=True)[0]["top"]
    state = turn.state.model_copy(update={"first_top": first_top})
    ranking = Ranking(
        snapshots.load(visit.snapshot_id), settings_of(visit), state, turn.page.weights
    )
    closing = None if state.chosen is None else outcome(ranking, turn.page, state.chosen)
    page = annotate(ranking, turn.page).model_copy(update={"outcome": closing})
    return Turn(state=state, page=page)


def _lock(visit: Visit) -> bool:
    """Hold off the visit's other writers, and bring it up to date. False if it was erased."""
    rows = Visit.objects.filter(pk=visit.pk).select_for_update(no_key=True)
    if found := rows.values_list(*PROGRESS).first():
        visit.length, visit.closed, visit.viewing = found
    return bool(found)


def _append_step(visit: Visit, parent: Step | None, action: Action, turn: Turn, token: str) -> Step:
    same_page = parent if isinstance(action, Shortlist) else None
    if not _lock(visit) or visit.closed:
        raise Closed
    visit.length += 1
    if not same_page:
        visit.viewing, visit.closed = "", visit.hosted and isinstance(action, Choose)
    visit.save(update_fields=PROGRESS)
    number = visit.length
    parent_number = parent.number if parent else None
    return Step.objects.create(
        visit=visit,
        number=number,
        parent=parent_number,
        origin=same_page.origin if same_page else number,
        undo=parent.undo if parent and (same_page or parent.state["chosen"]) else parent_number,
        kind=action.type,
        action=action.model_dump(mode="json"),
        state=turn.state.model_dump(mode="json"),
        page=turn.page.model_dump(mode="json"),
        token=token,
    )


def _sent_before(token: str, otherwise: Exception) -> Step:
    if step := Step.objects.filter(token=token).select_related("visit").first():
        return step
    raise otherwise


def _is_fresh(visit: Visit, step: Step | None) -> bool:
    """Whether this is the page that the last action led to, and so no new look."""
    if step is None or visit.viewing:
        return False
    return step.number == visit.length or not visit.steps.filter(origin__gt=step.origin).exists()


def _append_events(visit: Visit, events: Sequence[Event], viewing: str | None) -> None:
    # A token that is already in the log means that the whole batch is.
    with suppress(IntegrityError), transaction.atomic():
        if not _lock(visit) or visit.length + len(events) > MOST_EVENTS or visit.viewing == viewing:
            return
        for number, event in enumerate(events, visit.length + 1):
            event.visit, event.number = visit, number
        visit.length, visit.viewing = visit.length + len(events), viewing or visit.viewing
        visit.save(update_fields=PROGRESS)
        Event.objects.bulk_create(events)
