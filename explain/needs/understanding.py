"""What was made of a typed need. A turn stores it."""

from critiquing.critiques import Wish
from critiquing.preferences import Choices, Preferences
from critiquing.types import Record

MILD_WEIGHT = 4.0  # of what would be nice, or what a topic calls for


class Understanding(Record):
    """Only what the text said. The state holds it too, merged with what was said before."""

    preferences: Preferences = Preferences()  # a topic is a weight, on a key like `topic_birds`
    like: str | None = None  # the product to stay near, of which `wishes` are a critique
    wishes: tuple[Wish, ...] = ()
    avoided: tuple[str, ...] = ()  # products
    afresh: bool = False  # all that was said before goes
    allowed: Choices = {}  # no longer ruled out, and added to any that are required
    released: Choices = {}  # neither required nor ruled out any more
    lifted: tuple[str, ...] = ()  # features whose earlier limits or choices go
    forgotten: tuple[str, ...] = ()  # the words of topics that go
    assumed: dict[str, str] = {}  # by feature, the word such as "cheap" that a limit was made of
    unoffered: tuple[str, ...] = ()  # choice features, of which a value was named that none has
    other_currency: bool = False  # a sum was not in the catalog's
    read_as: dict[str, str] = {}  # slips of spelling, and rare words for a common use
    unused: tuple[str, ...] = ()
    unsaid: tuple[str, ...] = ()  # those of the unused of which the reviews say too little

    @property
    def asks_anything(self) -> bool:
        taken_back = self.afresh or self.allowed or self.released or self.lifted or self.forgotten
        return bool(self.like or self.avoided or taken_back) or self.preferences != Preferences()
