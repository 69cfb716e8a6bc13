"""One turn of a conversation, as it is stored: the state reached, and all that its page said."""

from typing import NamedTuple

from critiquing.critiques import Wish
from critiquing.preferences import Aspect, Bound, Facet, Preferences
from critiquing.ranking.learning import Lessons
from critiquing.types import Record
from explain.actions import Recall, Reference, Relax
from explain.needs.understanding import Understanding


class Tradeoff(NamedTuple):
    """One way in which a product differs from another."""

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


class Option(Record):
    """A critique of one wish, as it is offered."""

    wish: Wish
    label: str
    leaves: int  # the matches on the page that it leads to
    drops: tuple[Bound, ...]  # the older bounds that it would let go of


class Complaint(NamedTuple):
    """A feature that a product's reviewers speak against unusually often."""

    feature: str
    reviews: int
    share: float  # of the product's reviews
    usual_share: float  # of the other products' reviews


class Endorsement(NamedTuple):
    """A product's satisfied reviewers: those who speak of a feature or, without one, all."""

    reviewers: int
    feature: str | None


class Comparison(Record):
    """A product beside another."""

    against: str
    tradeoffs: tuple[Tradeoff, ...] = ()  # gains first
    unstated: tuple[str, ...] = ()  # the values that only the other states
    unreviewed: tuple[str, ...] = ()  # the opinions that only the other has


class Notes(Record):
    """What a page says of one product."""

    comparison: Comparison | None = None
    misses: tuple[Facet, ...] = ()  # the wishes that it is not known to meet
    complaints: tuple[Complaint, ...] = ()
    # Only of a product that heads a page:
    strengths: tuple[str, ...] = ()
    weaknesses: tuple[str, ...] = ()
    unknown: dict[str, int] = {}  # priorities, each with the number of matches that are known in it


class State(Record):
    """All that the next turn depends on, beside the page."""

    preferences: Preferences = Preferences()
    bounds: tuple[Bound, ...] = ()  # from critiques and categories, oldest first
    lessons: Lessons = Lessons()
    anchor: str | None = None  # the product started from, which stays on top until asked otherwise
    reference: Reference = Reference()
    dismissed: tuple[str, ...] = ()
    shortlist: tuple[str, ...] = ()
    first_top: str | None = None  # what a choice is compared with
    chosen: str | None = None


class Page(Record):
    """What is shown, in order, and what is said of it."""

    weights: dict[str, float]  # effective: as stated, or inferred
    kind: int | None  # the kind of reviewer that inferred weights owe most to
    matches: int  # products that meet every wish; at 0 the page shows the closest
    obstacles: tuple[Obstacle, ...] = ()
    dropped: tuple[Bound, ...] = ()  # older bounds that the last action let go of
    understood: Understanding | None = None  # of the words that the last action held
    top: str | None
    categories: tuple[Category, ...] = ()
    reviewers_chose: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    others_first: bool = False  # as the rivals of a product started from
    endorsements: dict[str, Endorsement] = {}  # of each that reviewers chose
    notes: dict[str, Notes] = {}  # of each product shown
    quick: tuple[Option, ...] = ()  # the one-click critiques of the top candidate
    outcome: Notes | None = None  # of the product chosen

    @property
    def sections(self) -> list[tuple[str, Category | None, tuple[str, ...]]]:
        """The name, the category if it is one, and the products of each part, down the page."""
        others = [("other", None, self.others)]
        grouped: list[tuple[str, Category | None, tuple[str, ...]]] = [
            *(("category", each, each.products) for each in self.categories),
            ("reviewers_chose", None, self.reviewers_chose),
        ]
        below = [*others, *grouped] if self.others_first else [*grouped, *others]
        return [] if self.top is None else [("top", None, (self.top,)), *below]

    @property
    def shown(self) -> tuple[str, ...]:
        """Every product on the page, once, in order."""
        return tuple(dict.fromkeys(each for *_, products in self.sections for each in products))


class Turn(Record):
    """The outcome of one action."""

    state: State
    page: Page
