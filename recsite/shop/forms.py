"""From the fields that pages send to the actions that they mean, and from preferences back."""

import math
from collections.abc import Iterator
from typing import Any, get_args

from django.http import HttpRequest, QueryDict
from pydantic import ValidationError

from critiquing.critiques import Wish
from critiquing.preferences import MOST_WEIGHT, Aspect, Bound, Preferences
from critiquing.types import InputError
from explain import actions
from explain.settings import Settings
from explain.turns import Turn
from recsite.shop.display import Formatter
from recsite.shop.visits import digest

SHORTEST_TOKEN = 8
LONGEST_TEXT = 100
LARGEST_NUMBER = 1e12
# The prefixes of the fields that hold the two ends of a limit.
ENDS: dict[Aspect, tuple[str, str]] = {
    "value": ("min", "max"),
    "opinion": ("min_opinion", "max_opinion"),
}
# The settings that a shopper may choose, and how each choice is put to them.
METHODS = {
    "interface": (
        "Alternatives",
        {
            "senti-org": "Grouped by specifications and opinions",
            "org": "Grouped by specifications only",
            "list": "A plain ranked list",
        },
    ),
    "rule": ("Grouping rule", {"default": "Recsite’s own", "published": "As published"}),
    "learner": (
        "Learning from your choices",
        {"bayes": "Bayesian", "published": "As published", "none": "Off"},
    ),
}
UNREADABLE = "That is not something this page can do. Reload it and try again."


def token_of(request: HttpRequest, action: actions.Action, *place: Any) -> str:
    """Equal for a request that is sent twice, but not for another button of the same page."""
    token = request.POST.get("token", "")
    if len(token) < SHORTEST_TOKEN:
        raise InputError(UNREADABLE)
    # A first step has no visit to belong to yet, so its token is tied to the browser's cookie.
    return digest(token, request.META.get("CSRF_COOKIE"), place, action.model_dump(mode="json"))


def read_action(data: QueryDict, formatter: Formatter) -> actions.Action:
    """The action named by the button that was pressed."""
    try:
        return _action(data, formatter)
    except ValidationError as error:
        raise InputError.from_validation("What you asked for", error) from error


def read_start(data: QueryDict, formatter: Formatter) -> actions.Start:
    action = read_action(data, formatter)
    if not isinstance(action, actions.Start):
        raise InputError(UNREADABLE)
    return action


def read_settings(data: QueryDict, usual: Settings) -> Settings:
    chosen = {name: data[name] for name in METHODS if data.get(name)}
    if any(choice not in METHODS[name][1] for name, choice in chosen.items()):
        raise InputError(UNREADABLE)
    return usual.model_copy(update=chosen)


def shared_fields(formatter: Formatter, settings: Settings, turn: Turn) -> QueryDict:
    """The fields of a start that leads to this page, with nothing of how it was reached."""
    state, fields = turn.state, QueryDict(mutable=True)
    tightest: dict[str, float] = {}
    for bound in (*state.preferences.limits, *state.bounds):
        for prefix, end, pick in zip(
            ENDS[bound.on], (bound.low, bound.high), (max, min), strict=True
        ):
            if end is not None:
                name = f"{prefix}.{bound.feature}"
                tightest[name] = pick(end, tightest.get(name, end))
    fields.update({name: f"{end:.12g}" for name, end in tightest.items()})
    fields.update({f"weight.{key}": f"{weight:.3g}" for key, weight in turn.page.weights.items()})
    for prefix, chosen in (
        ("only", state.preferences.required),
        ("never", state.preferences.ruled_out),
    ):
        for key, names in chosen.items():
            fields.setlist(f"{prefix}.{key}", list(names))
    if turn.page.top is not None:
        fields["product"] = turn.page.top
    usual = formatter.snapshot.settings
    for name in METHODS:
        if getattr(settings, name) != getattr(usual, name):
            fields[name] = getattr(settings, name)
    return fields


def is_shared(name: str) -> bool:
    """Whether a field is one that `shared_fields` can hold."""
    return "." in name or name == "product" or name in METHODS


def search_text(data: QueryDict) -> str:
    return " ".join(data.get("q", "").replace("\0", "").split())[:LONGEST_TEXT]


def _action(data: QueryDict, formatter: Formatter) -> actions.Action:
    def product(row: str) -> str:
        if _whole(row) >= len(formatter.products):
            raise InputError(UNREADABLE)
        return formatter.products.ids[int(row)]

    match data.get("do", "").split(":"):
        case ["start"]:
            anchor = data.get("product") or None
            return actions.Start(preferences=_preferences(data, formatter), product=anchor)
        case ["start", "kind", kind]:
            return actions.Start(preferences=_preferences(data, formatter, kind))
        case ["start", "product", row]:
            return actions.Start(preferences=_preferences(data, formatter), product=product(row))
        case ["clear"]:
            return actions.Start()
        case ["restate"]:
            return actions.Restate(preferences=_preferences(data, formatter))
        case ["category", index]:
            return actions.ChooseCategory(index=_whole(index))
        case ["critique", row, key, move]:
            wish = Wish.model_validate({"feature": key, "move": move})
            return actions.Critique(product=product(row), wishes=(wish,))
        case ["critique", row]:
            if not (wishes := tuple(_wishes(data, formatter))):
                raise InputError("Pick at least one thing to keep, improve or give up.")
            return actions.Critique(product=product(row), wishes=wishes)
        case ["relax" | "loosen" as verb, key, on] if on in get_args(Aspect):
            fields = {"feature": key, "on": on, "keep_stated": verb == "loosen"}
            return actions.Relax.model_validate(fields)
        case ["recall"]:
            return actions.Recall()
        case ["save" | "unsave" as verb, row]:
            return actions.Shortlist(product=product(row), on=verb == "save")
        case ["dismiss" | "undismiss" as verb, row]:
            return actions.Dismiss(product=product(row), on=verb == "dismiss")
        case ["choose", row]:
            return actions.Choose(product=product(row))
    raise InputError(UNREADABLE)


def _preferences(data: QueryDict, formatter: Formatter, kind: str = "") -> Preferences:
    def number(prefix: str, key: str) -> float | None:
        return _number(data.get(f"{prefix}.{key}", ""), formatter.domain.features[key].label)

    def chosen(prefix: str) -> dict[str, tuple[str, ...]]:
        named = {key: data.getlist(f"{prefix}.{key}") for key in formatter.domain.choice_keys}
        for key, names in named.items():
            if unknown := [name for name in names if name not in formatter.choices[key]]:
                label = formatter.domain.features[key].label
                raise InputError(f"No product here has the {label} “{unknown[0][:LONGEST_TEXT]}”.")
        return {key: tuple(dict.fromkeys(names)) for key, names in named.items() if names}

    weights, limits = {}, []
    for key in formatter.domain.keys:
        if (weight := number("weight", key)) is not None:
            weights[key] = weight
        for on, prefixes in ENDS.items():
            low, high = (number(prefix, key) for prefix in prefixes)
            if on == "value" and (has := data.get(f"has.{key}")):
                low, high = (1, None) if has == "yes" else (None, 0)
                if has == "yes" and data.get("do", "").startswith("start"):
                    weights.setdefault(key, MOST_WEIGHT)  # so that how well it is done counts too
            if low is not None or high is not None:
                limits.append(Bound(feature=key, on=on, low=low, high=high))
    kind = kind or data.get("kind", "")
    return Preferences(
        weights=weights,
        limits=tuple(limits),
        required=chosen("only"),
        ruled_out=chosen("never"),
        kind=_whole(kind) if kind else None,
    )


def _wishes(data: QueryDict, formatter: Formatter) -> Iterator[Wish]:
    for key in formatter.domain.keys:
        move = data.get(f"wish.{key}")
        amount = _number(data.get(f"amount.{key}", ""), formatter.domain.features[key].label)
        if move == "improve_value":
            yield Wish(feature=key, move="improve_value", amount=amount or None)
        elif move:
            yield Wish.model_validate({"feature": key, "move": move})


def _number(text: str, label: str) -> float | None:
    if not text.strip():
        return None
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < LARGEST_NUMBER:
        raise InputError(f"Write {label} as a plain number, such as 250 or 2.5.")
    return number


def _whole(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(UNREADABLE)
    return int(text)
