"""From a step to the plain values that a template shows. There is a module for each page."""

from collections.abc import Callable
from typing import Any, NamedTuple

from recsite.shop.models import Event


class Presentation(NamedTuple):
    """A template, its values, and the event that logs a look at it."""

    template: str
    values: dict[str, Any]
    event: Event


# Takes a `StepContext`, the address's query, and the arguments in its path.
Presenter = Callable[..., Presentation]
