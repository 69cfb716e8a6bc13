"""The fields of a shared link: a start that leads to a page, with nothing of how it was reached."""

from collections.abc import Container

from django.http import QueryDict

from explain.actions import Reference
from explain.settings import Settings
from explain.turns import Turn
from recsite.shop.forms.preferences import CHOOSABLE, fields_of

OWN_FIELDS = ("product", "like", "changed", "given_up", *CHOOSABLE)


def shared_fields(turn: Turn, settings: Settings, usual: Settings) -> QueryDict:
    state, reference = turn.state, turn.state.reference
    stated = state.preferences
    if state.lessons.count:  # what was learnt can only travel as if it had been stated
        stated = stated.model_copy(update={"weights": turn.page.weights, "kind": None})
    fields = fields_of(stated, state.bounds)
    fields.update({"product": turn.page.top or "", "like": reference.product or ""})
    fields.setlist("changed", list(reference.changed))
    fields.setlist("given_up", list(reference.given_up))
    for name in CHOOSABLE:
        if getattr(settings, name) != getattr(usual, name):
            fields[name] = str(getattr(settings, name))
    return fields


def shared_reference(data: QueryDict) -> Reference | None:
    if "like" not in data:
        return None
    changed, given_up = tuple(data.getlist("changed")), tuple(data.getlist("given_up"))
    return Reference(product=data["like"] or None, changed=changed, given_up=given_up)


def still_valid(query: QueryDict, products: Container[str]) -> QueryDict:
    """A link's fields, less any product that the catalog has dropped since it was made."""
    fields = QueryDict(mutable=True)
    for name, texts in query.lists():
        if "." in name or name in ("kind", *OWN_FIELDS):
            fields.setlist(name, texts)
    for name in ("product", "like"):
        if name in fields and fields[name] not in products:
            fields[name] = ""
    return fields
