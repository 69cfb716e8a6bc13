"""What each interface lets a shopper do, so that a study's log holds only what it offered."""

from critiquing.types import InputError
from explain import actions
from explain.conversation import advance
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import Page, Turn

RANKING_NOTHING = (actions.Shortlist, actions.Choose)
CRITIQUES = (actions.Restate, actions.Critique, actions.ChooseCategory)


def take_turn(
    snapshot: Snapshot, settings: Settings, before: Turn | None, action: actions.Action, seed: int
) -> Turn:
    """`advance`, less what the interface does not offer or show."""
    if not _is_offered(settings, action):
        raise InputError("That cannot be done in this search.")
    products = snapshot.products
    if isinstance(action, actions.Choose) and not products.in_stock[products.row(action.product)]:
        raise InputError(f"That {products.domain.noun} is out of stock.")
    turn = advance(snapshot, settings, before, action, seed)
    if settings.ranks:
        return turn if settings.critiques else _with_page(turn, quick=())
    page = turn.page
    bare = Page(
        weights=page.weights, kind=None, matches=page.matches, top=None, outcome=page.outcome
    )
    return Turn(state=turn.state.model_copy(update={"first_top": None}), page=bare)


def _is_offered(settings: Settings, action: actions.Action) -> bool:
    if settings.critiques:
        return True
    if isinstance(action, actions.Start):
        return settings.ranks or action == actions.Start()
    if settings.ranks:
        return not isinstance(action, CRITIQUES)
    return isinstance(action, RANKING_NOTHING)


def _with_page(turn: Turn, **changes: object) -> Turn:
    return Turn(state=turn.state, page=turn.page.model_copy(update=changes))
