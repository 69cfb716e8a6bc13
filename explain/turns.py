"""One turn of a conversation, as it is stored: the state reached and the page shown."""

from critiquing.preferences import Aspect, Bound, Preferences
from critiquing.types import Record


class State(Record):
    """All that the next turn depends on, beside the page."""

    preferences: Preferences = Preferences()
    bounds: tuple[Bound, ...] = ()  # from critiques and categories, oldest first
    dismissed: tuple[str, ...] = ()
    shortlist: tuple[str, ...] = ()
    chosen: str | None = None


class Tradeoff(Record):
    """One way in which a product differs from the top candidate."""

    feature: str
    on: Aspect
    better: bool


class Category(Record):
    """Products of which every word of the title is true."""

    title: str
    tradeoffs: tuple[Tradeoff, ...]
    products: tuple[str, ...]


class Obstacle(Record):
    """A wish that is in the way, and how many products would fit without it."""

    feature: str
    on: Aspect
    frees: int


class Page(Record):
    """What is shown, in order."""

    weights: dict[str, float]  # effective: as stated, or inferred
    kind: int | None  # the kind of reviewer that inferred weights owe most to
    matches: int  # products that meet every wish; at 0 the page shows the closest
    obstacles: tuple[Obstacle, ...] = ()
    top: str | None
    categories: tuple[Category, ...] = ()
    others: tuple[str, ...] = ()


class Turn(Record):
    """The outcome of one action."""

    state: State
    page: Page
