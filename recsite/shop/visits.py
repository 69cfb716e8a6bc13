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
from explain.conversation import advance
from explain.settings import Settings
from explain.turns import Turn
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import snapshots
from recsite.shop import queries
from recsite.shop.models import FORMAT, Event, Step, Visit

# The length of a visit at which it stops storing events, and then steps.
MOST_EVENTS, MOST_STEPS = 20_000, 25_000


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


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]


def begin(
    snapshot_id: int, settings: Settings, action: Start, token: str, exportable: bool
) -> Step:
    """Begin an ordinary visit with its first step, or find the one that this token began."""
    visit = _new_visit(snapshot_id, settings, exportable=exportable)
    turn = advance(snapshots.load(snapshot_id), settings, None, action, visit.seed)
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
    before = turn_of(parent) if parent else None
    turn = advance(snapshot, settings_of(visit), before, action, visit.seed)
    try:
        with transaction.atomic():
            return _append_step(visit, parent, action, turn, token), turn
    except (IntegrityError, Closed) as error:
        step = _sent_before(token, error)
        return step, turn_of(step)


def settings_of(visit: Visit) -> Settings:
    return Settings.model_validate(visit.settings)


def turn_of(step: Step) -> Turn:
    if step.format > FORMAT:
        raise InputError("This page was stored by a later release of Recsite. Upgrade to open it.")
    return Turn.model_validate({"state": step.state, "page": step.page})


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


def _append_step(visit: Visit, parent: Step | None, action: Action, turn: Turn, token: str) -> Step:
    same_page = parent if isinstance(action, Shortlist) else None
    if not queries.lengthen(visit, 1) or visit.closed:
        raise Closed
    if not same_page:
        queries.mark(visit, viewing="", closed=visit.hosted and isinstance(action, Choose))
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
        exists = queries.lengthen(visit, len(events))
        if not exists or visit.length > MOST_EVENTS or visit.viewing == viewing:
            transaction.set_rollback(True)
            return
        if viewing:
            queries.mark(visit, viewing, visit.closed)
        for number, event in enumerate(events, visit.length - len(events) + 1):
            event.visit, event.number = visit, number
        Event.objects.bulk_create(events)
