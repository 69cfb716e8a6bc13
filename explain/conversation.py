"""The one function that runs a conversation: a turn and an action in, the next turn out."""

from collections.abc import Sequence
from typing import Any

from critiquing.critiques import Wish, aspect_of, better_by, bound_for, improvement
from critiquing.facets import ASPECTS, level, merits
from critiquing.preferences import Bound, Preferences
from critiquing.products import Products
from critiquing.ranking.learning import Choice
from critiquing.ranking.matching import Sieve, within
from critiquing.types import InputError
from explain.actions import (
    Action,
    Choose,
    ChooseCategory,
    Critique,
    Dismiss,
    Recall,
    Relax,
    Restate,
    Shortlist,
    Start,
)
from explain.pages import compose
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import State, Tradeoff, Turn
from explain.weights import learn

# The next state, and the older bounds that were let go of so that something fits.
Change = tuple[State, tuple[Bound, ...]]
NO_OPINIONS = "Reviewers' opinions cannot be asked for here."


def advance(
    snapshot: Snapshot, settings: Settings, turn: Turn | None, action: Action, seed: int = 0
) -> Turn:
    """Apply an action. The same arguments always give the same turn."""
    products = snapshot.products
    if isinstance(action, Start):
        state, dropped = _start(snapshot, settings, turn, action)
    elif turn is None:
        raise InputError("The conversation has not started yet.")
    elif isinstance(action, Shortlist):
        shortlist = _toggled(products, turn.state.shortlist, action)
        return Turn(state=_with(turn.state, shortlist=shortlist), page=turn.page)
    elif isinstance(action, Choose):
        products.row(action.product)
        return Turn(state=_with(turn.state, chosen=action.product), page=turn.page)
    else:
        state, dropped = _change(snapshot, settings, turn, action)
    state = _with(state, chosen=None)
    return Turn(state=state, page=compose(snapshot, settings, state, dropped, seed))


def bounds_after(
    sieve: Sieve, settings: Settings, bounds: Sequence[Bound], row: int, wishes: Sequence[Wish]
) -> tuple[tuple[Bound, ...], tuple[Bound, ...]]:
    """The bounds in force after a critique of a product, and those that it contradicted."""
    asked = [wish for wish in wishes if wish.move != "give_up"]
    if not settings.shows_opinions and any(
        aspect_of(sieve.products, row, wish) == "opinion" for wish in asked
    ):
        raise InputError(NO_OPINIONS)
    given_up = {wish.feature for wish in wishes if wish.move == "give_up"}
    older = [bound for bound in bounds if bound.feature not in given_up]
    return _merged(sieve, older, [bound_for(sieve.products, row, wish) for wish in asked])


def _change(
    snapshot: Snapshot,
    settings: Settings,
    turn: Turn,
    action: Restate | Critique | ChooseCategory | Relax | Dismiss | Recall,
) -> Change:
    state = turn.state
    match action:
        case Restate():
            return _restate(snapshot, settings, state, action.preferences)
        case Critique():
            return _critique(snapshot, settings, turn, action)
        case ChooseCategory():
            return _choose_category(snapshot, settings, turn, action.index)
        case Relax():
            return _relax(snapshot.products, settings, state, action), ()
        case Dismiss():
            return _with(state, dismissed=_toggled(snapshot.products, state.dismissed, action)), ()
        case Recall():
            return _with(state, dismissed=()), ()


def _start(snapshot: Snapshot, settings: Settings, turn: Turn | None, action: Start) -> Change:
    """Starting again forgets everything but the shortlist."""
    _check(snapshot, settings, action.preferences)
    if action.product is not None:
        snapshot.products.row(action.product)
    shortlist = turn.state.shortlist if turn else ()
    return State(preferences=action.preferences, anchor=action.product, shortlist=shortlist), ()


def _restate(snapshot: Snapshot, settings: Settings, state: State, stated: Preferences) -> Change:
    """What is newly stated replaces what critiques had made of the same thing."""
    _check(snapshot, settings, stated)
    before = state.preferences
    edited = {limit.facet for limit in stated.limits if limit not in before.limits}
    older = [bound for bound in state.bounds if bound.facet not in edited]
    bounds, dropped = _merged(Sieve(snapshot.products, stated, state.dismissed), older, [])
    nudges = {
        key: nudge
        for key, nudge in state.lessons.nudges.items()
        if stated.weights.get(key) == before.weights.get(key)
    }
    lessons = state.lessons.model_copy(update={"nudges": nudges})
    return _with(state, preferences=stated, bounds=bounds, lessons=lessons, anchor=None), dropped


def _critique(snapshot: Snapshot, settings: Settings, turn: Turn, action: Critique) -> Change:
    products, state, wishes = snapshot.products, turn.state, action.wishes
    moves = {(wish.feature, wish.move) for wish in wishes}
    for wish in wishes:
        products.domain.column(wish.feature)
        label = products.domain.features[wish.feature].label
        if wish.move != "give_up" and (wish.feature, "give_up") in moves:
            raise InputError(f"You cannot both ask for {label} and give it up.")
        if wish.amount is not None and wish.move != "improve_value":
            raise InputError(f"An amount only goes with improving the value of {label}.")
    sieve = Sieve(products, state.preferences, state.dismissed)
    row = products.row(action.product)
    bounds, dropped = bounds_after(sieve, settings, state.bounds, row, wishes)
    choice = _choice(
        products,
        turn,
        picked=[action.product],
        raised=[wish.feature for wish in wishes if wish.move.startswith("improve")],
        lowered=[wish.feature for wish in wishes if wish.move == "give_up"],
    )
    lessons = learn(snapshot, settings, state, choice)
    return _with(state, bounds=bounds, lessons=lessons, anchor=None), dropped


def _choose_category(snapshot: Snapshot, settings: Settings, turn: Turn, index: int) -> Change:
    products, state, page = snapshot.products, turn.state, turn.page
    if page.top is None or index >= len(page.categories):
        raise InputError("That category is not on this page.")
    category = page.categories[index]
    gains = [tradeoff for tradeoff in category.tradeoffs if tradeoff.better]
    members = [products.row(product) for product in category.products]
    newer = [_gain_bound(products, products.row(page.top), members, gain) for gain in gains]
    sieve = Sieve(products, state.preferences, state.dismissed)
    bounds, dropped = _merged(sieve, state.bounds, newer)
    choice = _choice(
        products,
        turn,
        picked=category.products,
        raised=[gain.feature for gain in gains],
        lowered=[tradeoff.feature for tradeoff in category.tradeoffs if not tradeoff.better],
    )
    lessons = learn(snapshot, settings, state, choice)
    return _with(state, bounds=bounds, lessons=lessons, anchor=None), dropped


def _gain_bound(products: Products, top: int, members: list[int], gain: Tradeoff) -> Bound:
    """Better than the top candidate, yet never so strict as to shut out a member."""
    bound = bound_for(products, top, improvement(gain.feature, gain.on))
    if within(products, bound)[members].all():
        return bound
    merit = merits(products)[ASPECTS.index(gain.on), products.domain.column(gain.feature)]
    weakest = level(products, gain.feature, gain.on)[members[merit[members].argmin()]]
    return better_by(products, gain.feature, gain.on, float(weakest), margin=0)


def _relax(products: Products, settings: Settings, state: State, action: Relax) -> State:
    if action.on == "opinion" and not settings.shows_opinions:
        raise InputError(NO_OPINIONS)
    if action.feature not in products.domain.choice_keys:
        products.domain.column(action.feature)

    def other_bounds(bounds: Sequence[Bound]) -> tuple[Bound, ...]:
        return tuple(bound for bound in bounds if bound.facet != (action.feature, action.on))

    def other_choices(choices: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {key: names for key, names in choices.items() if key != action.feature}

    stated = state.preferences
    relaxed = {
        "limits": other_bounds(stated.limits),
        "required": other_choices(stated.required),
        "ruled_out": other_choices(stated.ruled_out),
    }
    preferences = stated if action.keep_stated else stated.model_copy(update=relaxed)
    return _with(state, preferences=preferences, bounds=other_bounds(state.bounds))


def _merged(
    sieve: Sieve, older: Sequence[Bound], newer: Sequence[Bound]
) -> tuple[tuple[Bound, ...], tuple[Bound, ...]]:
    replaced = {bound.facet for bound in newer}
    older = [bound for bound in older if bound.facet not in replaced]
    dropped = sieve.contradicted(older, newer)
    return (*(bound for bound in older if bound not in dropped), *dict.fromkeys(newer)), dropped


def _choice(
    products: Products, turn: Turn, picked: Sequence[str], raised: list[str], lowered: list[str]
) -> Choice:
    column = products.domain.column
    # The top candidate is critiqued for being on top, not for being liked more than the rest.
    by_default = turn.page.top in picked and turn.page.top != turn.state.anchor
    rivals = () if by_default else turn.page.shown
    return Choice(
        picked=tuple(map(products.row, picked)),
        passed=tuple(products.row(product) for product in rivals if product not in picked),
        raised=tuple(sorted(set(map(column, raised)))),
        lowered=tuple(sorted(set(map(column, lowered)))),
    )


def _check(snapshot: Snapshot, settings: Settings, preferences: Preferences) -> None:
    preferences.check(snapshot.products.domain)
    if not settings.shows_opinions and any(limit.on == "opinion" for limit in preferences.limits):
        raise InputError(NO_OPINIONS)
    kind = preferences.kind
    if kind is not None and not 0 <= kind < len(snapshot.recommender(settings.recommender).kinds):
        raise InputError("This catalog has no such kind of buyer.")


def _toggled(
    products: Products, listed: tuple[str, ...], action: Dismiss | Shortlist
) -> tuple[str, ...]:
    products.row(action.product)
    if action.on:
        return tuple(dict.fromkeys((*listed, action.product)))
    return tuple(product for product in listed if product != action.product)


def _with(state: State, **changes: Any) -> State:
    return state.model_copy(update=changes)
