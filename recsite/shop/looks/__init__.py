"""The pages that only look at a step. Each is a function of the scene and the address's query."""

from collections.abc import Callable
from typing import Any, NamedTuple

from recsite.shop.models import Event


class Look(NamedTuple):
    """A page, and the event that logs it. The event's detail holds the query, to draw it again."""

    template: str
    context: dict[str, Any]
    event: Event


Looking = Callable[..., Look]
