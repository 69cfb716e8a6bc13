"""The first stage of a turn: what an action makes of the state."""

from collections.abc import Sequence
from typing import Any

from critiquing.critiques import aspect_of, better_by, bound_for, bounds_after, improvement
from critiquing.facets import ASPECTS, level, merits
from critiquing.preferences import Bound, Preferences
from critiquing.products import Products
from critiquing.ranking.learning import LEARNERS, Choice
from critiquing.ranking.matching import Sieve, within
from critiquing.types import InputError
from explain.actions import (
    Action,
    Choose,
    ChooseCategory,
    Critique,
    Dismiss,
    Forget,
    Need,
    Recall,
    Reference,
    Relax,
    Restate,
    Shortlist,
    Start,
    Widen,
)
from explain.needs.revising import revised
from explain.needs.topics import MOST_TOPICS
from explain.needs.understanding import Understanding
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import Page, State, Tradeoff, Turn
from explain.weights import prior

# The next state, and the older bounds that the action let go of.
Change = tuple[State, tuple[Bound, ...]]


def apply(snapshot: Snapshot, settings: Settings, turn: Turn | None, action: Action) -> Change:
    """All but an action's words, which are for `hear`."""
    if isinstance(action, Start):
        return _start(snapshot, settings, turn.state if turn else State(), action), ()
    if turn is None:
        raise InputError("The conversation has not started yet.")
    snapshot = snapshot.with_topics(turn.state.preferences.weights)
    products, state = snapshot.products, _with(turn.state, chosen=None)
    match action:
        case Need():
            if not action.text:
                raise InputError("Type what you need first.")
            return state, ()
        case Forget():
            products.domain.column(action.feature)
            weights = {k: w for k, w in state.preferences.weights.items() if k != action.feature}
            stated = state.preferences.model_copy(update={"weights": weights})
            return _restate(snapshot, settings, state, stated)
        case Restate():
            return _restate(snapshot, settings, state, action.preferences)
        case Critique():
            return _critique(snapshot, settings, state, turn.page, action)
        case ChooseCategory():
            return _choose_category(snapshot, settings, state, turn.page, action.index)
        case Relax():
            return _relax(products, settings, state, action), ()
        case Widen():
            return _with(state, reference=Reference(), anchor=None), ()
        case Dismiss():
            return _with(state, dismissed=_toggled(products, state.dismissed, action)), ()
        case Recall():
            return _with(state, dismissed=()), ()
        case Shortlist():
            return _with(turn.state, shortlist=_toggled(products, state.shortlist, action)), ()
        case Choose():
            products.row(action.product)
            return _with(state, chosen=action.product), ()


def hear(
    snapshot: Snapshot, settings: Settings, state: State, page: Page | None, heard: Understanding
) -> Change:
    """Revise what was stated by what was understood, and then make its critique."""
    if heard.afresh and page:
        state, page = _start(snapshot, settings, state, Start()), None
    state = _with(state, bounds=tuple(b for b in state.bounds if b.feature not in heard.lifted))
    anchor, stated = state.anchor, revised(snapshot, state.preferences, heard)
    topics = [key for key in stated.weights if key not in snapshot.plain.products.domain.keys]
    topics.sort(key=heard.preferences.weights.__contains__)
    weights = {k: w for k, w in stated.weights.items() if k not in topics[:-MOST_TOPICS]}
    state = _with(state, dismissed=tuple(dict.fromkeys((*state.dismissed, *heard.avoided))))
    dropped: tuple[Bound, ...] = ()
    if stated != state.preferences:
        reference = state.reference if page is None else None
        stated = stated.model_copy(update={"weights": weights})
        state, dropped = _restate(snapshot, settings, state, stated)
        state, anchor = _with(state, reference=reference or state.reference), None
    elif heard.like:
        anchor = None if page and heard.like == page.top else heard.like
    if heard.like and heard.wishes:
        critique = Critique(product=heard.like, wishes=heard.wishes)
        state, more = _critique(snapshot.with_topics(weights), settings, state, page, critique)
        return state, (*dropped, *more)
    if heard.like and settings.resemblance:
        state = _with(state, reference=Reference(product=heard.like))
    return _with(state, anchor=anchor), dropped


def _start(snapshot: Snapshot, settings: Settings, before: State, action: Start) -> State:
    """Starting again forgets all that was asked for."""
    snapshot = snapshot.with_topics(action.preferences.weights)
    _check(snapshot, settings, action.preferences)
    reference = action.reference or Reference(product=action.product)
    for product in {action.product, reference.product} - {None}:
        snapshot.products.row(str(product))
    for key in (*reference.changed, *reference.given_up):
        snapshot.products.domain.column(key)
    return State(
        preferences=action.preferences,
        anchor=action.product,
        reference=reference if settings.resemblance else Reference(),
        shortlist=before.shortlist,
        first_top=before.first_top,
    )


def _restate(snapshot: Snapshot, settings: Settings, state: State, stated: Preferences) -> Change:
    """What is newly stated replaces what critiques had made of the same thing."""
    older_keys = snapshot.with_topics(state.preferences.weights).products.domain.keys
    snapshot = snapshot.with_topics(stated.weights)
    if older_keys != snapshot.products.domain.keys:
        gone = set(older_keys) - set(snapshot.products.domain.keys)
        limits = tuple(limit for limit in stated.limits if limit.feature not in gone)
        stated = stated.model_copy(update={"limits": limits})
        state = _with(
            state,
            bounds=tuple(bound for bound in state.bounds if bound.feature not in gone),
            lessons=state.lessons.of_first(len(snapshot.plain.products.domain.keys)),
        )
    _check(snapshot, settings, stated)
    before = state.preferences
    edited = {limit.facet for limit in stated.limits if limit not in before.limits}
    older = [bound for bound in state.bounds if bound.facet not in edited]
    bounds, dropped = Sieve(snapshot.products, stated, state.dismissed).merged(older, [])
    nudges = {
        key: nudge
        for key, nudge in state.lessons.nudges.items()
        if stated.weights.get(key) == before.weights.get(key)
    }
    lessons = state.lessons.model_copy(update={"nudges": nudges})
    if (stated.weights, stated.kind) != (before.weights, before.kind):
        state = _with(state, reference=Reference())  # new priorities lead, wherever that is
    return _with(state, preferences=stated, bounds=bounds, lessons=lessons, anchor=None), dropped


def _critique(
    snapshot: Snapshot, settings: Settings, state: State, page: Page | None, action: Critique
) -> Change:
    products, wishes = snapshot.products, action.wishes
    row = products.row(action.product)
    moves = {(wish.feature, wish.move) for wish in wishes}
    for wish in wishes:
        products.domain.column(wish.feature)
        label = products.domain.features[wish.feature].label
        if wish.move != "give_up" and (wish.feature, "give_up") in moves:
            raise InputError(f"You cannot both ask for {label} and give it up.")
        if wish.amount is not None and wish.move != "improve_value":
            raise InputError(f"An amount only goes with improving the value of {label}.")
        if wish.move != "give_up" and aspect_of(products, row, wish) == "opinion":
            _require_opinions(settings)
    sieve = Sieve(products, state.preferences, state.dismissed)
    bounds, dropped = bounds_after(sieve, state.bounds, row, wishes)
    raised = [wish.feature for wish in wishes if wish.move.startswith("improve")]
    lowered = [wish.feature for wish in wishes if wish.move == "give_up"]
    state, about = _with(state, bounds=bounds), action.product
    return _after_picking(snapshot, settings, state, page, about, [about], raised, lowered), dropped


def _choose_category(
    snapshot: Snapshot, settings: Settings, state: State, page: Page, index: int
) -> Change:
    products = snapshot.products
    if page.top is None or index >= len(page.categories):
        raise InputError("That category is not on this page.")
    category = page.categories[index]
    gains = [tradeoff for tradeoff in category.tradeoffs if tradeoff.better]
    members = [products.row(product) for product in category.products]
    newer = [_gain_bound(products, products.row(page.top), members, gain) for gain in gains]
    sieve = Sieve(products, state.preferences, state.dismissed)
    bounds, dropped = sieve.merged(state.bounds, newer)
    raised = [gain.feature for gain in gains]
    lowered = [tradeoff.feature for tradeoff in category.tradeoffs if not tradeoff.better]
    state, picked = _with(state, bounds=bounds), category.products
    return _after_picking(
        snapshot, settings, state, page, page.top, picked, raised, lowered
    ), dropped


def _gain_bound(products: Products, top: int, members: list[int], gain: Tradeoff) -> Bound:
    """Better than the top candidate, yet never so strict as to shut out a member."""
    bound = bound_for(products, top, improvement(gain.feature, gain.on))
    if within(products, bound)[members].all():
        return bound
    merit = merits(products)[ASPECTS.index(gain.on), products.domain.column(gain.feature)]
    weakest = level(products, gain.feature, gain.on)[members[merit[members].argmin()]]
    return better_by(products, gain.feature, gain.on, float(weakest), margin=0)


def _relax(products: Products, settings: Settings, state: State, action: Relax) -> State:
    if action.on == "opinion":
        _require_opinions(settings)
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
    bounds = state.bounds if action.keep_critiques else other_bounds(state.bounds)
    return _with(state, preferences=preferences, bounds=bounds)


def _after_picking(
    snapshot: Snapshot,
    settings: Settings,
    state: State,
    page: Page | None,
    about: str,
    picked: Sequence[str],
    raised: Sequence[str],
    lowered: Sequence[str],
) -> State:
    """Learn from what was picked, asked more of and given up.

    Stay near the product that this was said of, which for a category is the top candidate.
    """
    products, column = snapshot.products, snapshot.products.domain.column
    # The top candidate is critiqued for being on top, not for being liked more than the rest.
    rivals = () if page is None or page.top in picked else page.shown
    choice = Choice(
        picked=tuple(map(products.row, picked)),
        passed=tuple(products.row(product) for product in rivals if product not in picked),
        raised=tuple(sorted(set(map(column, raised)))),
        lowered=tuple(sorted(set(map(column, lowered)))),
    )
    start = prior(snapshot, settings, state.preferences)
    lessons = LEARNERS[settings.learner].learn(start, state.lessons, choice)
    bounded = {bound.feature for bound in state.bounds}
    given_up = sorted({*state.reference.given_up, *lowered} - bounded)
    reference = Reference(product=about, changed=tuple(raised), given_up=tuple(given_up))
    return _with(
        state,
        lessons=lessons,
        anchor=None,
        reference=reference if settings.resemblance else Reference(),
    )


def _check(snapshot: Snapshot, settings: Settings, preferences: Preferences) -> None:
    preferences.check(snapshot.products.domain)
    if snapshot.base and not settings.own_words:
        raise InputError("Only the listed features can be asked for here.")
    for limit in preferences.limits:
        least = snapshot.products.least_possible(limit.feature)
        if limit.on == "opinion":
            _require_opinions(settings)
        elif any(end is not None and end < least for end in (limit.low, limit.high)):
            label = snapshot.products.domain.features[limit.feature].label
            raise InputError(f"A limit on {label} cannot be negative.")
    kind = preferences.kind
    if kind is not None and not 0 <= kind < len(snapshot.recommender(settings.recommender).kinds):
        raise InputError("This catalog has no such kind of buyer.")


def _require_opinions(settings: Settings) -> None:
    if not settings.shows_opinions:
        raise InputError("Reviewers' opinions cannot be asked for here.")


def _toggled(
    products: Products, listed: tuple[str, ...], action: Dismiss | Shortlist
) -> tuple[str, ...]:
    products.row(action.product)
    if action.on:
        return tuple(dict.fromkeys((*listed, action.product)))
    return tuple(product for product in listed if product != action.product)


def _with(state: State, **changes: Any) -> State:
    return state.model_copy(update=changes)
