"""What was made of a typed need. A turn stores it."""

from critiquing.critiques import Wish
from critiquing.preferences import Preferences
from critiquing.types import Record


class Understanding(Record):
    """Only what the text said. The state holds it too, merged with what was said before."""

    preferences: Preferences = Preferences()  # a topic is a weight, on a key like `topic_birds`
    like: str | None = None  # the product to stay near, of which `wishes` are a critique
    wishes: tuple[Wish, ...] = ()
    avoided: tuple[str, ...] = ()  # products
    read_as: dict[str, str] = {}  # slips of spelling, and rare words for a common use
    unused: tuple[str, ...] = ()
    unsaid: tuple[str, ...] = ()  # those of the unused of which the reviews say too little
