"""The action that a pressed button means. Its value is a verb and its arguments: `save:12`."""

from typing import Any, get_args

from django import forms
from django.http import HttpRequest, QueryDict
from pydantic import ValidationError

from critiquing.critiques import Wish
from critiquing.preferences import Aspect
from critiquing.types import InputError
from explain import actions
from recsite.shop.formatting import Formatter
from recsite.shop.forms.fields import UNREADABLE, cleaned, number_field, typed
from recsite.shop.forms.preferences import PreferencesForm
from recsite.shop.forms.sharing import shared_reference
from recsite.shop.visits import digest

SHORTEST_TOKEN = 8
# Each verb that drops wishes on a facet, and what it leaves.
RELAXING = {"relax": {"keep_critiques": True}, "loosen": {"keep_stated": True}, "release": {}}


def token_of(request: HttpRequest, action: actions.Action, *place: Any) -> str:
    """Equal for a request that is sent twice, but not for another button of the same page."""
    token = request.POST.get("token", "")
    if len(token) < SHORTEST_TOKEN:
        raise InputError(UNREADABLE)
    # A first step has no visit to belong to yet, so its token is tied to the browser's cookie.
    return digest(token, request.META.get("CSRF_COOKIE"), place, action.model_dump(mode="json"))


def read_action(data: QueryDict, formatter: Formatter) -> actions.Action:
    try:
        return _action(data, formatter)
    except ValidationError as error:
        raise InputError.from_validation("What you asked for", error) from error


def read_start(data: QueryDict, formatter: Formatter) -> actions.Start:
    action = read_action(data, formatter)
    if not isinstance(action, actions.Start):
        raise InputError(UNREADABLE)
    return action


def _action(data: QueryDict, formatter: Formatter) -> actions.Action:
    formatter = formatter.with_topics(name.partition(".")[2] for name in data)

    def product(row: str) -> str:
        if _whole(row) >= len(formatter.products):
            raise InputError(UNREADABLE)
        return formatter.products.ids[int(row)]

    def start(kind: int | None = None, **more: Any) -> actions.Start:
        stated = PreferencesForm(formatter, data).preferences(musts_matter=True)
        stated = stated if kind is None else stated.model_copy(update={"kind": kind})
        return actions.Start(preferences=stated, **{"text": typed(data, "text")} | more)

    match data.get("do", "").split(":"):
        case ["start"]:
            return start(product=data.get("product") or None, reference=shared_reference(data))
        case ["start", "kind", kind]:
            return start(_whole(kind))
        case ["start", "product", row]:
            return start(product=product(row))
        case ["start", "example", *words]:
            return start(text=":".join(words))
        case ["need"]:
            return actions.Need(text=typed(data, "text"))
        case ["forget", key]:
            return actions.Forget(feature=key)
        case ["clear"]:
            return actions.Start()
        case ["restate"]:
            return actions.Restate(preferences=PreferencesForm(formatter, data).preferences())
        case ["category", index]:
            return actions.ChooseCategory(index=_whole(index))
        case ["critique", row, key, move]:
            wish = Wish.model_validate({"feature": key, "move": move})
            return actions.Critique(product=product(row), wishes=(wish,))
        case ["critique", row]:
            return actions.Critique(product=product(row), wishes=_wishes(data, formatter))
        case [verb, key, on] if verb in RELAXING and on in get_args(Aspect):
            return actions.Relax.model_validate({"feature": key, "on": on, **RELAXING[verb]})
        case ["widen"]:
            return actions.Widen()
        case ["recall"]:
            return actions.Recall()
        case ["save" | "unsave" as verb, row]:
            return actions.Shortlist(product=product(row), on=verb == "save")
        case ["dismiss" | "undismiss" as verb, row]:
            return actions.Dismiss(product=product(row), on=verb == "dismiss")
        case ["choose", row]:
            return actions.Choose(product=product(row))
    raise InputError(UNREADABLE)


def _wishes(data: QueryDict, formatter: Formatter) -> tuple[Wish, ...]:
    domain, form = formatter.domain, forms.Form(data)
    moves = {key: move for key in domain.keys if (move := data.get(f"wish.{key}"))}
    if not moves:
        raise InputError("Pick at least one thing to keep, improve or give up.")
    for key, move in moves.items():
        if move == "improve_value":
            form.fields[f"amount.{key}"] = number_field(
                f"the change in {domain.features[key].label}"
            )
    amounts = cleaned(form)
    return tuple(
        Wish.model_validate(
            {"feature": key, "move": move, "amount": amounts.get(f"amount.{key}") or None}
        )
        for key, move in moves.items()
    )


def _whole(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(UNREADABLE)
    return int(text)
