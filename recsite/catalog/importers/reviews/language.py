"""Reviews that the opinion engine passes over, because they are not in English."""

import re

from explain.opinions.engines.rules import english
from explain.opinions.text import sentences, split_words

NOT_ENGLISH = "review text is not in English"
FOREIGN_SHARE = 0.75  # of its words: a line such as "Perfecto!" shows no language

_PLAINLY_ENGLISH = re.compile(r" (?:[Tt]he|[Tt]his|and|with|very|my|it|of) ")


def is_foreign(text: str) -> bool:
    """The engine's own test of each sentence, after two glances that spare English its cost."""
    if _PLAINLY_ENGLISH.search(text) or not english.is_foreign(text[:300].lower().split()):
        return False
    parts = [split_words(text[start:end]) for start, end in sentences(text)]
    skipped = sum(len(words) for words in parts if english.is_foreign(words))
    return skipped > FOREIGN_SHARE * sum(map(len, parts))


def notice(foreign: int, reviews: int, among: str) -> str:
    """What to tell the owner, if they are many: a hundred, or one in twenty."""
    if not foreign or foreign < min(100, reviews / 20):
        return ""
    verb = "is" if foreign == 1 else "are"
    return f"{foreign:,} of {among} {verb} not in English. Such reviews count by their stars only."
