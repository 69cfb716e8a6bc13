"""Everything that a shopper can do to change the state of a visit."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from critiquing.critiques import Wish
from critiquing.preferences import Aspect, Preferences
from critiquing.types import Record
from explain.needs.text import checked

Typed = Annotated[str, AfterValidator(checked)]


class Reference(Record):
    """The product, if any, that results stay near, and the features in which they need not."""

    product: str | None = None
    changed: tuple[str, ...] = ()
    given_up: tuple[str, ...] = ()


class Start(Record):
    """Begin with any preferences, and perhaps with a product as the top candidate."""

    type: Literal["start"] = "start"
    preferences: Preferences = Preferences()
    product: str | None = None
    reference: Reference | None = None  # if it is not that product, as in a shared link
    text: Typed = ""  # a need in the shopper's own words


class Need(Record):
    """Say more in one's own words. "Lighter" is said of this product, or else of the top one."""

    type: Literal["need"] = "need"
    text: Typed
    product: str | None = None


class Restate(Record):
    """Replace what was stated."""

    type: Literal["restate"] = "restate"
    preferences: Preferences


class Critique(Record):
    """Ask for something like this product, but different."""

    type: Literal["critique"] = "critique"
    product: str
    wishes: tuple[Wish, ...] = Field(min_length=1)


class ChooseCategory(Record):
    """Ask for more like one of the page's categories."""

    type: Literal["category"] = "category"
    index: int = Field(ge=0)


class Relax(Record):
    """Drop whatever narrows one feature's value or opinion."""

    type: Literal["relax"] = "relax"
    feature: str
    on: Aspect = "value"
    keep_stated: bool = False  # drop only what came from critiques
    keep_critiques: bool = False  # drop only what was stated


class Forget(Record):
    """Take back a feature's stated weight. A topic goes altogether."""

    type: Literal["forget"] = "forget"
    feature: str


class Widen(Record):
    """Stop staying near the product that was critiqued or started from."""

    type: Literal["widen"] = "widen"


class Dismiss(Record):
    """Hide a product, or bring it back."""

    type: Literal["dismiss"] = "dismiss"
    product: str
    on: bool = True


class Recall(Record):
    """Bring back every dismissed product."""

    type: Literal["recall"] = "recall"


class Shortlist(Record):
    """Save a product for later, or take it off the list."""

    type: Literal["shortlist"] = "shortlist"
    product: str
    on: bool = True


class Choose(Record):
    """Finish with this product."""

    type: Literal["choose"] = "choose"
    product: str


Action = Annotated[
    Start
    | Need
    | Restate
    | Critique
    | ChooseCategory
    | Relax
    | Forget
    | Widen
    | Dismiss
    | Recall
    | Shortlist
    | Choose,
    Field(discriminator="type"),
]
