"""The one function that runs a conversation: a turn and an action in, the next turn out."""

from explain.actions import Action, Choose, Need, Shortlist, Start
from explain.applying import apply, hear
from explain.needs.reading import understand
from explain.needs.understanding import Understanding
from explain.pages import organise
from explain.pages.notes import outcome
from explain.ranking import Ranking, rank
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import Turn


def advance(
    snapshot: Snapshot, settings: Settings, turn: Turn | None, action: Action, seed: int = 0
) -> Turn:
    """Apply an action, rank, and organise. The same arguments always give the same turn."""
    state, dropped = apply(snapshot, settings, turn, action)
    if understood := _understood(snapshot, settings, turn, action):
        page = turn.page if turn and isinstance(action, Need) else None
        state, dropped = hear(snapshot, settings, state, page, understood)
    snapshot = snapshot.with_topics(state.preferences.weights)
    if turn and isinstance(action, Shortlist):
        return Turn(state=state, page=turn.page)
    if turn and isinstance(action, Choose):
        ranking = Ranking(snapshot, settings, state, turn.page.weights)
        closing = outcome(ranking, turn.page, action.product)
        return Turn(state=state, page=turn.page.model_copy(update={"outcome": closing}))
    page = organise(rank(snapshot, settings, state, seed), dropped, understood)
    return Turn(
        state=state.model_copy(update={"first_top": state.first_top or page.top}), page=page
    )


def _understood(
    snapshot: Snapshot, settings: Settings, turn: Turn | None, action: Action
) -> Understanding | None:
    if isinstance(action, Start) and action.text:
        return understand(snapshot, settings, action.text, action.product)
    if turn and isinstance(action, Need):
        return understand(snapshot, settings, action.text, action.product or turn.page.top)
    return None
