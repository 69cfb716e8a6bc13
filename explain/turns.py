"""One turn of a conversation, as it is stored: the state reached and the page shown."""

from critiquing.preferences import Aspect, Bound, Preferences
from critiquing.ranking.learning import Lessons
from critiquing.types import Record
from explain.actions import Recall, Relax


class State(Record):
    """All that the next turn depends on, beside the page."""

    preferences: Preferences = Preferences()
    bounds: tuple[Bound, ...] = ()  # from critiques and categories, oldest first
    lessons: Lessons = Lessons()
    anchor: str | None = None  # the product started from, which stays on top until asked otherwise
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

    feature: str | None  # None for the dismissals
    on: Aspect
    frees: int
    keep_stated: bool = False  # it is enough to drop what came from critiques

    @property
    def remedy(self) -> Relax | Recall:
        """The action that takes it out of the way."""
        if self.feature is None:
            return Recall()
        return Relax(feature=self.feature, on=self.on, keep_stated=self.keep_stated)


class Page(Record):
    """What is shown, in order."""

    weights: dict[str, float]  # effective: as stated, or inferred
    kind: int | None  # the kind of reviewer that inferred weights owe most to
    matches: int  # products that meet every wish; at 0 the page shows the closest
    obstacles: tuple[Obstacle, ...] = ()
    dropped: tuple[Bound, ...] = ()  # older bounds let go of, as nothing would have fitted
    top: str | None
    categories: tuple[Category, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def shown(self) -> tuple[str, ...]:
        """Every product on the page, once, in order."""
        grouped = (product for category in self.categories for product in category.products)
        return () if self.top is None else tuple(dict.fromkeys((self.top, *grouped, *self.others)))


class Turn(Record):
    """The outcome of one action."""

    state: State
    page: Page
